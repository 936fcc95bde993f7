"""The two capacity estimates of Bays (2018). SDs are in degrees on the full circle."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntFlag, auto
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from wmtui.engine.capacity.cells import CellCounts, Sample
from wmtui.engine.capacity.plateau import Plateau, fit_sd_plateau
from wmtui.engine.fitting.fit import fit_batch
from wmtui.engine.fitting.flags import Flag, Status, word
from wmtui.engine.models.mixture import MODEL as MIXTURE
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.circular import kappa_to_sd
from wmtui.engine.numerics.statistics import mean, standard_deviation
from wmtui.engine.trials import SUBJECT, CircularTrials
from wmtui.engine.work import Progress, Work

PAPER_SET_SIZES = 4
"""The paper took studies with this many set sizes or more, including 1."""
FEW_TRIALS = 30


class Caution(IntFlag):
    """Reasons to doubt a subject's estimates: those of K_SD, and then those of any one cell."""

    K_SD_AT_SMALLEST = auto()
    K_SD_AT_LARGEST = auto()
    NO_K_SD = auto()
    RIVAL_MAXIMUM = auto()
    KAPPA_AT_BOUND = auto()
    FEW_TRIALS = auto()
    GUESSING = auto()
    FLAT_PEAK = auto()
    IMPRECISE = auto()


def caution_words(masks: Ints) -> list[str]:
    words = {mask: " ".join(map(word, Caution(mask))) for mask in np.unique(masks).tolist()}
    return [words[mask] for mask in masks.tolist()]


def _masks(raised: Mapping[Caution, Bools]) -> Ints:
    each = [np.where(rows, caution.value, 0) for caution, rows in raised.items()]
    return np.asarray(np.sum(each, axis=0))


class MixtureFits(NamedTuple):
    """One value a cell."""

    kappa: Floats
    p_target: Floats
    log_likelihood: Floats
    cautions: Ints

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """The paper's plain maxima, so a flat peak is flagged and never replaced."""
        batch = sample.batch(by_subject=False)
        fits = fit_batch(MIXTURE, batch, assess=True, real_peaks=False)
        cautions = {
            Caution.RIVAL_MAXIMUM: fits.has(Flag.RIVAL_MAXIMUM),
            Caution.KAPPA_AT_BOUND: (fits.statuses == Status.AT_BOUND).any(axis=1),
            Caution.FEW_TRIALS: batch.sizes < FEW_TRIALS,
            Caution.GUESSING: fits.has(Flag.GUESSING),
            Caution.FLAT_PEAK: fits.has(Flag.FLAT_PEAK),
            Caution.IMPRECISE: (fits.statuses == Status.IMPRECISE).any(axis=1),
        }
        return cls(fits.values[:, 0], fits.values[:, 1], fits.log_likelihood, _masks(cautions))

    @property
    def is_guessing(self) -> Bools:
        return self.cautions & Caution.GUESSING.value > 0


class Capacities(NamedTuple):
    """`p_target` and `sd` are on a design's grid, and NaN for a cell that is left out."""

    p_target: Floats
    sd: Floats
    k_pm: Floats
    plateau: Plateau

    @property
    def k_sd(self) -> Floats:
        return self.plateau.k


class Spread(NamedTuple):
    mean: float
    sd: float


def k_pm(set_sizes: Ints, p_target: Floats) -> Floats:
    """The largest N · Pm."""
    return np.asarray(np.fmax.reduce(set_sizes * p_target, axis=-1))


def capacities(set_sizes: Ints, p_target: Floats, sd: Floats) -> Capacities:
    return Capacities(p_target, sd, k_pm(set_sizes, p_target), fit_sd_plateau(set_sizes, sd))


def capacities_of(
    design: CellCounts, kappa: Floats, p_target: Floats, guessing: Bools
) -> Capacities:
    """For real and simulated fits alike, (cells,) or (replicates, cells).

    A cell near pure guessing enters neither estimate. Its SD means nothing, and nor does its Pm,
    since a flat von Mises with Pm = 1 is guessing too.
    """
    p_target = design.on_grid(np.where(guessing, np.nan, p_target))
    sd = design.on_grid(np.where(guessing, np.nan, np.degrees(kappa_to_sd(kappa))))
    return capacities(design.set_sizes, p_target, sd)


