import numpy as np
import pytest

from tests.engine.capacity.studies import awkward_cells, slots_trials, trials_of
from wmtui.engine.capacity.cells import Sample
from wmtui.engine.capacity.estimates import estimate_capacities
from wmtui.engine.capacity.reliability import ReliabilitySettings, Splitter, bootstrap_reliability
from wmtui.engine.work import Runner, finish


def reliability(trials):
    return finish(bootstrap_reliability(trials, ReliabilitySettings(repetitions=20), Runner()))


def test_the_halves_of_a_cell_share_no_trial():
    cells = {("a", 1, 1): np.arange(7) / 10, ("a", 1, 2): 1 + np.arange(6) / 10}
    source = Splitter(Sample.of(trials_of(cells)), np.array([5]))
    first, second, third, _ = source.errors(range(4)).reshape(4, 2, 3)
    assert len({*first[0], *second[0]} & {*cells["a", 1, 1]}) == 6
    assert {*first[1], *second[1]} == {*cells["a", 1, 2]}
    assert (first != third).any()


def test_identical_subjects_have_no_reliability():
    result = reliability(slots_trials([3] * 150, sd1=17))
    assert max(result.split_half(result.overall)) < 0.2 < min(result.reliabilities(result.overall))


def test_split_half_predicts_a_second_session():
    capacities = np.random.default_rng(0).uniform(1.5, 5, 150)
    first, second = (slots_trials(capacities, seed=seed) for seed in (1, 2))
    result, again = reliability(first), finish(estimate_capacities(second))
    retest = np.corrcoef(result.estimates.k_pm, again.k_pm)[0, 1]
    assert result.split_half(result.overall)[0] == pytest.approx(retest, abs=0.1)


def test_awkward_cells_can_be_split():
    result = reliability(trials_of(awkward_cells()))
    assert 0 <= result.split_half(None)[0] <= 1


def test_a_flat_peak_that_sets_k_pm_is_flagged():
    cells = {("a", 1, n): np.random.default_rng(n).vonmises(0, 9 / n, 100) for n in (1, 2, 8)}
    flags = finish(estimate_capacities(trials_of(cells))).cells["flags"].tolist()
    assert flags[:2] == ["", ""]
    assert "flat-peak" in flags[2]
