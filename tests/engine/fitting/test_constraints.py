"""Fixed and shared parameters, against plain searches of the same likelihood."""

import numpy as np
import pytest
from scipy import optimize

from tests.engine.fitting.single import fit_model, problem_of, solve_together
from tests.engine.models import plain
from wmtui.engine.fitting.intervals import DROP, profile_intervals
from wmtui.engine.models.registry import NAMES, ModelChoice, get_model

pytestmark = pytest.mark.filterwarnings("error")


def constrained(name, fixed=None, shared=(), **additions):
    return ModelChoice(name, **additions).with_constraints(fixed or {}, shared, 360).model


def cells(model, stated, rng, trials=150, set_sizes=None):
    """A problem for each set of stated values, from the same model without constraints."""
    source = get_model(model.name, bias="bias" in model.names)
    sizes = set_sizes or [None] * len(stated)
    return [
        problem_of(model, *plain.experiment(source, source.values_of(own), rng, trials, size))
        for own, size in zip(stated, sizes, strict=True)
    ]


def profile_of_shared(problems, name, value):
    """Each cell fitted by itself, with the parameter fixed."""
    model = problems[0].model
    fixed = constrained(model.name, {name: value}, bias="bias" in model.names)
    return sum(fit_model(fixed, each.errors, each.design).log_likelihood for each in problems)


@pytest.mark.parametrize("name", NAMES)
def test_fixing_a_parameter_at_its_estimate_changes_only_the_count(name):
    model, rng = get_model(name), np.random.default_rng(0)
    trials = plain.experiment(model, model.typical, rng)
    free = fit_model(model, *trials)
    for parameter, value in zip(model.names, free.values, strict=True):
        fixed = fit_model(constrained(name, {parameter: value}), *trials)
        assert fixed.log_likelihood == pytest.approx(free.log_likelihood, abs=0.01)
        assert fixed.n_parameters == free.n_parameters - 1
        assert fixed.estimates()[parameter] == value
        assert not any(flag.startswith(f"{parameter}-") for flag in fixed.flag_names)


def test_with_sd_fixed_the_fit_is_the_best_p_target():
    errors = np.random.default_rng(0).vonmises(0, np.repeat([9, 0], [150, 50]))
    fit = fit_model(constrained("mixture", {"sd": 15}), errors, 4)
    best = optimize.minimize_scalar(
        lambda p: -np.log(plain.mixture(errors, 4, fit.values[0], p)).sum(), bounds=(0, 1)
    )
    assert fit.estimates()["sd"] == pytest.approx(15)
    assert (fit.values[1], fit.log_likelihood) == pytest.approx((best.x, -best.fun), abs=1e-4)


def test_everything_fixed_gives_the_likelihood_there():
    model, errors = constrained("slots", {"kappa": 9, "capacity": 6}), np.linspace(-1, 1, 30)
    fit = fit_model(model, errors, 4)
    assert (fit.n_parameters, fit.flag_names) == (0, [])
    assert fit.log_likelihood == pytest.approx(np.log(plain.von_mises(errors, 9)).sum())
    ends = profile_intervals([problem_of(model, errors, 4)], fit.values[None])
    assert ends[0, :2].tolist() == [[9, 9], [6, 6]]


@pytest.mark.parametrize(
    ("name", "shared", "stated", "grid"),
    [
        ("mixture", "kappa", [{"p_target": p} for p in (0.9, 0.6, 0.3)], np.geomspace(4, 40, 25)),
        ("swap", "p_memory", [{"sd": 10}, {"sd": 25}], np.linspace(0.5, 1, 25)),
        ("slots", "kappa", [{"capacity": 1.9}, {"capacity": 4.1}], np.geomspace(8, 20, 25)),
        ("slots-averaging", "capacity", [{"sd": 15}, {"sd": 30}], np.linspace(1, 9, 41)),
        ("mixture", "bias", [{"bias": 175, "sd": 9}, {"bias": -170}], np.linspace(160, 200, 25)),
        ("imm", "s", [{"c": 8, "s": 1}, {"c": 2, "s": 1}], np.geomspace(0.2, 8, 25)),
    ],
)
def test_a_shared_value_tops_its_profile_and_its_interval_ends_where_that_has_fallen(
    name, shared, stated, grid
):
    model = constrained(name, shared=[shared], bias=shared == "bias")
    problems, index = cells(model, stated, np.random.default_rng(1)), model.names.index(shared)
    fits = solve_together(problems)
    best, values = sum(fit.log_likelihood for fit in fits), np.array([fit.values for fit in fits])
    assert np.ptp(values[:, index]) == 0
    assert sum(fit.n_parameters for fit in fits) == len(fits) * (len(model.names) - 1) + 1
    assert best > max(profile_of_shared(problems, shared, value) for value in grid) - 1e-3
    for end in profile_intervals(problems, values)[1, index]:
        assert best - profile_of_shared(problems, shared, end) == pytest.approx(DROP, abs=0.05)


def test_a_cell_with_one_item_takes_no_part_in_a_shared_swap_share():
    model = constrained("swap", shared=["swap_share"])
    problems = cells(model, [{}] * 3, np.random.default_rng(0), set_sizes=[(1,), (2,), (4,)])
    one, two, four = (fit.estimates() for fit in solve_together(problems))
    assert two["swap_share"] == four["swap_share"] > 0.05
    assert np.isnan(one["swap_share"])
    assert one["p_target"] == one["p_memory"]


def test_a_shared_kappa_does_not_make_memories_of_guesses():
    model, rng = constrained("mixture", shared=["sd"]), np.random.default_rng(0)
    people = (
        [problem_of(model, rng.uniform(-np.pi, np.pi, 100), n) for n in (2, 4)] for _ in range(60)
    )
    assert np.mean([fit.values[1] for own in people for fit in solve_together(own)]) < 0.06


def test_a_shared_parameter_is_flagged_by_what_all_the_trials_show():
    model, rng = constrained("slots", shared=["capacity"]), np.random.default_rng(0)
    problems = cells(model, [{"capacity": 5}] * 2, rng, set_sizes=[(1, 2)] * 2)
    assert [fit.flag_names for fit in solve_together(problems)] == [["capacity-at-bound"]] * 2


@pytest.mark.parametrize("scale", [0.1, 100])
def test_the_unit_of_distance_changes_s_alone(scale):
    model = get_model("imm")
    errors, design = plain.experiment(
        model, model.values_of({"s": 1.5}), np.random.default_rng(0), 3000
    )
    first = fit_model(model, errors, design)
    design.distances[:] *= scale
    second = fit_model(model, errors, design)
    assert second.values * [1, 1, 1, scale] == pytest.approx(first.values, rel=0.01)
