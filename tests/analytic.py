"""Exact power where the peak is so narrow that P(target) is in effect a binomial proportion."""

import numpy as np
from scipy import stats

MEAN, SPREAD = 0.55, 0.06
BINOMIAL = {"parameter": [f"p_target={MEAN}", "sd=1"], "spread": f"p_target={SPREAD}"}


def noise(mean, trials):
    return (mean * (1 - mean) - SPREAD**2) / trials


def interaction_power(pairing, effect, effect_spread, n, trials):
    """By the noncentral t."""
    groups, people = {
        "paired": (1, effect_spread**2),
        "mixed": (2, 2 * effect_spread**2),
        "independent": (4, 4 * SPREAD**2),
    }[pairing]
    variance = people + 3 * noise(MEAN, trials) + noise(MEAN + effect, trials)
    df, shift = groups * (n - 1), abs(effect) / np.sqrt(variance / n)
    return stats.nct.sf(stats.t.ppf(0.975, df), df, shift) + stats.nct.sf(
        stats.t.ppf(0.975, df), df, -shift
    )


def attenuated(r, outside_reliability, trials):
    return r * np.sqrt(outside_reliability * SPREAD**2 / (SPREAD**2 + noise(MEAN, trials)))


def correlation_power(r, n):
    """By Fisher's z, with its bias."""
    t = stats.t.ppf(0.975, n - 2)
    critical, z = np.arctanh(t / np.sqrt(t**2 + n - 2)), np.arctanh(r) + r / (2 * (n - 1))
    return sum(stats.norm.cdf((sign * z - critical) * np.sqrt(n - 3)) for sign in (1, -1))
