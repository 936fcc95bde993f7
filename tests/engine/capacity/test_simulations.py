"""The calibration, the Monte Carlo and the bootstrap."""

import itertools
import pickle
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

from tests.engine.capacity import studies
from wmtui.engine.capacity import replicates
from wmtui.engine.capacity.analysis import CapacitySettings, analyse_capacity
from wmtui.engine.capacity.calibration import calibrated
from wmtui.engine.capacity.cells import Sample
from wmtui.engine.capacity.equality import equality_test
from wmtui.engine.capacity.estimates import estimate_capacities
from wmtui.engine.capacity.montecarlo import monte_carlo
from wmtui.engine.capacity.reliability import (
    ReliabilitySettings,
    Resampler,
    bootstrap_reliability,
    percentile_intervals,
    spearman_correction,
)
from wmtui.engine.capacity.scenarios import MonteCarloSettings, paper_scenario
from wmtui.engine.capacity.simulation import Simulator, SlotsPopulation, draw_subjects
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.random import new_states
from wmtui.engine.work import Runner, finish

pytestmark = pytest.mark.filterwarnings("error")

AWKWARD = studies.trials_of(studies.awkward_cells())


def capacity(trials, runner=None, **settings):
    return finish(analyse_capacity(trials, CapacitySettings(**settings), runner or Runner()))


def simulated(data=None, runner=None, **settings):
    return finish(monte_carlo(data, MonteCarloSettings(**settings), runner or Runner()))


def reliability(trials, runner=None, **settings):
    work = bootstrap_reliability(trials, ReliabilitySettings(**settings), runner or Runner())
    return finish(work)


class Elsewhere(Executor):
    """Everything crosses by pickle, as on a cluster."""

    def submit(self, function, task):
        function, task = pickle.loads(pickle.dumps((function, task)))
        future = Future()
        future.set_result(pickle.loads(pickle.dumps(function(task))))
        return future


class Store(dict):
    put = dict.__setitem__

    def __bool__(self):
        return True


def all_numbers(runner, seed=1, trials=AWKWARD):
    tests = capacity(trials, runner, calibration=30, seed=seed).calibration.scopes.values()
    tallies = simulated(trials, runner, repetitions=30, seed=seed).tallies.values()
    bootstrap = reliability(trials, runner, repetitions=15, seed=seed)
    parts = [test.f for test in tests] + [tally.totals for tally in tallies]
    return np.concatenate([*parts, *bootstrap.correlations[None], bootstrap.intervals.ravel()])


def test_one_seed_gives_one_result_on_any_runner_and_in_any_chunks(monkeypatch):
    expected = all_numbers(Runner())
    with ThreadPoolExecutor(3) as threads:
        np.testing.assert_array_equal(all_numbers(Runner(threads, 3)), expected)
    np.testing.assert_array_equal(all_numbers(Runner(Elsewhere(), 5)), expected)
    assert not np.allclose(all_numbers(Runner(), seed=2), expected, equal_nan=True)
    monkeypatch.setattr("wmtui.engine.capacity.cells._WORK_PER_CHUNK", 3000)
    np.testing.assert_allclose(all_numbers(Runner()), expected, rtol=1e-9)


def test_renaming_a_study_changes_no_number():
    cells = {(f"{study}-copy", *key): e for (study, *key), e in studies.awkward_cells().items()}
    renamed = all_numbers(Runner(), trials=studies.trials_of(cells))
    np.testing.assert_array_equal(renamed, all_numbers(Runner()))


def test_subjects_who_share_a_label_across_studies_are_simulated_independently():
    sample = Sample.of(AWKWARD)
    assert len(set(sample.fingerprints)) == len(sample.design)


def test_an_interrupted_run_continues_from_its_chunks(monkeypatch):
    settings, store = MonteCarloSettings(repetitions=300), Store()
    expected = simulated(repetitions=300).tallies["paper"].summary
    list(itertools.islice(monte_carlo(None, settings, Runner(store=store)), 4))
    kept, fitted, fit = len(store), [], replicates.fit_cells
    monkeypatch.setattr(replicates, "fit_cells", lambda *args: fitted.append(1) or fit(*args))
    assert (
        simulated(runner=Runner(store=store), repetitions=300).tallies["paper"].summary == expected
    )
    assert kept > 0 and len(fitted) == len(store) - kept


