"""The two capacities' distribution across subjects, estimated from the trials.

(K_guess, K_plateau) is bivariate normal, with means μ, SDs σ and the correlation ρ. With L_i a
subject's profile likelihood of the two capacities, on a grid,

    p(μ, σ, ρ | trials) ∝ prior · Π_i Σ_grid normal(K | μ, σ, ρ)·L_i(K)

The subjects' own capacities are summed out, so their kinks and rival maxima cannot trap a chain.
The five coordinates (μ, ln σ, atanh ρ) are sampled by differential evolution (ter Braak, 2006).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from wmtui.engine.capacity.likelihood.subject import SURFACE_POINTS, SubjectTrials
from wmtui.engine.multilevel.diagnostics import CHAINS, Diagnostics, diagnose, summary_of
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.work import Progress, Runner, Work

PARAMETERS = ("mu_guess", "mu_plateau", "sigma_guess", "sigma_plateau", "rho")
NEEDED_ESS = 400
PRIOR_MEAN, PRIOR_SD = 4.0, 2.0
"""Each μ is normal with these, and each σ half-normal with that SD. ρ is uniform."""
_WALKERS, _WARM_UP, _FIRST_CHECK, _MOST_DRAWS = 16, 300, 1_500, 12_000
_LARGEST_CAPACITY, _REACH = 12, 4
"""The grid ends at the first, and the normal reaches this many items beyond the grid."""
_STAGE = "Estimating the correlation from the trials"


@dataclass(frozen=True, eq=False)
class PopulationPosterior:
    draws: Floats
    """(parameters, chains, draws)."""
    diagnostics: Sequence[Diagnostics]

    @property
    def passes(self) -> bool:
        return all(each.passes(NEEDED_ESS) for each in self.diagnostics)

    @cached_property
    def summary(self) -> pd.DataFrame:
        return summary_of(PARAMETERS, self.draws, self.diagnostics)


def estimate_population(
    subjects: Sequence[SubjectTrials], seed: int, runner: Runner
) -> Work[PopulationPosterior]:
    largest = min(max(int(each.design.set_sizes[-1]) for each in subjects), _LARGEST_CAPACITY)
    grid, rows = np.linspace(1, largest, SURFACE_POINTS), []
    for row in runner.map(partial(_likelihoods, grid), subjects):
        rows.append(row)
        yield Progress(0.3 * len(rows) / len(subjects), _STAGE)
    log_posterior, rng = (
        partial(_log_posterior, grid, np.array(rows)),
        generator(seed, "population"),
    )
    points = rng.normal([PRIOR_MEAN, PRIOR_MEAN, 0, 0, 0], 0.7, (_WALKERS, len(PARAMETERS)))
    heights, kept, goal = log_posterior(points), [], _FIRST_CHECK
    for step in range(1 - _WARM_UP, _MOST_DRAWS + 1):
        _evolve(log_posterior, points, heights, rng)
        if step == -_WARM_UP // 2:
            # A walker that is stuck far below the others would never join them.
            worse, better = np.split(np.argsort(heights), 2)
            points[worse], heights[worse] = points[better], heights[better]
        if step > 0:
            kept.append(np.hstack([points[:, :2], np.exp(points[:, 2:4]), np.tanh(points[:, 4:])]))
        if step % 10 == 0:
            yield Progress(done := 1 - 0.7 * _FIRST_CHECK / (_FIRST_CHECK + max(step, 0)), _STAGE)
        if step == goal:
            # Four walkers end to end count as one chain.
            draws = np.array(kept).T.reshape(len(PARAMETERS), CHAINS, -1)
            diagnostics, goal = [], 2 * goal
            for own in draws:
                diagnostics.append(diagnose(own))
                yield Progress(done, _STAGE)
            if (posterior := PopulationPosterior(draws, diagnostics)).passes:
                break
    yield Progress(1.0, _STAGE, lambda: posterior)


def _likelihoods(grid: Floats, subject: SubjectTrials) -> Floats:
    heights = subject.profile(grid).ravel()
    return np.asarray(np.exp(np.maximum(heights - heights.max(), -200)))


def _evolve(
    log_posterior: Callable[[Floats], Floats],
    points: Floats,
    heights: Floats,
    rng: np.random.Generator,
) -> None:
    """Each half of the walkers in turn steps by a share of the gap between two of the others."""
    half = _WALKERS // 2
    for own, others in ((slice(half), points[half:]), (slice(half, None), points[:half])):
        first = rng.integers(half, size=half)
        gaps = others[first] - others[(first + rng.integers(1, half, half)) % half]
        jitter = rng.normal(0, 1e-4, gaps.shape)
        proposed = points[own] + rng.uniform(0.3, 1.0, (half, 1)) * gaps + jitter
        reached = log_posterior(proposed)
        taken = np.log(rng.random(half)) < reached - heights[own]
        points[own][taken], heights[own][taken] = proposed[taken], reached[taken]


def _log_posterior(grid: Floats, likelihoods: Floats, points: Floats) -> Floats:
    """A capacity beyond either end of the grid has that end's likelihood."""
    step = grid[1] - grid[0]
    index = np.arange(-int(1 / step), len(grid) + int(_REACH / step))
    to_grid = np.eye(len(grid))[index.clip(0, len(grid) - 1)]
    means, sds, rho = points[:, :2], np.exp(points[:, 2:4]), np.tanh(points[:, 4].clip(-9, 9))
    # Half a step of blur lets the grid resolve a normal however narrow or correlated it is.
    a, b = (sds.T**2 + (step / 2) ** 2)[..., None, None]
    c = (rho * sds.prod(axis=1))[:, None, None]
    x, y = 1 + step * index - means.T[..., None]
    x, y = x[:, :, None], y[:, None, :]
    scale = 1 / (a * b - c**2)
    exponent = (c * scale * x) * y - (b * scale / 2) * x**2 - (a * scale / 2) * y**2
    weights = np.exp(np.maximum(exponent, -200))
    shares = (to_grid.T @ weights @ to_grid).reshape(len(points), -1)
    total = np.log(shares @ likelihoods.T / shares.sum(axis=1, keepdims=True)).sum(axis=1)
    prior = -((means - PRIOR_MEAN) ** 2 + sds**2).sum(axis=1) / (2 * PRIOR_SD**2)
    jacobian = np.log(sds).sum(axis=1) - 2 * np.logaddexp(points[:, 4], -points[:, 4])
    return np.asarray(total + prior + jacobian)