@dataclass(frozen=True, eq=False)
class Estimates:
    """Arrays have one row a subject of `design`, except in `fits`, which has one value a cell."""

    design: CellCounts
    fits: MixtureFits
    capacities: Capacities

    @property
    def k_pm(self) -> Floats:
        return self.capacities.k_pm

    @property
    def k_sd(self) -> Floats:
        return self.capacities.k_sd

    @property
    def complete(self) -> Bools:
        """Who has both estimates."""
        return ~np.isnan(self.k_sd)

    @property
    def spreads(self) -> list[Spread]:
        """Of K_Pm, K_SD and SD1, over the subjects who have them all."""
        values = np.array([self.k_pm, self.k_sd, self.capacities.plateau.scale])[:, self.complete]
        return list(map(Spread, mean(values), standard_deviation(values)))

    @property
    def guessing_cells(self) -> int:
        return int(self.fits.is_guessing.sum())

    @cached_property
    def _cell_cautions(self) -> Ints:
        """Those of any of a subject's cells."""
        return np.asarray(np.bitwise_or.reduceat(self.fits.cautions, self.first_cells[:-1]))

    @property
    def flagged_cells(self) -> Bools:
        """Who has a flagged cell."""
        return self._cell_cautions > 0

    @cached_property
    def cautions(self) -> Ints:
        plateau = self.capacities.plateau
        of_k_sd = {
            Caution.K_SD_AT_SMALLEST: plateau.at_smallest,
            Caution.K_SD_AT_LARGEST: plateau.at_largest,
            Caution.NO_K_SD: ~self.complete,
        }
        return self._cell_cautions | _masks(of_k_sd)

    @property
    def flagged(self) -> Bools:
        return self.cautions > 0

    @property
    def short_design(self) -> Bools:
        """Whose set sizes the paper would not have accepted."""
        few = self.design.present.sum(axis=1) < PAPER_SET_SIZES
        return np.asarray(few | (self.design.set_sizes[:, 0] != 1))

    @cached_property
    def first_cells(self) -> Ints:
        """Subject `i` has the cells from `first_cells[i]` up to `first_cells[i + 1]`."""
        return np.concatenate([[0], np.cumsum(self.design.present.sum(axis=1))])

    @cached_property
    def subjects(self) -> pd.DataFrame:
        plateau = self.capacities.plateau
        return pd.DataFrame(self.design.subjects, columns=list(SUBJECT)).assign(
            k_pm=self.k_pm,
            k_sd=self.k_sd,
            sd1_full_circle=plateau.scale,
            rmse=plateau.rmse,
            flags=caution_words(self.cautions),
            max_set_size=self.design.set_sizes[:, -1],
        )

    @cached_property
    def cells(self) -> pd.DataFrame:
        design, fits = self.design, self.fits
        owners = self.subjects[list(SUBJECT)].iloc[np.nonzero(design.present)[0]]
        return owners.reset_index(drop=True).assign(
            set_size=design.set_sizes[design.present],
            n=design.trials[design.present],
            log_likelihood=fits.log_likelihood,
            kappa=fits.kappa,
            p_target=fits.p_target,
            sd_full_circle=np.degrees(kappa_to_sd(fits.kappa)),
            flags=caution_words(fits.cautions),
        )

    @property
    def mean_fits(self) -> pd.DataFrame:
        """For each study and set size, over the cells that enter the estimates."""
        usable = self.cells[~self.fits.is_guessing]
        means: pd.DataFrame = usable.groupby(["study", "set_size"], as_index=False).agg(
            n=("n", "size"),
            p_target=("p_target", "mean"),
            p_target_se=("p_target", "sem"),
            sd_full_circle=("sd_full_circle", "mean"),
            sd_full_circle_se=("sd_full_circle", "sem"),
        )
        place = {study: index for index, study in enumerate(self.design.studies)}
        means = means.sort_values("study", key=lambda names: names.map(place), kind="stable")
        return means.assign(items=means["set_size"] * means["p_target"]).reset_index(drop=True)


def estimate_capacities(trials: CircularTrials | Sample) -> Work[Estimates]:
    """Fit every subject at every set size, over all conditions, and estimate both capacities."""
    yield Progress(0.0, "Fitting")
    sample = trials if isinstance(trials, Sample) else Sample.of(trials)
    design, parts = sample.design, []
    for rows in design.blocks():
        parts.append(MixtureFits.of(sample.block(rows)))
        yield Progress(rows.stop / len(design), "Fitting")
    fits = MixtureFits(*map(np.concatenate, zip(*parts, strict=True)))
    estimates = Estimates(
        design, fits, capacities_of(design, fits.kappa, fits.p_target, fits.is_guessing)
    )
    yield Progress(1.0, "Fitting", lambda: estimates)