def test_estimates_come_before_any_work_on_the_calibration():
    class Refusing(Executor):
        def submit(self, *_):
            raise AssertionError

    work = analyse_capacity(AWKWARD, CapacitySettings(), Runner(Refusing()))
    first = next(step for step in work if step.result).result()
    assert first.standard.overall.n == 9
    assert first.planned_simulations and first.verdict(None) is None


def test_replicates_are_analysed_exactly_as_real_trials():
    sample = Sample.of(AWKWARD)
    populations = np.tile(SlotsPopulation(3.0, 15.0, 1.0, 3.0), (len(sample.design), 1))
    source = Simulator(
        sample.design, replicates.subject_seeds(sample.fingerprints, 1, ""), populations
    )
    *_, (_, batch) = replicates.replicate(source, 5, Runner(), "")
    real = finish(estimate_capacities(Sample(sample.design, source.errors(range(4, 5)))))
    np.testing.assert_allclose([batch.k_pm[-1], batch.k_sd[-1]], [real.k_pm, real.k_sd])


@pytest.mark.parametrize("shape", [0.0, 4.4])
def test_simulated_errors_follow_the_model(shape):
    one = paper_scenario(MonteCarloSettings(trials=20_000)).design.select(slice(0, 1))
    source = Simulator(one, np.array([5]), np.array([SlotsPopulation(2.5, 20.0)]), shape)
    rng = np.random.default_rng(1)
    for size, errors in zip((1, 2, 4, 6), source.errors(range(1)).reshape(4, -1), strict=True):
        kappa = studies.kappa_of(20 * np.sqrt(min(size, 2.5))) * (rng.random(20_000) < 2.5 / size)
        gain = rng.gamma(shape, 1 / shape, 20_000) if shape else 1
        assert stats.ks_2samp(np.abs(errors), np.abs(rng.vonmises(0, kappa * gain))).pvalue > 0.002


def test_subjects_are_drawn_from_the_truncated_normal():
    populations = np.tile(SlotsPopulation(2.0, 8.0, 1.3, 5.3, -0.38), (40_000, 1))
    found = draw_subjects(new_states(np.arange(40_000)), populations)
    covariance = [[1.3**2, -0.38 * 1.3 * 5.3], [-0.38 * 1.3 * 5.3, 5.3**2]]
    expected = np.random.default_rng(0).multivariate_normal([2, 8], covariance, 200_000)
    expected = expected[(expected >= [1, 2]).all(axis=1)]
    assert (found >= [1, 2]).all()
    np.testing.assert_allclose(found.mean(axis=0), expected.mean(axis=0), rtol=0.01)
    np.testing.assert_allclose(np.cov(found.T), np.cov(expected.T), rtol=0.07)


def test_calibrated_p_counts_the_observed_study_and_skips_undefined_simulations():
    observed = equality_test(np.array([1.0, 3, 2]), np.array([1.0, 2, 3]))._replace(f=5, r=0.2)
    test = calibrated(observed, np.array([1, 5, 9, np.nan]), np.array([0.1, 0.5, 0.9, 0.0]))
    assert (test.p, test.r_p) == (3 / 4, 2 / 4)


def test_calibrated_f_spares_slots_and_rejects_unrelated_estimates():
    true = studies.slots_trials(np.linspace(2, 5, 10))
    assert capacity(true, calibration=99).calibrated("a").p > 0.05
    rng = np.random.default_rng(0)
    cells = {
        ("a", subject, size): rng.vonmises(0, kappa * (rng.random(200) < k / size))
        for subject, k in enumerate(np.linspace(3, 5, 10))
        for size, kappa in {1: 12, 2: 10, 4: 10, 6: 10}.items()
    }
    assert capacity(studies.trials_of(cells), calibration=99).calibrated("a").p < 0.025


def test_a_study_is_calibrated_alike_alone_and_among_others():
    among = capacity(AWKWARD, calibration=40)
    alone = capacity(AWKWARD.select((AWKWARD.frame["study"] == "b").to_numpy()), calibration=40)
    np.testing.assert_allclose(alone.calibrated("b").f, among.calibrated("b").f)
    assert among.calibrated("c") is None and among.verdict(None) is not None


@pytest.mark.parametrize(
    ("variant", "expected"), [("slots", (0.784, 0.185, 0.126)), ("hybrid", (0.752, 0.092, 0.244))]
)
def test_the_papers_design_gives_the_reference_values(variant, expected):
    tally = simulated(variant=variant, repetitions=1500).tallies["paper"]
    assert tally.summary[:2] == pytest.approx(expected[:2], abs=0.02)
    assert tally.summary.p_low_p == pytest.approx(expected[2], abs=0.04)
    assert tally.r_counts.sum() == tally.p_counts.sum() == 1500


