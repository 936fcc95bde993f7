"""One capacity against two: the fits, G's calibration, and the population's correlation."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from tests.engine.capacity import observers, studies
from wmtui.engine.capacity.analysis import CapacitySettings, analyse_capacity
from wmtui.engine.capacity.likelihood.population import estimate_population
from wmtui.engine.capacity.likelihood.subject import USUAL_SWAP_RATE, SubjectTrials, g_of
from wmtui.engine.capacity.likelihood.verdict import GTest, Verdict, copies_for
from wmtui.engine.fitting.intervals import DROP
from wmtui.engine.fitting.maxima import find_maxima
from wmtui.engine.fitting.problem import Problem
from wmtui.engine.models.registry import get_model
from wmtui.engine.work import Runner, finish


def capacity(trials, runner=None, **options):
    return finish(analyse_capacity(trials, CapacitySettings(**options), runner or Runner()))


def each_of(trials):
    return SubjectTrials.each_of(trials, trials.subjects)


def plain_log_likelihood(subject, log_sd1, k_guess, lapse, motor, k_plateau):
    total = 0.0
    for size in subject.set_sizes:
        sd = np.exp(log_sd1) * np.sqrt(motor + (1 - motor) * min(size, k_plateau))
        errors, p = (
            subject.errors[subject.design.set_sizes == size],
            (1 - lapse) * min(1, k_guess / size),
        )
        peak = stats.vonmises.pdf(errors, studies.kappa_of(np.degrees(sd)))
        total += np.log(p * peak + (1 - p) / (2 * np.pi)).sum()
    return total


@settings(max_examples=15)
@given(
    st.sampled_from(observers.KINDS),
    st.sampled_from([(1, 2, 4), (2, 3, 5, 8), (1, 3, 6)]),
    st.sampled_from([30, 200]),
    st.integers(0, 999),
)
def test_the_fits_are_those_of_the_general_search_on_the_trials(kind, set_sizes, n, seed):
    (subject,) = each_of(observers.study(kind, 1, set_sizes, n, seed))
    for name, fit in zip(("one-capacity", "two-capacities"), subject.fits, strict=True):
        assert fit[5] == pytest.approx(plain_log_likelihood(subject, *fit[:5]), abs=0.02)
        general = find_maxima(Problem.of(get_model(name), subject.design, subject.errors))
        assert fit[5] == pytest.approx(general.log_likelihood, abs=0.03)
    assert subject.fits[0, 1] == subject.fits[0, 4] and g_of(subject.fits) >= 0


def test_the_reference_values(shared, bays2018):
    result = capacity(bays2018.circular, calibration=0)
    expected = pd.read_csv(shared / "reference/two_capacities.csv", dtype={"subject": str})
    found = result.two_capacities.subjects
    assert list(found.columns[: expected.shape[1]]) == list(expected.columns)
    both = found.astype({"study": str}).merge(expected, on=["study", "subject"])
    assert len(both) == 62
    for name in ("log_likelihood_one", "log_likelihood_two"):
        assert (both[f"{name}_x"] > both[f"{name}_y"] - 0.05).all()
    gs = [result.test(study).g for study in bays2018.circular.studies]
    assert gs == pytest.approx([56.5, 22.5, 12.7, 30.1, 38.4, 14.7], abs=0.1)


def test_an_interval_ends_where_the_plain_profile_has_dropped():
    (subject,) = each_of(observers.correlated(1, 1, seed=4))
    low, high = subject.surface().intervals[:2]
    best = subject.fits[1]
    for end in (low, high):
        found = optimize.minimize(
            lambda x, end=end: -plain_log_likelihood(subject, x[0], end, *x[1:]),
            best[[0, 2, 3, 4]],
            bounds=[(-3, 0), (1e-6, 0.5), (0, 0.7), (1, 8)],
        )
        assert best[5] + found.fun == pytest.approx(DROP, abs=0.2)
    assert low < best[1] < high


def test_the_verdict_spares_slots_and_finds_two_capacities_even_in_one_subject():
    assert (
        capacity(observers.study("lapses", 6, (1, 2, 4, 6), 150, 0), calibration=39).verdict("a")
        is Verdict.INCONCLUSIVE
    )
    rng = np.random.default_rng(0)
    cells = {
        ("a", 1, size): rng.vonmises(0, observers.kappas(rng, 400, size, 15, 2, 6))
        for size in (1, 2, 4, 6)
    }
    result = capacity(studies.trials_of(cells), calibration=99)
    assert result.verdict("a") is Verdict.INCONSISTENT
    assert len(set(result.test("a").simulated.round(9))) > 80


@pytest.mark.parametrize(
    ("as_large", "verdict"), [(4, "inconsistent with slots"), (5, "inconclusive")]
)
def test_the_observed_study_counts_among_the_simulations(as_large, verdict):
    test = GTest(5, 10.0, np.where(np.arange(99) < as_large, 10.0, 9.0))
    assert (test.p, test.verdict) == ((as_large + 1) / 100, verdict)


def test_a_small_study_has_more_copies():
    assert [copies_for(999, n) for n in (1, 2, 5, 60)] == [999, 500, 200, 200]
    assert (copies_for(39, 60), copies_for(100_000, 60)) == (39, 20_000)


def test_the_null_swaps_as_the_subject_does_or_else_as_is_usual():
    def rates(*arguments):
        trials = observers.study(*arguments)
        return [each.null().swap_rate for each in each_of(trials)]

    assert np.mean(rates("swaps", 8, (1, 3, 6), 300, 0)) > 0.015
    assert np.mean(rates("lapses", 8, (1, 3, 6), 300, 0)) < 0.006
    assert rates("lapses", 2, (1, 3, 6), 50, 0, False) == [USUAL_SWAP_RATE] * 2


def test_threads_and_other_studies_change_nothing():
    trials = studies.trials_of(studies.awkward_cells())
    among = capacity(trials, calibration=25)
    with ThreadPoolExecutor(2) as threads:
        own = trials.select((trials.frame["study"] == "b").to_numpy())
        alone = capacity(own, Runner(threads, 2), calibration=25)
    assert alone.test("b").simulated.tolist() == among.test("b").simulated.tolist()
    each = [among.test(study) for study in "abc"]
    assert among.test(None).simulated == pytest.approx(sum(test.simulated for test in each))
    assert among.test(None).n == 9


@pytest.mark.parametrize("rho", [-0.8, 1.0])
def test_the_population_is_recovered(rho):
    subjects = each_of(observers.correlated(rho, 40, seed=1, set_sizes=(1, 2, 4, 6, 8), n=400))
    found = finish(estimate_population(subjects, 1, Runner()))
    assert found.passes
    assert found.summary["mean"].tolist() == pytest.approx([3.7, 3.7, 1.2, 1.2, rho], abs=0.4)
    assert found.summary.loc["rho", "mean"] == pytest.approx(rho, abs=0.15)
