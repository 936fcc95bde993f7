"""Leave-one-out cross-validation by Pareto-smoothed importance sampling (Vehtari et al., 2017).

Without trial t, draw s has the weight 1/f_ts, where f is the trial's density. The largest weights
give way to the quantiles of a generalised Pareto distribution fitted to them, and

    elpd_t = ln(Σ w_s·f_ts / Σ w_s)
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import exprel, softmax

from wmtui.engine.models.layout import FIRST_TRIAL, ROW, TRIALS, Layout, block_densities
from wmtui.engine.models.model import LEAST_DENSITY
from wmtui.engine.multilevel.draws import Draws
from wmtui.engine.multilevel.model import Multilevel
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.work import Progress, Runner, Work

UNRELIABLE = 0.7
"""The Pareto shape k above which a trial's estimate cannot be trusted."""


class Loo(NamedTuple):
    """Each has an entry a trial."""

    elpd: Floats
    optimism: Floats
    """Its sum is the effective number of parameters."""
    pareto_k: Floats


def total(pointwise: Floats) -> tuple[float, float]:
    """With its standard error."""
    return float(pointwise.sum()), float(pointwise.std() * math.sqrt(len(pointwise)))


def leave_one_out(
    multilevel: Multilevel, draws: Draws, layout: Layout, places: Ints, runner: Runner
) -> Work[Loo]:
    """`places` has each trial's place in the layout's order."""
    parts = []
    for part in runner.map(partial(_of_person, layout), draws.values(multilevel, multilevel.rows)):
        parts.append(part)
        yield Progress(len(parts) / multilevel.people, "Cross-validating")
    loo = Loo(*np.hstack(parts)[:, places])
    yield Progress(1.0, "Cross-validating", lambda: loo)


def _of_person(layout: Layout, task: tuple[slice, Floats]) -> Loo:
    rows, values = task
    first, last = np.searchsorted(layout.blocks[:, ROW], [rows.start, rows.stop])
    own = layout._replace(blocks=layout.blocks[first:last])
    densities = np.empty((own.blocks[:, TRIALS].sum(), len(values)))
    _fill_densities(own, np.ascontiguousarray(values), densities)
    return psis(densities)


@kernel(no_cfunc_wrapper=True)
def _fill_densities(layout: Layout, values: Floats, out: Floats) -> None:
    """`values` is (draws, rows, parameters) and `out` (trials, draws), of these blocks."""
    blocks, scratch = layout.blocks, np.empty(len(layout.order))
    for block in range(len(blocks)):
        row, first = (
            blocks[block, ROW] - blocks[0, ROW],
            blocks[block, FIRST_TRIAL] - blocks[0, FIRST_TRIAL],
        )
        for draw in range(len(values)):
            own = block_densities(layout, block, values[draw, row], scratch)
            for trial in range(len(own)):
                out[first + trial, draw] = own[trial] + LEAST_DENSITY


def psis(densities: Floats) -> Loo:
    """`densities` is (trials, draws)."""
    draws = densities.shape[1]
    count = math.ceil(min(draws / 5, 3 * math.sqrt(draws)))
    ordered = np.sort(densities, axis=1)[:, ::-1]
    weights = ordered[:, -1:] / ordered
    threshold, tail = weights[:, -count - 1, None], weights[:, -count:]
    excess = tail - threshold
    varies = excess[:, count // 4] > 1e-9 * excess[:, -1] + 1e-12
    shape, scale = _pareto_fit(excess[varies])
    depth = -np.log1p(-(np.arange(count) + 0.5) / count)
    quantiles = scale[:, None] * depth * exprel(shape[:, None] * depth)
    tail[varies] = np.minimum(threshold[varies] + quantiles, 1)
    # Weights with no tail to fit are all alike, or else one draw has them all.
    pareto_k = np.where(excess[:, -1] > 0.5, np.inf, 0.0)
    pareto_k[varies] = shape
    elpd = np.log(np.einsum("ts,ts->t", weights, ordered) / weights.sum(axis=1))
    return Loo(elpd, np.log(ordered.mean(axis=1)) - elpd, pareto_k)


def _pareto_fit(excess: Floats) -> tuple[Floats, Floats]:
    """The shape and scale of each rising row, by Zhang and Stephens' (2009) method.

    It averages θ = −shape/scale over a grid, weighted by the profile likelihood. The shape is then
    drawn a little towards 0.5.
    """
    n = excess.shape[1]
    points = 30 + int(math.sqrt(n))
    grid = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    thetas = grid / (3 * excess[:, int(n / 4 + 0.5) - 1, None]) + 1 / excess[:, -1:]
    # Single precision is several times as fast, and only the grid's weights rest on it.
    products = thetas.astype(np.float32)[:, :, None] * excess.astype(np.float32)[:, None]
    shapes = np.log(1 - products).mean(axis=-1, dtype=np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        profile = n * (np.log(-thetas / shapes) - shapes - 1)
    profile[~np.isfinite(profile)] = -np.inf
    theta = (softmax(profile, axis=1) * thetas).sum(axis=1)
    shape = np.log1p(-theta[:, None] * excess).mean(axis=1)
    return (n * shape + 5) / (n + 10), -shape / theta
