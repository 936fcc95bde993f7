"""The search, recovery and coverage of every model, on more simulations than the suite affords."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from tests.engine.fitting.single import (
    intervals_of,
    problem_of,
    solve,
    solve_together,
)
from tests.engine.fitting.together import joint_maximum, subject_problems
from tests.engine.models import plain
from wmtui.engine.fitting.intervals import profile_intervals
from wmtui.engine.models.registry import NAMES, get_model
from wmtui.engine.models.similarity import Similarity
from wmtui.engine.numerics.seeds import generator

every_model = pytest.mark.parametrize("name", NAMES)
WITH_ADDITIONS = ("mixture", "slots", "sampling", "sdm", "tcc")
FIXED_SHAPE = Similarity(width=20)
"""The fitted shape of tcc spans cells, and has checks of its own below."""
CELLS = [(2,), (4,), (8,)]
DESIGNS = [(1, 2, 4, 6), (1, 2, 3, 4, 5, 6, 7, 8), (2, 5), (1, 2, 4, 8), (3, 6)]


def awkward_problem(model, rng):
    """Half come from another model, a third have extreme values, and a quarter are gridded."""
    added = "bias" in model.names
    source = get_model(rng.choice(NAMES), added, added) if rng.random() < 0.5 else model
    values = plain.plausible_values(source, rng)
    if rng.random() < 1 / 3:
        low, high = np.array([(p.low, p.high) for p in source.parameters]).T
        values = np.clip(values * rng.lognormal(0, 1.2, len(values)), low, high)
    if added and rng.random() < 0.25:
        values[-1] = rng.uniform(-180, 180)
    designs = CELLS if not model.spans_set_sizes else DESIGNS
    design = (rng.choice([15, 30, 60, 150, 400]), designs[rng.integers(len(designs))])
    errors, design = plain.experiment(source, values, rng, *design)
    if rng.random() < 0.25:
        errors, others = (
            np.radians(2 * np.round(np.degrees(x) / 2)) for x in (errors, design.non_targets)
        )
        design = replace(design, non_targets=others)
    return problem_of(model, errors, design)


@every_model
@pytest.mark.parametrize("additions", [False, True], ids=["plain", "additions"])
def test_a_slow_search_finds_nothing_higher(name, additions):
    model, gaps, unflagged = get_model(name, additions, additions, FIXED_SHAPE), [], []
    for replicate in range(40 if additions and model.spans_set_sizes else 200):
        rng = generator(1, "search", name, replicate)
        problem = awkward_problem(model, rng)
        gaps.append(plain.shortfall(problem, fit := solve(problem), rng, starts=15))
        unflagged += [] if fit.flag_names else gaps[-1:]
    print(f"\n{name}: largest shortfalls {np.sort(gaps)[-3:].round(4)} in {len(gaps)}")
    # With six or more parameters, or both additions, a few fall short. Each must carry a flag.
    assert max(unflagged if additions or len(model.names) > 5 else gaps) < 0.05


def least_sds(model, per_cell):
    """The Cramér–Rao bound on each headline estimate's SD, as a share of its true value."""
    times = 100
    errors, design = plain.experiment(
        model, model.typical, generator(1, "information"), times * per_cell
    )

    def slopes(function):
        steps = 1e-4 * np.diag(model.typical)
        rises = [function(model.typical + step) - function(model.typical - step) for step in steps]
        return np.array(rises) / 2e-4

    scores = (model.gradients(model.typical, design, errors) * model.typical).T
    change = slopes(
        lambda values: np.log([abs(model.estimates(values)[q]) for q in model.headline])
    )
    return np.sqrt(np.diag(change.T @ np.linalg.inv(scores @ scores.T / times) @ change))


@every_model
def test_recovery_from_5000_trials_a_cell(name):
    model, errors = get_model(name, similarity=FIXED_SHAPE), []
    for replicate in range(100):
        rng, period = generator(1, "recovery", name, replicate), (360, 180)[replicate % 2]
        fit = solve(problem_of(model, *plain.experiment(model, model.typical, rng, 5000)))
        truth, found = model.estimates(model.typical, period), fit.estimates(period)
        errors.append([found[quantity] / truth[quantity] - 1 for quantity in model.headline])
    print()
    bounds = least_sds(model, 5000)
    for quantity, own, least in zip(model.headline, np.transpose(errors), bounds, strict=True):
        within, at_best = np.mean(abs(own) < 0.1), special.erf(0.1 / least / 2**0.5)
        print(
            f"{name} {quantity}: bias {own.mean():+.1%}, SD {own.std():.1%} (bound {least:.1%}), "
            f"within 10% {within:.0%} (at best {at_best:.0%})"
        )
    # Sampling error alone takes the least determined parameters past 10% now and then.
    assert (abs(np.mean(errors, axis=0)) < np.maximum(0.02, 0.3 * bounds)).all()
    assert (np.std(errors, axis=0) < 1.25 * bounds).all()


@pytest.mark.parametrize(
    ("name", "additions"),
    [*((name, False) for name in NAMES), *((name, True) for name in WITH_ADDITIONS)],
)
def test_coverage_with_150_trials_a_cell(name, additions):
    model, covered = get_model(name, additions, additions, FIXED_SHAPE), []
    for replicate in range(600):
        rng = generator(1, "coverage", name, replicate)
        values = plain.plausible_values(model, rng)
        problem = problem_of(model, *plain.experiment(model, values, rng))
        low, high = intervals_of(problem, solve(problem).values).T
        truth = np.array(list(model.estimates(values).values()))
        covered.append((low <= truth) & (truth <= high))
    shares = dict(zip(model.quantities, np.mean(covered, axis=0), strict=True))
    print(f"\n{name}:", ", ".join(f"{quantity} {share:.1%}" for quantity, share in shares.items()))
    assert all(0.90 <= share <= 0.98 for share in shares.values())


def test_a_slow_search_finds_no_better_shape_for_tcc():
    model, gaps = get_model("tcc"), []
    for replicate in range(90):
        rng, source = generator(1, "shape", replicate), get_model(NAMES[replicate % len(NAMES)])
        problems, _ = subject_problems(model, source, rng, rng.choice([40, 150, 400]))
        starts = (np.tile(plain.plausible_values(model, rng), (3, 1)) for _ in range(3))
        slow = max(joint_maximum(problems, start) for start in starts)
        gaps.append(slow - sum(fit.log_likelihood for fit in solve_together(problems)))
    print(f"\ntcc's shape: largest shortfalls {np.sort(gaps)[-4:].round(4)} in {len(gaps)}")
    assert max(gaps) < 0.05


def test_coverage_of_tcc_with_a_fitted_shape():
    model, covered = get_model("tcc"), []
    for replicate in range(300):
        problems, truth = subject_problems(model, model, generator(1, "joint", replicate))
        values = np.array([fit.values for fit in solve_together(problems)])
        low, high = np.moveaxis(profile_intervals(problems, values), -1, 0)
        covered.append((low <= truth) & (truth <= high))
    shares = np.mean(covered, axis=(0, 1))
    print(f"\ntcc with a fitted shape: {dict(zip(model.names, shares.round(3), strict=True))}")
    assert ((shares > 0.90) & (shares < 0.98)).all()
