"""The model's priors, data and state. N⁺ is a normal truncated at zero and renormalised.

    SD[i, N] ~ N⁺(sd1[i] · sqrt(min(N, max(k_sd[i], 0))), 1 / tau)
    observed K_Pm[i] ~ N⁺(k_pm[i], pm_noise)
    sd1[i] ~ N⁺(sd1_mean, sd1_sd²)
    (k_sd[i], k_pm[i]) ~ bivariate normal

The bivariate normal is held as k_sd ~ N(mu_sd, sigma_sd²) with a regression of k_pm on k_sd, which
has a `slope` and a `residual` variance. A Wishart(I·r, ν) prior on its precision then splits into
1/sigma_sd² ~ Gamma((ν − 1)/2, r/2), 1/residual ~ Gamma(ν/2, r/2) and slope ~ N(0, residual/r).
"""

from typing import Any, NamedTuple

import numpy as np

from wmtui.engine.numerics.arrays import Floats, Ints

Record = Any
"""One element of a structured array, whose fields a kernel reads and writes as attributes."""
Records = Any


class Priors(NamedTuple):
    """The defaults are those of the paper's appendix."""

    sd1_centre: float = 10.0
    mu_centre: float = 4.0
    mean_precision: float = 0.001
    gamma_shape: float = 0.001
    gamma_rate: float = 0.001
    wishart_freedom: float = 2.0
    wishart_rate: float = 1.0


def _floats(names: str) -> list[tuple[str, type]]:
    return [(name, np.float64) for name in names.split()]


POPULATION = np.dtype(_floats("mu_sd mu_pm sigma_sd slope residual pm_noise tau sd1_mean sd1_sd"))
# `count` and `total` cover the observation and the draws that truncation hid.
CELL = np.dtype(_floats("root_size sd count total"))
SUBJECT = np.dtype(
    [
        ("first_cell", np.int64),
        ("end_cell", np.int64),
        ("held", np.int64),
        *_floats("observed_pm known_pm sd1 k_sd k_pm"),
        *_floats("sum_sd squares_sd sum_pm squares_pm beyond"),
    ]
)

PARAMETERS = (
    *("mu_sd", "mu_pm", "sigma_sd", "sigma_pm", "rho"),
    *("sd1_mean", "sd1_sd", "noise_sd", "noise_pm"),
)


def observations(set_sizes: Ints, sd: Floats, k_pm: Floats) -> tuple[Records, Records]:
    """Subjects and cells from grids of (subjects, set sizes), with NaN for an SD left out."""
    present = ~np.isnan(sd)
    cells = np.zeros(present.sum(), CELL)
    cells["root_size"], cells["sd"] = np.sqrt(set_sizes[present]), sd[present]
    subjects = np.zeros(len(sd), SUBJECT)
    subjects["end_cell"] = np.cumsum(present.sum(axis=1))
    subjects["first_cell"][1:] = subjects["end_cell"][:-1]
    subjects["observed_pm"] = k_pm
    return subjects, cells


def reported(draws: Records) -> Floats:
    """Draws of the population as `PARAMETERS`, along a new first axis."""
    shared = draws["slope"] * draws["sigma_sd"]
    sigma_pm = np.sqrt(shared**2 + draws["residual"])
    return np.stack(
        [
            *(draws["mu_sd"], draws["mu_pm"], draws["sigma_sd"], sigma_pm, shared / sigma_pm),
            *(draws["sd1_mean"], draws["sd1_sd"], draws["tau"] ** -0.5, draws["pm_noise"] ** 0.5),
        ]
    )
