"""The factorial family's search, and how often its answers are wrong."""

import numpy as np
import pytest

from wmtui.engine.fitting.box import HIGH, LOW
from wmtui.engine.fitting.fit import aic
from wmtui.engine.fitting.maxima import climb_from
from wmtui.engine.fitting.nested import nested_maxima
from wmtui.engine.fitting.problem import Problem
from wmtui.engine.inference.family import answers
from wmtui.engine.inference.recovery import plausible_values
from wmtui.engine.models.factorial.members import MEMBERS
from wmtui.engine.models.registry import get_model
from wmtui.engine.simulation.subjects import stated_design
from wmtui.engine.trials.design import Needs

POOL, SUBJECTS, STUDIES = 40, 10, 500
WIDE = {"kappa_r": (3, 500), "j1": (1, 2e4), "tau": (0.1, 300), "capacity": (1, 20)}


def problems(truth, rng):
    """Every member, on the trials of one subject drawn from the true model."""
    model = get_model(truth)
    design = stated_design((1, 2, 4, 6), 125).with_random_items(rng, Needs())
    errors = model.simulate(plausible_values(model, 1, rng)[0], design, rng)
    return {name: Problem.of(get_model(name), design, errors) for name in MEMBERS}


def test_random_starts_seldom_find_more():
    rng, shortfalls = np.random.default_rng(0), []
    for truth in MEMBERS[::2]:
        for problem in problems(truth, rng).values():
            bounds, best = problem.space.bounds, -np.inf
            for _ in range(12):
                start = [
                    np.exp(rng.uniform(*np.log(WIDE[name])))
                    if name in WIDE
                    else rng.uniform(0, 5 if name == "alpha" else 0.05)
                    for name in problem.model.names
                ]
                start = np.clip(start, bounds[:, LOW], bounds[:, HIGH])
                best = max(best, climb_from(problem, start[None]).log_likelihood)
            shortfalls.append(best - nested_maxima(problem).log_likelihood)
    short = np.array(shortfalls) > 0.1
    print(
        f"\n{short.sum()} of {len(short)} fits fall over 0.1 short, at most {max(shortfalls):.2f}"
    )
    assert short.mean() <= 0.02


@pytest.mark.parametrize(
    ("truth", "features"),
    [
        ("vp-a", {"variable precision"}),
        ("sa-f", {"an item limit"}),
        ("ep-p-nt", {"an item limit", "swaps"}),
        ("vp-f-nt", {"variable precision", "an item limit", "swaps"}),
        ("sampling", None),
    ],
)
def test_a_feature_that_is_absent_is_seldom_called_needed(truth, features):
    """The studies are drawn from one pool of subjects. `sampling` is outside the family."""
    rng, scores = np.random.default_rng(1), []
    for _ in range(POOL):
        each = problems(truth, rng).values()
        scores.append([aic(nested_maxima(p).log_likelihood, len(p.space.free)) for p in each])
    found = [
        answers(dict(zip(MEMBERS, -rng.permutation(scores)[:SUBJECTS].T / 2, strict=True)))
        for _ in range(STUDIES)
    ]
    print(f"\n{truth}")
    for own in zip(*found, strict=True):
        needed, not_needed = (np.mean([a.is_needed is x for a in own]) for x in (True, False))
        print(f"  {own[0].feature}: needed {needed:.0%}, not needed {not_needed:.0%}")
        if own[0].feature not in (
            {"variable precision", "an item limit"} if features is None else features
        ):
            assert needed <= 0.07
