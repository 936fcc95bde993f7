"""Bias curves against reference values, plain implementations and known amplitudes."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import wmtui
from tests.biased import dog, experiment, loaded, signed
from wmtui.engine.inference.biases.amplitude import Regression, permutation_p
from wmtui.engine.models.attraction import REGRESSOR, Attraction
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Runner, finish


def biases(data, against="previous", **options):
    data = loaded(data) if isinstance(data, pd.DataFrame) else data
    return wmtui.biases(data, against=against, **{"permutations": 99, "jobs": 1, **options})


def row(*arguments, **options):
    return biases(*arguments, **options)["biases"].iloc[0]


def test_the_values_of_an_independent_analysis_of_pascucci2019(pascucci2019):
    found = biases(pascucci2019, ["previous", "target"], permutations=4000)["biases"]
    previous, target = found.itertuples()
    assert previous.n == 4282
    values = previous.amplitude, previous.width, previous.folded, previous.folded_se
    assert values == pytest.approx((1.228, 0.040, 0.869, 0.304), abs=5e-4)
    assert previous.p == pytest.approx(0.03, abs=0.01)
    assert target.amplitude == pytest.approx(7.17, abs=5e-3)


def plain(frame, lag, column):
    """The usable trials, with their distances and residual errors."""
    earlier = frame.groupby(["subject", "block"])[["target", "response"]].shift(lag)
    frame = frame.assign(
        delta=signed(earlier[column].where(earlier["response"].notna()) - frame["target"]),
        error=signed(frame["response"] - frame["target"]),
    ).query("abs(error) <= 30")
    for _, own in frame.groupby("subject"):
        turns = np.radians(own[["target"]].to_numpy() * [0, 2, 4, 6])
        terms = np.hstack([np.cos(turns), np.sin(turns[:, 1:])])
        frame.loc[own.index, "error"] -= terms @ np.linalg.pinv(terms) @ own["error"]
    return frame.dropna(subset="delta")


@settings(max_examples=6)
@given(st.integers(0, 999), st.sampled_from([1, 2, -1]), st.sampled_from(["target", "response"]))
def test_a_plain_implementation_agrees_across_blocks_and_gaps(seed, lag, column):
    frame = experiment(seed, subjects=4, previous=4, cardinal=5, guesses=0.1, missing=0.1)
    frame["block"] = frame.index % 300 // 50
    found = biases(frame, "previous" if column == "target" else "previous-response", lag=lag)
    ours, trials = found["biases"].iloc[0], plain(frame, lag, column)
    fits = {}
    for w in np.linspace(0.02, 0.2, 37):
        (a,), (squares,), *_ = np.linalg.lstsq(dog(trials[["delta"]], w), trials["error"])
        fits[w] = squares, a
    squares, a = fits[min(fits, key=lambda w: abs(w - ours.width))]
    assert squares == pytest.approx(min(fits.values())[0], rel=1e-4)
    assert (ours.n, ours.amplitude) == (len(trials), pytest.approx(a, abs=0.03))
    near = trials.query("abs(delta) <= 45")
    folded = (near["error"] * np.sign(near["delta"])).groupby(near["subject"]).mean()
    test = stats.ttest_1samp(folded, 0)
    expected = folded.mean(), *test.confidence_interval(), test.pvalue
    assert list(ours[["folded", "folded_low", "folded_high", "folded_p"]]) == pytest.approx(
        expected
    )
    window = trials.query("10 <= delta <= 30").groupby("subject")["error"]
    for table, values in (("curves", window.mean()), ("subject_curves", window.get_group(1))):
        point = found[table].query("19.9 < angle < 20.1").iloc[0]
        expected = values.mean(), *stats.ttest_1samp(values, 0).confidence_interval()
        assert list(point[["mean", "low", "high"]]) == pytest.approx(expected)


def test_the_permutation_p_is_that_of_every_order_within_the_strata():
    rng = np.random.default_rng(3)
    errors, shapes = rng.normal(size=7), rng.normal(size=(7, 3))

    def size(values):
        fits = [np.linalg.lstsq(shapes[:, [n]], values)[:2] for n in range(3)]
        return abs(min(fits, key=lambda fit: fit[1][0])[0][0])

    orders = itertools.product(itertools.permutations(range(4)), itertools.permutations([4, 5, 6]))
    exact = np.mean([size(errors[[*a, *b]]) >= size(errors) - 1e-9 for a, b in orders])
    regression = Regression(errors, np.arange(7), np.array([0, 4, 7]), shapes, (shapes**2).sum(0))
    assert 0.05 < exact < 0.95
    assert finish(permutation_p(regression, 20_000, 1, Runner())) == pytest.approx(exact, abs=0.01)


def test_a_seed_gives_one_p_with_any_number_of_jobs():
    data = loaded(experiment(subjects=3))
    one, two, other = (
        row(data, permutations=2500, jobs=jobs, seed=seed).p
        for jobs, seed in ((1, 1), (2, 1), (1, 2))
    )
    assert one == two != other


@pytest.mark.parametrize(("period", "too_few"), [(180, 0), (360, 3)])
def test_a_cardinal_bias_fakes_history_unless_it_is_removed(period, too_few):
    data = loaded(experiment(trials=3000, cardinal=8, period=period), period)
    assert row(data, "previous-response", harmonics=too_few).amplitude > 1.5
    assert abs(row(data, "previous-response").folded) < 0.15


def test_a_trial_keeps_its_predecessor_of_another_condition_and_never_gains_a_false_one():
    frame = experiment(trials=1500, previous=(3, -2))
    apart = biases(frame, by="cue")["biases"]
    assert list(apart["amplitude"]) == pytest.approx([3, -2], abs=0.45)
    assert apart["without_angle"].sum() == 10
    is_a, is_near = frame["cue"] == "a", abs(signed(frame["response"] - frame["target"])) <= 30
    pairs = is_a & is_near & is_a.groupby(frame["subject"]).shift(fill_value=False)
    assert row(loaded(frame, where="cue=a")).n == pairs.sum()


@pytest.mark.parametrize("amplitude", [0, 2, -2])
def test_swaps_neither_pass_for_attraction_nor_shrink_it(amplitude):
    frame = experiment(subjects=4, trials=4000, items=3, swaps=0.2, non_target=amplitude)
    assert row(frame, "non-target", peak=17.7).amplitude == pytest.approx(amplitude, abs=0.3)


def test_a_peak_is_never_put_where_there_are_no_trials():
    found = row(experiment(targets=np.arange(4) * 45.0, previous=2))
    assert (found.peak, found.amplitude) == pytest.approx((45, 2 * dog(45, 0.04)), abs=0.4)


def test_bias_and_precision_around_the_circle():
    found = biases(experiment(trials=1000, cardinal=-3, oblique=2, sd=6), "target")
    assert found["biases"]["amplitude"].item() == pytest.approx(-3, abs=0.2)
    assert found["precision"]["amplitude"].item() == pytest.approx(2 * 0.798, abs=0.15)
    assert "towards the cardinals" in found.report.results
    assert "lower precision at the obliques" in found.report.results
    hues = experiment(trials=1000, period=360, cardinal=5)
    hues[["target", "response"]] = (hues[["target", "response"]] + 30) % 360
    wave = row(loaded(hues, 360), "target")
    assert (wave.cycles, wave.amplitude) == pytest.approx((4, 5), abs=0.3)
    assert wave.folded_low < 5 * 2 / np.pi < wave.folded_high


def test_a_recorded_angle_gives_the_same_in_any_unit():
    frame = experiment(subjects=3, previous=3)
    before = frame.groupby("subject")["target"].shift()
    columns = {"deg": before, "rad": np.radians(before), "doubled": 2 * before}
    data = loaded(frame.assign(**columns, offset=signed(before - frame["target"])))
    found = [
        *biases(data, ["deg", "rad"])["biases"]["amplitude"],
        row(data, "doubled", angle_period=360).amplitude,
        row(data, "offset", relative=True).amplitude,
    ]
    assert found == pytest.approx([row(data).amplitude] * 4)


def test_the_amplitude_moves_responses_to_the_target_and_not_swaps():
    model = ModelChoice("swap", attraction=Attraction("previous", 20, False)).model
    rng, n = np.random.default_rng(0), 20_000
    design = Design(
        np.full(n, 2), np.full((n, 1), 2.0), np.empty((n, 0)), {REGRESSOR: np.ones(n) / 2}
    )
    values, shift = np.array([50, 1, 0.3, 20]), np.radians(10)
    errors = model.simulate(values, design, rng)
    assert [errors[errors < 1].mean(), errors[errors > 1].mean()] == pytest.approx(
        [shift, 2], abs=0.01
    )
    expected = 0.7 * stats.vonmises.pdf(errors - shift, 50) + 0.3 * stats.vonmises.pdf(
        errors - 2, 50
    )
    assert model.density(values, design, errors) == pytest.approx(expected, rel=1e-6)
