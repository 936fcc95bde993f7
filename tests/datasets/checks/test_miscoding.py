"""A miscoded slice is named, its first remedy restores the trials, and clean files open."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.datasets.checks.files import answered, experiment, outcome_of_miscoding, stored
from tests.experiments import around, assert_holds, colours, dots, errors_only, opened, refusal
from wmtui.engine.errors import InputError


@pytest.mark.parametrize("seed", range(80))
def test_a_miscoded_slice_is_refused_by_name(seed):
    assert outcome_of_miscoding(np.random.default_rng(seed))[1] in ("restored", "named")


def test_awkward_clean_files_open():
    refused = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        clean = stored(experiment(rng, awkward=True), rng)
        try:
            opened(clean.frame, clean.options)
        except InputError:
            refused += 1
    assert refused <= 1


def test_a_range_that_only_guesses_can_show_is_the_whole_study_s():
    rng, sizes = np.random.default_rng(0), np.resize([1, 6], 2000)
    is_guess = (sizes == 6) & (rng.random(2000) < 0.5)
    errors = np.where(is_guess, rng.uniform(-128, 128, 2000), rng.normal(0, 8, 2000))
    frame = pd.DataFrame({"subject": "a", "set_size": sizes, "error": errors})
    for column in ("set_size", "load"):  # no column is treated apart
        named = frame.rename(columns={"set_size": column})
        constant = "" if column == "set_size" else "--constant-set-size 3"
        message = refusal(named, f"--unit degrees --period 360 {constant}")
        assert "data: The errors stop abruptly" in message


def test_a_set_size_is_named_where_the_others_could_have_shown_its_fault():
    frame = errors_only(colours(3000))
    frame.loc[frame["set_size"] == 2, "error"] *= np.pi / 180
    assert "error=radians@set_size=2" in refusal(frame, "--unit degrees --period 360")


def test_sessions_turned_by_unlike_amounts_are_each_turned_back():
    clean = colours(1200).iloc[:, :4].assign(session=np.arange(1200) // 200 % 2)
    turned = clean.assign(response=(clean["response"] + 90 + 90 * clean["session"]) % 360)
    dataset, (finding,) = answered(turned, "--period 360")
    assert finding.text.startswith("In session")
    assert_holds(dataset, clean, non_targets=False)


def scattered_dots(seed=0):
    frame = dots(600, seed)
    noise = np.random.default_rng(seed).normal(0, 0.06, (600, 2))
    return frame.assign(x_response=frame["x"] + noise[:, 0], y_response=frame["y"] + noise[:, 1])


@pytest.mark.parametrize("whose", ["", "b"])
@pytest.mark.parametrize(
    ("x", "y", "said"),
    [
        ("x_response", "-y_response", "y reversed"),
        ("-x_response", "y_response", "x reversed"),
        ("y_response", "x_response", "x and y exchanged"),
        ("-x_response", "-y_response", "x reversed and y reversed"),
        ("-y_response", "x_response", "x and y exchanged and"),
        ("y_response", "-x_response", "x and y exchanged and"),
        ("2 * x_response", "2 * y_response", "units"),
        ("x_response / 2", "y_response / 2", "units"),
    ],
)
def test_miscoded_positions_are_named_and_restored(x, y, said, whose):
    clean = scattered_dots()
    rows, frame = clean["subject"].str.contains(whose), clean.copy()
    frame.loc[rows, ["x_response", "y_response"]] = np.c_[clean.eval(x), clean.eval(y)][rows]
    dataset, (finding,) = answered(frame, "")
    assert said in finding.text
    assert finding.text.startswith("In subject b") == bool(whose)
    for name in ("x_response", "y_response"):
        assert dataset.trials.frame[name].tolist() == pytest.approx(clean[name].tolist())


def test_guessed_or_shrunken_positions_are_no_miscoding():
    for seed in range(10):
        frame, rng = scattered_dots(seed), np.random.default_rng(100 + seed)
        guessed = (rng.random(600) < 0.3) | (frame["subject"] == "b")
        for name in ("x_response", "y_response"):
            frame[name] = np.where(guessed, rng.uniform(-0.7, 0.7, 600), 0.75 * frame[name])
        assert len(opened(frame).trials) == 600


def test_one_subjects_positions_in_pixels_are_refused():
    frame = scattered_dots().assign(subject=np.repeat(list("abcd"), 150))
    frame.loc[frame["subject"] == "c", ["x", "y", "x_response", "y_response"]] *= 300
    assert "In subject c: the studied positions" in refusal(frame)


def test_accepting_one_finding_leaves_the_others():
    frame = experiment(np.random.default_rng(3), awkward=False).frame.iloc[:, :6]
    period = 360 if frame["target"].max() > 180 else 180
    turned, mirrored = frame["subject"] == "s1", frame["subject"] == "s2"
    frame.loc[turned, "response"] = (frame["response"] + period / 4) % period
    options = f"--period {period} --accept rotation"
    dataset = opened(frame, options)
    assert "overruled (rotation)" in wmtui.fit(dataset).report.methods
    frame.loc[mirrored, "response"] = -frame["response"] % period
    assert "In subject s2: the responses are mirrored" in refusal(frame, options)


def test_a_filter_on_the_errors_is_no_miscoding():
    clean = experiment(np.random.default_rng(0), awkward=False)
    frame, limit = clean.frame.iloc[:, :6].copy(), clean.period / 4
    frame["error"] = around(frame.pop("response") - frame.pop("target"), clean.period)
    dataset = opened(frame, f"{clean.options} --where error<{limit} --where error>-{limit}")
    assert len(dataset.trials) == (frame["error"].abs() < limit).sum()


@pytest.fixture(scope="module")
def cases(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    subprocess.run([sys.executable, shared / "cases/write_cases.py", folder], check=True)
    return folder


def means(dataset, **settings):
    return wmtui.fit(dataset, **settings)["fits"].mean(numeric_only=True)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        *((name, None) for name in ("clean", "gorilla", "joined-headers", "numpy-cells")),
        *((name, None) for name in ("json-cells", "set-size-labels", "crashed-session")),
        ("session-in-radians", "In session 2"),
        ("wheel-of-512", "span 512"),
        ("zero-for-timeout", "exactly 0"),
        ("some-mirrored", "In subject 7, subject 8: the responses are mirrored"),
        ("ids-by-case", "P1 and p1"),
    ],
)
def test_the_cases_that_hold_the_clean_trials(cases, name, said):
    dataset, findings = answered(cases / f"{name}.csv", "")
    assert [said in finding.text for finding in findings] == [True] * bool(said)
    assert len(dataset.trials.subjects) == 8
    assert means(dataset)["sd"] == pytest.approx(19.6, abs=0.1)


def test_the_other_cases(cases):
    for name in ("clean-swaps", "non-targets-halved", "error-sign"):
        dataset, findings = answered(cases / f"{name}.csv", "")
        assert bool(findings) == (name != "clean-swaps")
        assert means(dataset, model="swap")["p_swap"] == pytest.approx(0.134, abs=0.001)
    assert "half" in refusal(cases / "non-targets-halved.csv", "--non-targets-as absolute")
    dataset, (_,) = answered(cases / "non-target-error-sign.csv", "")
    assert means(dataset, model="swap", bias=True)["bias"] == pytest.approx(10, abs=0.05)
    assert "period is in doubt" in refusal(cases / "bar-at-nearer-end.csv")
    bars = wmtui.capacity(opened(cases / "bar-at-nearer-end.csv", "--period 180"), calibration=0)
    assert bars["capacities"]["k_pm"].mean() == pytest.approx(3.19, abs=0.01)
    assert "y reversed" in refusal(cases / "y-reversed.csv")
    assert len(answered(cases / "saved-three-times.csv", "")[0].trials) == 400
    guessers = wmtui.fit(cases / "guessers.csv")["fits"].query("subject not in ('1', '2')")
    assert guessers["p_target"].mean() < 0.06
    turned = opened(cases / "bias-near-180.csv", "--period 360 --accept rotation")
    found = wmtui.contrast(turned, bias=True, across="session", parameter="bias")["contrasts"]
    assert found["difference"].item() == pytest.approx(5, abs=1.5)