def test_a_study_is_simulated_with_its_own_design_population_and_statistics():
    real, result = capacity(AWKWARD, calibration=0), simulated(AWKWARD, repetitions=5)
    assert (list(result.tallies), result.skipped) == (["a", "b"], ("c",))
    b, subjects = result.tallies["b"].scenario, real.estimates.subjects.query("study == 'b'")
    assert b.design.set_sizes.tolist() == [[2, 3, 5]] * 3 and not b.amended
    assert b.observed == (real.standard.tests["b"].r, real.standard.tests["b"].p)
    assert b.population.k_mean == pytest.approx(subjects[["k_pm", "k_sd"]].mean(axis=None))


def test_settings_amend_either_design():
    settings = {"subjects": 7, "trials": 40, "k_spread": 0.5, "repetitions": 2}
    a = simulated(AWKWARD, **settings).tallies["a"].scenario
    assert a.amended and a.population.k_spread == 0.5
    assert a.design.trials[[0, 5, 6]].tolist() == [[40, 40, 40, 0]] * 2 + [[40] * 4]
    (custom,) = simulated(AWKWARD, design="paper", set_sizes=(8, 1, 3), **settings).tallies.values()
    assert custom.scenario.design.set_sizes.tolist() == [[1, 3, 8]] * 7
    with pytest.raises(InputError, match="3 different set sizes"):
        MonteCarloSettings(set_sizes=(1, 2, 2))


def test_resampling_stays_within_each_cell():
    sample = Sample.of(AWKWARD)
    cell = np.repeat(np.arange(len(sample.design.offsets) - 1), np.diff(sample.design.offsets))
    numbered = Sample(sample.design, np.arange(len(cell), dtype=float))
    drawn = Resampler(numbered, replicates.subject_seeds(sample.fingerprints, 1, "")).errors(
        range(20)
    )
    drawn = drawn.astype(int).reshape(20, -1)
    assert (cell[drawn] == cell).all() and len(np.unique(drawn)) == len(cell)
    assert len(np.unique(drawn[0])) / len(cell) == pytest.approx(1 - 1 / np.e, abs=0.02)


def test_reliability_follows_the_true_differences_and_intervals_cover_them():
    true = np.linspace(1.5, 5, 30)
    varied = reliability(studies.slots_trials(true, n=600), repetitions=40)
    alike = reliability(studies.slots_trials([3] * 30, n=600), repetitions=40)
    assert min(varied.reliabilities("a")) > 0.75
    assert all(0.2 < r < 0.65 for r in alike.reliabilities("a"))
    low, high = varied.intervals.swapaxes(0, 1)
    assert ((low <= true) & (true <= high)).mean() > 0.85


def test_percentile_intervals_ignore_a_minority_of_undefined_draws():
    draws = np.tile(np.arange(1.0, 1000), (3, 1))
    draws[1, 199:], draws[2, 799:] = np.nan, np.nan
    expected = [[25, np.nan, 20], [975, np.nan, 780]]
    np.testing.assert_array_equal(percentile_intervals(draws), expected)


@pytest.mark.parametrize(
    ("values", "problem"),
    [
        ((0.3, 0.9, 0.4), None),
        ((0.8, 0.7, 0.5), "beyond-one"),
        ((-0.8, 0.7, 0.5), "beyond-one"),
        ((0.01, 0.05, 0.9), "unreliable"),
        ((0.1, -0.5, -0.5), "unreliable"),
        ((np.nan, 0.5, 0.5), "undefined"),
    ],
)
def test_a_meaningless_correction_is_withheld(values, problem):
    _, corrected, found = spearman_correction(*values)
    assert found == problem
    assert corrected == pytest.approx(np.nan if problem else 0.5, nan_ok=True)


def test_published_reliabilities_and_calibration_match_the_reference(bays2018):
    assert reliability(bays2018.circular).reliabilities(None) == pytest.approx(
        (0.70, 0.49), abs=0.05
    )
    result = capacity(bays2018.circular, calibration=399)
    rough = {"wilken2004": 0, "vandenberg2012-color": 0.04, "bays2014": 0.14}
    assert {study: result.calibrated(study).p for study in rough} == pytest.approx(rough, abs=0.05)
