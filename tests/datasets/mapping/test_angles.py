import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.experiments import around, assert_holds, colours, errors_only, opened, refusal
from wmtui.engine.errors import InputError

FRAME, BARS = colours(900), colours(900, period=180)
PER_DEGREE = {"degrees": 1, "radians": np.pi / 180, "turns": 1 / 360}


def scaled(frame, factor):
    angles = frame.columns[2:]
    return frame.assign(**{name: frame[name] * factor for name in angles})


@pytest.mark.parametrize("unit", PER_DEGREE)
def test_stimuli_that_fill_the_circle_show_their_unit(unit):
    dataset = opened(scaled(FRAME, PER_DEGREE[unit]))
    assert_holds(dataset, FRAME)
    assert f"Inferred from the values: the unit is {unit} and the period is 360°." in dataset.notes


@given(
    st.sampled_from(list(PER_DEGREE)),
    st.sampled_from([360, 180]),
    st.sampled_from(["pairs", "centred pairs", "errors", "errors from 0"]),
    st.sampled_from([30, 120, 900]),
    st.sampled_from([0, 0.1, 0.6]),
    st.integers(0, 1000),
)
def test_inference_is_right_or_asks_and_the_truth_is_accepted(
    unit, period, form, trials, guesses, seed
):
    frame = colours(trials, period, seed, guesses).iloc[:, :4]
    stored = {
        "pairs": frame,
        "centred pairs": frame.assign(**around(frame[["target", "response"]], period)),
        "errors": errors_only(frame, period),
        "errors from 0": errors_only(frame, period).eval(f"error = error % {period}"),
    }[form]
    stored = scaled(stored, PER_DEGREE[unit])
    assert_holds(opened(stored, f"--unit {unit} --period {period}"), frame, period, False)
    try:
        assert_holds(opened(stored), frame, period, non_targets=False)
    except InputError as error:
        assert "--unit" in str(error) or "--period" in str(error)


def test_179_against_1_is_an_error_of_2():
    frame = pd.DataFrame({"set_size": [1, 1], "target": [179, 1], "response": [1, 179]})
    errors = opened(frame, "--period 180").circular.error
    assert np.degrees(errors) / 2 == pytest.approx([2, -2])


def test_orientations_are_inferred_only_with_their_name():
    assert "period is in doubt" in refusal(BARS)
    named = BARS.rename(columns={"target": "target_ori", "response": "response_ori"})
    assert_holds(opened(named), BARS, 180)
    assert "--period 180 --doubled" in refusal(scaled(named, 2))


def test_doubled_orientations_and_wheel_steps():
    assert_holds(opened(scaled(BARS, np.pi / 90), "--period 180 --doubled"), BARS, 180)
    assert_holds(opened(scaled(FRAME, 0.5), "--steps 180"), FRAME)
    assert "--steps" in refusal(scaled(FRAME, 255 / 360))


def test_bars_coded_round_the_whole_circle():
    flips = 180 * np.random.default_rng(0).integers(0, 2, (len(BARS), 2))
    frame = BARS.assign(**(BARS[["target", "response"]] + flips))
    assert "--period 180" in refusal(frame)
    assert_holds(opened(frame, "--period 180"), BARS, 180)


def test_unwrapped_differences_of_orientations():
    bars = colours(3000, period=180)
    frame = errors_only(bars).assign(error=bars["response"] - bars["target"])
    assert "--period" in refusal(frame)
    assert "--period 180" in refusal(frame, "--period 360")
    assert_holds(opened(frame, "--period 180"), bars, 180, non_targets=False)


@pytest.mark.parametrize("trials", [450, 900])
@pytest.mark.parametrize("guesses", [0.1, 0.5])
def test_unwrapped_orientations_are_not_taken_for_colours(trials, guesses):
    for seed in range(10):
        bars = colours(trials, 180, seed, guesses)
        assert "--period" in refusal(errors_only(bars).assign(error=bars.eval("response - target")))


@pytest.mark.parametrize(("trials", "guesses"), [(900, 0.1), (2400, 0.2), (900, 0.5)])
def test_colour_errors_show_their_period(trials, guesses):
    for seed in range(3):
        frame = colours(trials, 360, seed, guesses)
        assert_holds(opened(errors_only(frame)), frame, non_targets=False)


@pytest.mark.parametrize("offset", [120, 180])
def test_swaps_to_fixed_angles_and_reversals_are_no_orientations(offset):
    frame = colours(3000, guesses=0.02)
    frame["response"] = (frame["response"] + offset * np.resize([1, -1, *[0] * 9], 3000)) % 360
    assert_holds(opened(frame.iloc[:, :4], "--period 360"), frame, non_targets=False)


@pytest.mark.parametrize("end", [180, 360])
@pytest.mark.parametrize("bars", [BARS, colours(60, 180, seed=1, guesses=1)])
def test_orientation_errors_stored_from_0_keep_their_sign(bars, end):
    frame = errors_only(bars, 180).eval(f"error = error % {end}")
    assert_holds(opened(frame, "--period 180"), bars, 180, non_targets=False)
    assert "--period" in refusal(frame)


