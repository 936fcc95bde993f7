from dataclasses import replace

import numpy as np
import pytest

from tests.engine.fitting.experiments import simulated_trials
from tests.engine.models import plain
from wmtui.engine.fitting.distances import swaps_by_distance
from wmtui.engine.fitting.distributions import mean_distributions
from wmtui.engine.fitting.non_targets import non_target_errors
from wmtui.engine.fitting.table import fit_trials
from wmtui.engine.models.registry import ModelChoice, get_model
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.numerics.grid import GRID
from wmtui.engine.numerics.statistics import t_interval
from wmtui.engine.trials.design import Design
from wmtui.engine.work import finish


def test_the_group_curve_is_the_mean_of_the_subjects_curves():
    trials = simulated_trials("mixture", {"a": {"sd": 8}, "b": {"sd": 40}})
    fits = finish(fit_trials(trials, ModelChoice("mixture"), ["cue"]))
    means = finish(mean_distributions(trials, fits))
    cue = trials.frame["cue"].cat.categories[0]
    rows = fits.frame.query("set_size == 2 and cue == @cue").itertuples()
    curves = [plain.mixture(GRID, 2, row.kappa, row.p_target) for row in rows]
    assert means.cells[:3] == [(size, (cue,)) for size in (1, 2, 4)] and len(means.cells) == 6
    assert means.fitted[1] == pytest.approx(np.mean(curves, axis=0))
    assert means.observed.mean(axis=1) == pytest.approx(plain.UNIFORM)


@pytest.mark.parametrize("name", ["swap", "slots", "imm", "interference"])
def test_a_curve_is_the_mean_over_the_trials_own_non_targets(name):
    model = get_model(name, bias=True, swaps=True)
    values = plain.plausible_values(model, np.random.default_rng(0))
    design = Design(np.full(2, 3), GRID[[[100, 500], [200, 300]]], np.array([[0.2, 2], [1, 0.5]]))
    each = [plain.density(model, values, design[np.full(720, row)], GRID) for row in (0, 1)]
    assert model.mean_density(values, design) == pytest.approx(np.mean(each, axis=0))


def test_swaps_by_distance_fall_where_the_truth_does_and_only_there():
    stated = {"a": {"c": 6, "a": 0.1, "s": 1.5}}
    trials = simulated_trials("imm", stated, subjects=10, per_cell=300, set_sizes=(3, 5))
    right, wrong = (
        finish(swaps_by_distance(trials, finish(fit_trials(trials, ModelChoice(name)))))
        for name in ("imm", "swap")
    )
    observed = right.observed_means.mean
    assert observed[0] > 5 * observed[-1]
    assert right.predicted_means == pytest.approx(observed, abs=0.015)
    assert np.ptp(wrong.predicted_means) < 0.1 * np.ptp(observed)
    assert t_interval(right.nearest_less_rest).low > 0.05
    shuffled = replace(
        trials,
        non_target_places=plain.random_design(
            trials.frame["set_size"], np.random.default_rng(5)
        ).distances,
    )
    flat = finish(swaps_by_distance(shuffled, finish(fit_trials(shuffled, ModelChoice("swap")))))
    assert t_interval(flat.nearest_less_rest).low < 0 < t_interval(flat.nearest_less_rest).high


def test_items_kept_apart_are_not_mistaken_for_swaps_or_their_absence():
    trials = simulated_trials("mixture", {"a": {}}, subjects=8, per_cell=400, set_sizes=(2,))
    rng = np.random.default_rng(1)
    # Nearly all non-targets lie to one side, and near the target.
    others = wrap(trials.error - rng.uniform(0.3, 1.0, len(trials)))[:, None]
    found = finish(non_target_errors(replace(trials, non_target_errors=others)))
    assert found.mean_near[1] > 1.3 * 50 / 360
    assert found.excess.low < 0 < found.excess.high
    assert wrap(GRID[found.chance[0].argmax()]) == pytest.approx(-0.65, abs=0.15)


def test_swaps_stand_above_chance():
    trials = simulated_trials("swap", {"a": {"p_swap": 0.2}}, subjects=8)
    found = finish(non_target_errors(trials))
    assert found.set_sizes.tolist() == [2, 4]
    assert found.excess.low > 0.03
    assert finish(non_target_errors(trials.select(trials.frame["set_size"] == 1))) is None
