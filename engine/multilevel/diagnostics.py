"""Summaries of draws shaped (chains, draws): intervals, rank-normalised R-hat and sample sizes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import Values

CHAINS = 4
R_HAT_LIMIT = 1.01


class Diagnostics(NamedTuple):
    ess: float = math.nan
    ess_tail: float = math.nan
    r_hat: float = math.nan

    def passes(self, ess: int) -> bool:
        return self.r_hat < R_HAT_LIMIT and self.ess >= ess and self.ess_tail >= ess


def highest_density_interval(draws: Floats, mass: float = 0.95) -> tuple[float, float]:
    ordered = np.sort(draws, axis=None)
    span = int(mass * len(ordered))
    start = np.argmin(ordered[span:] - ordered[: len(ordered) - span])
    return float(ordered[start]), float(ordered[start + span])


def summary_of(names: Sequence[str], draws: Floats, found: Sequence[Diagnostics]) -> pd.DataFrame:
    """Indexed by parameter. `draws` is (parameters, chains, draws)."""
    rows = [
        (own.mean(), own.std(ddof=1), *highest_density_interval(own), *diagnostics)
        for own, diagnostics in zip(draws, found, strict=True)
    ]
    columns = ["mean", "sd", "hdi_low", "hdi_high", *Diagnostics._fields]
    return pd.DataFrame(rows, pd.Index(names, name="parameter"), columns)


def diagnose(draws: Floats) -> Diagnostics:
    """Draws that never move give NaN, which passes no test."""
    halves = _halves(draws)
    bulk, folded = _normal_scores(halves), _normal_scores(np.abs(halves - np.median(halves)))
    with np.errstate(divide="ignore", invalid="ignore"):
        tails = [_effective_size(1.0 * (halves <= end)) for end in np.quantile(draws, [0.05, 0.95])]
        r_hat = np.max([_r_hat(bulk), _r_hat(folded)])
        return Diagnostics(_effective_size(bulk), float(np.min(tails)), float(r_hat))


def plain_r_hats(draws: Floats) -> Floats:
    """Split R-hat without ranks, which is quick for many parameters along a last axis."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(_r_hat(_halves(draws)))


def _halves(draws: Floats) -> Floats:
    middle = draws.shape[1] // 2
    return np.concatenate([draws[:, :middle], draws[:, -middle:]])


def _normal_scores(draws: Floats) -> Floats:
    _, places, ties = np.unique(draws, return_inverse=True, return_counts=True)
    ranks = np.cumsum(ties) - (ties - 1) / 2
    scores: Floats = ndtri((ranks - 3 / 8) / (draws.size + 1 / 4))[places].reshape(draws.shape)
    return scores


def _variances(chains: Floats) -> tuple[Values, Values]:
    """Within chains, and of the posterior if the chains' means differ as they seem to."""
    length = chains.shape[1]
    within = chains.var(axis=1, ddof=1).mean(axis=0)
    return within, within * (length - 1) / length + chains.mean(axis=1).var(axis=0, ddof=1)


def _r_hat(chains: Floats) -> Values:
    within, overall = _variances(chains)
    return np.sqrt(overall / within)


def _effective_size(chains: Floats) -> float:
    """Sums autocorrelations in pairs while they stay positive, as a falling sequence (Geyer)."""
    length = chains.shape[1]
    spectra = np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), 2 * length)
    covariance = np.fft.irfft((np.abs(spectra) ** 2).mean(axis=0))[:length] / length
    within, overall = _variances(chains)
    correlation = 1 - (within - covariance) / overall
    correlation[0] = 1
    pairs = correlation[: 2 * ((length - 1) // 2)].reshape(-1, 2).sum(axis=1)
    end = int(np.argmax(pairs <= 0)) if (pairs <= 0).any() else len(pairs) - 1
    time = 2 * np.minimum.accumulate(pairs[:end]).sum() - 1 + max(correlation[2 * end], 0)
    return float(chains.size / np.maximum(time, 1 / math.log10(chains.size)))