def test_responses_with_another_zero_or_a_resting_dial_are_refused():
    turned = FRAME.iloc[:, :4].eval("response = (response + 90) % 360")
    assert "--recode response=-90" in refusal(turned)
    resting = FRAME.assign(response=FRAME["response"].mask(FRAME.index % 20 == 0, 0))
    assert "--recode response=blank:0" in refusal(resting)


def test_errors_computed_from_a_missing_value_code_are_not_trials():
    coded = FRAME.assign(response=FRAME["response"].mask(FRAME.index % 50 == 7, 999))
    frame = errors_only(coded).assign(response=coded["response"])
    assert "--missing 999" in refusal(frame)
    dataset = opened(frame, "--missing 999 --period 360")
    assert_holds(dataset, FRAME[FRAME.index % 50 != 7], non_targets=False)


@pytest.mark.parametrize(
    ("frame", "options", "remedy"),
    [
        (FRAME, "--unit radians", "--unit degrees"),
        (errors_only(FRAME), "--unit turns", "--unit degrees"),
        (scaled(FRAME, np.pi / 180), "--unit degrees --period 360", "--unit radians"),
        (scaled(errors_only(FRAME), np.pi / 180), "--unit degrees --period 360", "--unit radians"),
        (scaled(FRAME, 1 / 360), "--unit radians --period 360", "--unit turns"),
        (scaled(FRAME, 1 / 3600), "--unit degrees --period 360", "span 0.0999"),
        (BARS, "--period 360", "--period 180"),
        (BARS, "--period 180 --doubled", "not doubled"),
        (errors_only(colours(3000, 180), 180), "--period 360", "--period 180"),
        (FRAME, "--period 180", "--doubled"),
        (errors_only(FRAME), "--period 180", "--doubled"),
        (errors_only(BARS, 180), "", "period is in doubt"),
        (scaled(errors_only(FRAME), 1 / 360), "", "unit in doubt"),
        (errors_only(FRAME).eval("error = abs(error)"), "", "unsigned"),
        (errors_only(BARS, 180).eval("error = abs(error)"), "--period 180", "unsigned"),
        (FRAME.assign(target=np.radians(FRAME["target"])), "", "target=radians"),
        (pd.concat([FRAME, scaled(FRAME, np.pi / 180).assign(subject="r")]), "", "@subject=r"),
        (pd.concat([FRAME, BARS.assign(subject="o")]), "--period 360", "angles=double@subject=o"),
        (
            pd.concat([FRAME.assign(task="hue"), BARS.assign(task="bar")]),
            "--period 360",
            "angles=double@task=bar",
        ),
        (
            pd.concat(
                [errors_only(colours(3000)), errors_only(BARS[:240], 180).assign(subject="o")]
            ),
            "",
            "error=double@subject=o",
        ),
        (
            BARS.assign(response=BARS["response"] + np.resize([0, 0, 180], 900)),
            "--period 360",
            "--period 180",
        ),
        (FRAME.eval("response = 360 - response"), "", "anticlockwise"),
        (
            FRAME.assign(err=around(FRAME["target"] - FRAME["response"])),
            "--error err --period 360",
            "sign",
        ),
        (FRAME.assign(error=np.arange(900) % 170), "", "disagrees"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_contradicts_the_values_is_refused(frame, options, remedy):
    assert remedy in refusal(frame, options)


def test_studies_have_periods_of_their_own():
    named = {"target": "target_ori", "response": "response_ori"}
    others = colours(900, 180, seed=1).assign(study="b")
    both = pd.concat([BARS.assign(study="a"), others]).rename(columns=named)
    assert opened(both).circular.periods == {"a": 180, "b": 180}
    mixed = pd.concat([FRAME.assign(study="a"), others])
    assert "study b" in refusal(mixed)


def test_unsigned_errors_are_accepted_on_request():
    frame = errors_only(FRAME).eval("error = abs(error)")
    dataset = opened(frame, "--unsigned --period 360")
    assert not dataset.signed
    assert np.abs(np.degrees(dataset.circular.error)) == pytest.approx(frame["error"])


@pytest.mark.parametrize(
    ("frame", "column", "code"),
    [
        (FRAME, "response", 999),
        (FRAME, "response", -1),
        (FRAME, "response", 361),
        (FRAME, "response", -2),
        (errors_only(FRAME), "error", 300),
        (scaled(FRAME, np.pi / 180), "response", 99),
        (errors_only(FRAME), "error", -99),
    ],
)
def test_a_missing_value_code_never_passes_for_a_response(frame, column, code):
    coded = frame.assign(**{column: frame[column].mask(frame.index % 50 == 7, code)})
    assert f"row 8: {code} in column {column}" in refusal(coded)
    dataset = opened(coded, f"--missing {code} --period 360")
    assert dataset.dropped == {f"no {column}": 18}
    assert_holds(dataset, FRAME[FRAME.index % 50 != 7], non_targets=False)
