import numpy as np
import pytest
from scipy import optimize

from tests.engine.fitting.single import (
    intervals_of,
    problem_of,
    solve,
)
from tests.engine.models import plain
from wmtui.engine.fitting.intervals import DROP
from wmtui.engine.models.registry import NAMES, get_model

pytestmark = pytest.mark.filterwarnings("error")


def fitted(name, seed=0, **design):
    model = get_model(name)
    trials = plain.experiment(model, model.typical, np.random.default_rng(seed), **design)
    problem = problem_of(model, *trials)
    fit = solve(problem)
    ends = dict(zip(model.quantities, intervals_of(problem, fit.values), strict=True))
    return problem, fit, ends


def drop_at(problem, fit, values_of, start):
    """How far below the fit the best of `values_of(free)` lies."""
    found = optimize.minimize(
        lambda free: -problem.log_likelihood(values_of(*free)), start, method="Nelder-Mead"
    )
    return fit.log_likelihood + found.fun


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("tcc", "swap")])
def test_the_profile_has_fallen_by_the_right_amount_at_each_end(name):
    problem, fit, ends = fitted(name)
    for index, parameter in enumerate(problem.model.names):
        for end in set(ends[parameter]) - set(problem.space.bounds[index, :2]):
            rest = np.delete(fit.values, index)
            drop = drop_at(problem, fit, lambda *v, i=index, e=end: np.insert(v, i, e), rest)
            assert drop == pytest.approx(DROP, abs=0.02)


def test_products_of_parameters_are_profiled_too():
    problem, fit, ends = fitted("swap", per_cell=500)
    for end in ends["p_swap"]:
        drop = drop_at(problem, fit, lambda k, p, e=end: [k, p, e / p], fit.values[:2])
        assert drop == pytest.approx(DROP, abs=0.02)
    problem, fit, ends = fitted("sampling")
    for end in ends["gamma_omega"]:
        drop = drop_at(problem, fit, lambda gamma, e=end: [gamma, e / gamma], fit.values[:1])
        assert drop == pytest.approx(DROP, abs=0.02)


def test_an_interval_carries_on_across_a_kink():
    low, high = fitted("slots", set_sizes=(1, 2, 4, 6))[2]["capacity"]
    assert low < 3 < high


def test_an_interval_stops_at_a_bound():
    errors = np.random.default_rng(0).vonmises(0, 20, 100)
    problem = problem_of(get_model("mixture"), errors, np.ones(100, int))
    low, high = intervals_of(problem, solve(problem).values)[1]
    assert 0.9 < low < high == 1


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("errors", [np.zeros(12), np.linspace(-3, 3, 12), np.array([0.3])])
def test_degenerate_cells_give_intervals_around_the_fit(name, errors):
    model = get_model(name, bias=True)
    problem = problem_of(
        model, errors, plain.random_design([2] * len(errors), np.random.default_rng(0))
    )
    values = solve(problem).values
    low, high = intervals_of(problem, values).T
    estimates = np.array(list(model.estimates(values).values()))
    assert ((low <= estimates + 1e-9) & (estimates <= high + 1e-9)).all()


def test_coverage_is_near_95_percent():
    truth = get_model("tcc").typical[0]
    ends = np.array([fitted("tcc", seed)[2]["d_prime"] for seed in range(400)])
    assert 0.92 < ((ends[:, 0] < truth) & (truth < ends[:, 1])).mean() < 0.98
