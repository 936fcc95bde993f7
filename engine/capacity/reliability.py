"""The reliability of the two estimates, and their correlation corrected for attenuation."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple, Self

import numpy as np

from wmtui.engine.capacity.agreement import Agreement, Scope, agreement, scopes
from wmtui.engine.capacity.cells import CellCounts, Sample
from wmtui.engine.capacity.estimates import Estimates, estimate_capacities
from wmtui.engine.capacity.replicates import Replicates, replicate, subject_seeds
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import integer, new_state
from wmtui.engine.numerics.statistics import mean_of_defined, pearson_of_defined
from wmtui.engine.settings import AnalysisSettings, setting
from wmtui.engine.trials import CircularTrials
from wmtui.engine.work import Progress, Runner, Work, nested

LEAST_RELIABILITY = 0.2
"""Below this, dividing by a reliability magnifies noise more than it corrects."""
INTERVAL_RESAMPLES = 1_000
"""Each subject's interval uses at most this many, so that memory stays bounded."""


@dataclass(frozen=True, kw_only=True)
class ReliabilitySettings(AnalysisSettings):
    repetitions: int = setting(
        100,
        "Pairs of resamples, and splits into halves (of which parameters take 200 at most).",
        low=10,
        high=100_000,
    )


class Correction(NamedTuple):
    r: float
    corrected_r: float
    """NaN if there is a problem."""
    problem: Literal["undefined", "unreliable", "beyond-one"] | None


def spearman_correction(r: float, reliability_x: float, reliability_y: float) -> Correction:
    if math.isnan(r + reliability_x + reliability_y):
        return Correction(r, math.nan, "undefined")
    if min(reliability_x, reliability_y) < LEAST_RELIABILITY:
        return Correction(r, math.nan, "unreliable")
    corrected = r / math.sqrt(reliability_x * reliability_y)
    if abs(corrected) > 1:
        return Correction(r, math.nan, "beyond-one")
    return Correction(r, corrected, None)


@dataclass(frozen=True, eq=False)
class ReliabilityResult:
    """Arrays have K_Pm and then K_SD on their first axis."""

    estimates: Estimates
    observed: Agreement
    correlations: dict[Scope, Floats]
    """Across subjects, between the two resamples of each pair so far: (2, pairs)."""
    intervals: Floats
    """Each subject's 95% percentile intervals: (2, low and high, subjects)."""
    halves: dict[Scope, Floats] | None = None
    """As `correlations`, between two halves of the trials. None until they are done."""

    @property
    def overall(self) -> Scope:
        return self.observed.overall_scope

    @property
    def pairs(self) -> int:
        return int(self.correlations[self.overall].shape[1])

    def reliabilities(self, scope: Scope) -> tuple[float, float]:
        k_pm, k_sd = mean_of_defined(self.correlations[scope]).tolist()
        return k_pm, k_sd

    def split_half(self, scope: Scope) -> tuple[float, float]:
        """By Spearman and Brown's formula. Unlike two resamples, halves share no noise."""
        if self.halves is None:
            return math.nan, math.nan
        r = np.maximum(mean_of_defined(self.halves[scope]), 0)
        k_pm, k_sd = (2 * r / (1 + r)).tolist()
        return k_pm, k_sd

    def correction(self, scope: Scope) -> Correction:
        return spearman_correction(self.observed.tests[scope].r, *self.reliabilities(scope))

    @property
    def mean_correction(self) -> Correction:
        """As in the paper: the mean of the studies' r, with the pooled reliabilities."""
        return spearman_correction(self.observed.mean_r, *self.reliabilities(self.overall))


@dataclass(frozen=True, eq=False)
class Resampler:
    """Draws each cell's trials with replacement."""

    sample: Sample
    seeds: Ints

    @property
    def design(self) -> CellCounts:
        return self.sample.design

    def block(self, rows: slice) -> Self:
        return replace(self, sample=self.sample.block(rows), seeds=self.seeds[rows])

    def errors(self, replicates: range) -> Floats:
        errors = np.empty(len(replicates) * len(self.sample.errors))
        seeds = self.seeds + np.arange(replicates.start, replicates.stop)[:, None]
        _resample(errors, seeds, self.sample.errors.copy(), self.design.trials.copy())
        return errors


@kernel
def _resample(resampled: Floats, seeds: Ints, errors: Floats, trials: Ints) -> None:
    filled = 0
    for resample in range(seeds.shape[0]):
        start = 0
        for subject in range(seeds.shape[1]):
            state = new_state(seeds[resample, subject])
            for n in trials[subject]:
                for trial in range(n):
                    resampled[filled + trial] = errors[start + integer(state, n)]
                start, filled = start + n, filled + n


