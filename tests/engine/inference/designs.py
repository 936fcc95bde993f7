"""Factorial designs of plain scores, with no trials behind them."""

import math

import numpy as np
import pandas as pd

from wmtui.engine.inference.anova import Anova
from wmtui.engine.inference.factors import Factor, Factorial


def anova(scores, groups, between, within, covariates=None):
    """`scores` is (subjects, cells within). `between` and `within` count each factor's levels."""
    factors = tuple(
        Factor(name, tuple(map(str, range(levels))), name in within)
        for name, levels in (between | within).items()
    )
    n, shape = len(scores), tuple(between.values())
    labels = dict(zip(between, np.unravel_index(groups, shape) if between else (), strict=True))
    people = pd.DataFrame({"subject": range(n), **labels})
    numbers = pd.DataFrame(covariates or {}, people.index)
    design = Factorial(factors, people, numbers, (1,), 360, False, (), (), (), 0, 0, 0)
    grid = np.full((n, math.prod(shape), scores.shape[1]), np.nan)
    grid[np.arange(n), groups] = scores
    return Anova(design, grid.reshape(n, -1))


def unbalanced():
    """A 3 × 2 between, 3 × 2 within design: unequal groups and variances, without sphericity."""
    rng = np.random.default_rng(7)
    groups = np.repeat(np.arange(6), [5, 9, 14, 6, 8, 11])
    span, age = rng.normal(5 + groups / 4, 1), rng.uniform(20, 70, len(groups))
    noise = rng.normal(0, [1, 1, 2, 2, 4, 3], (len(groups), 6)) * (1 + groups[:, None] % 3 / 2)
    means = rng.normal(0, 1, (6, 6))[groups] + np.outer(span, [1, 1, 2, 2, 2, 3])
    return means + noise + rng.normal(0, 2, (len(groups), 1)), groups, {"span": span, "age": age}
