"""The model's priors, as the kernels take them.

α and the clusters' scale each have a grid of equally likely values, over which every particle
keeps an exact posterior. A fixed parameter is a grid of one value.
"""

from typing import NamedTuple

import numpy as np

from wmtui.engine.contexts.settings import FilterSettings
from wmtui.engine.numerics.arrays import Floats

PUBLISHED_STUDY = "robbins2014"
"""The experiment from which the published prior, and the default α and ρ, were derived."""

ALPHA_GRID = (0.01, 100.0, 32)
SPREAD_GRID = (0.005, 1.0, 24)
"""The least and greatest value, and how many there are in geometric steps."""

_LEARNED_NU0 = 4.0
_CENTRE_SD = 0.5
"""That of points spread evenly over the arena."""


class ClusterPrior(NamedTuple):
    """Normal-inverse-Wishart priors with Λ0 = `lambda0` · I, one for each scale on the grid."""

    x0: float
    y0: float
    nu0: float
    kappa0: Floats
    lambda0: Floats

    @property
    def spreads(self) -> Floats:
        """The SD of a typical cluster at each scale: the expected precision is ν0 / Λ0."""
        return np.sqrt(self.lambda0 / self.nu0)

    @property
    def learns_scale(self) -> bool:
        return len(self.lambda0) > 1


class MovePrior(NamedTuple):
    """The sticky Chinese restaurant process."""

    alphas: Floats
    rho: float
    learns_rho: bool
    """From a uniform prior, in place of `rho`."""
    as_printed: bool
    """The rule on the slides, in which N counts every point."""


def fixed_moves(alpha: float, rho: float, rule: str = "code") -> MovePrior:
    return MovePrior(np.array([float(alpha)]), float(rho), False, rule == "slides")


def learned_moves() -> MovePrior:
    return MovePrior(np.geomspace(*ALPHA_GRID), 0.5, True, False)


def published_prior() -> ClusterPrior:
    return ClusterPrior(
        0.04334575, 0.02048786, 2.7844579, np.array([0.0255664]), np.array([0.00523967])
    )


def uses_published_prior(settings: FilterSettings, study: str) -> bool:
    if settings.cluster_prior == "auto":
        return study == PUBLISHED_STUDY
    return settings.cluster_prior == "published"


def cluster_prior(settings: FilterSettings, study: str) -> ClusterPrior:
    """The published or the learning prior, with whatever the settings replace."""
    fixed = None if settings.lambda0 is None else np.array([settings.lambda0])
    if uses_published_prior(settings, study):
        prior = published_prior()
        prior = prior._replace(nu0=settings.nu0 or prior.nu0)
        prior = prior if fixed is None else prior._replace(lambda0=fixed)
    else:
        nu0 = settings.nu0 or _LEARNED_NU0
        lambda0 = nu0 * np.geomspace(*SPREAD_GRID) ** 2 if fixed is None else fixed
        # κ0 follows the scale, so that clusters of any size may lie anywhere in the arena.
        prior = ClusterPrior(0.0, 0.0, nu0, lambda0 / nu0 / _CENTRE_SD**2, lambda0)
    if settings.kappa0 is not None:
        prior = prior._replace(kappa0=np.full_like(prior.lambda0, settings.kappa0))
    return prior._replace(x0=settings.mu0[0], y0=settings.mu0[1]) if settings.mu0 else prior