@dataclass(frozen=True, eq=False)
class Splitter(Resampler):
    """Deals each cell's trials into halves: replicates 2i and 2i + 1 are those of split i."""

    @property
    def design(self) -> CellCounts:
        whole = self.sample.design
        return replace(whole, trials=np.maximum(whole.trials // 2, whole.present))

    def errors(self, replicates: range) -> Floats:
        errors = np.empty((len(replicates), self.design.trials.sum()))
        seeds = self.seeds + np.arange(replicates.start, replicates.stop, 2)[:, None]
        _split(errors, seeds, self.sample.errors.copy(), self.sample.design.trials.copy())
        return errors.ravel()


@kernel
def _split(halves: Floats, seeds: Ints, errors: Floats, trials: Ints) -> None:
    for split in range(seeds.shape[0]):
        dealt, start, filled = errors.copy(), 0, 0
        for subject in range(seeds.shape[1]):
            state = new_state(seeds[split, subject])
            for n in trials[subject]:
                for last in range(start + n - 1, start, -1):
                    other = start + integer(state, last - start + 1)
                    dealt[last], dealt[other] = dealt[other], dealt[last]
                for trial in range(max(n // 2, min(n, 1))):
                    halves[2 * split, filled] = dealt[start + trial]
                    halves[2 * split + 1, filled] = dealt[start + n - 1 - trial]
                    filled += 1
                start += n


def percentile_intervals(draws: Floats) -> Floats:
    """95% intervals along the last axis, with the ends first. NaN if half the draws are."""
    if not draws.shape[-1]:
        return np.full((2, *draws.shape[:-1]), np.nan)
    ordered, defined = np.sort(draws, axis=-1), (~np.isnan(draws)).sum(axis=-1, keepdims=True)
    low = np.maximum((defined + 1) // 40 - 1, 0)
    ends = np.take_along_axis(ordered, np.concatenate([low, defined - 1 - low], axis=-1), axis=-1)
    return np.moveaxis(np.where(2 * defined > draws.shape[-1], ends, np.nan), -1, 0)


def bootstrap_reliability(
    trials: CircularTrials, settings: ReliabilitySettings, runner: Runner
) -> Work[ReliabilityResult]:
    yield Progress(0.0, "Fitting")
    sample = Sample.of(trials)
    estimates = yield from nested(estimate_capacities(sample), 0, 0)
    design, observed, total = sample.design, agreement(estimates), 2 * settings.repetitions
    correlations = {scope: np.empty((2, settings.repetitions)) for scope in scopes(design)}
    draws = np.empty((2, len(design), min(total, INTERVAL_RESAMPLES)))
    # An estimate that the real trials do not give has no interval either.
    real = np.array([estimates.k_pm, estimates.k_sd])

    def so_far(done: int) -> ReliabilityResult:
        paired = {scope: r[:, : done // 2].copy() for scope, r in correlations.items()}
        intervals = np.where(np.isnan(real), np.nan, percentile_intervals(draws[..., :done]))
        return ReliabilityResult(estimates, observed, paired, intervals.swapaxes(0, 1))

    result = partial(so_far, 0)
    yield Progress(0.0, "Resampling", result)
    source = Resampler(sample, subject_seeds(sample.fingerprints, settings.seed, "bootstrap"))
    for fraction, batch in replicate(source, total, runner, "bootstrap", together=2):
        if batch:
            kept = draws[..., batch.replicates.start : batch.replicates.stop]
            kept[:] = np.array([batch.k_pm, batch.k_sd]).swapaxes(1, 2)[..., : kept.shape[-1]]
            _correlate_pairs(batch, estimates, correlations)
            result = partial(so_far, batch.replicates.stop)
        yield Progress(0.6 * fraction, "Resampling", result)
    resampled, halves = result(), {scope: np.empty_like(r) for scope, r in correlations.items()}
    source = Splitter(sample, subject_seeds(sample.fingerprints, settings.seed, "halves"))
    for fraction, batch in replicate(source, total, runner, "halves", together=2):
        if batch:
            _correlate_pairs(batch, estimates, halves)
        yield Progress(0.6 + 0.4 * fraction, "Splitting into halves", lambda: resampled)
    yield Progress(1.0, "Splitting into halves", lambda: replace(resampled, halves=halves))


def _correlate_pairs(
    batch: Replicates, estimates: Estimates, correlations: dict[Scope, Floats]
) -> None:
    """Fills in the columns of this batch's pairs."""
    k, pairs = np.array([batch.k_pm, batch.k_sd]), batch.replicates
    # The subjects are those of the correlation that is to be corrected.
    k[..., ~estimates.complete] = np.nan
    for scope, rows in scopes(estimates.design).items():
        r = pearson_of_defined(k[:, 0::2, rows], k[:, 1::2, rows]).r
        correlations[scope][:, pairs.start // 2 : pairs.stop // 2] = r
