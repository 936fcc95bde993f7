"""The two capacity estimates of Bays (2018). SDs are in degrees on the full circle."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from wmtui.engine.capacity.design import Design, Sample
from wmtui.engine.capacity.plateau import Plateau, fit_sd_plateau
from wmtui.engine.fitting.mixture import Flag, MixtureFits, fit_cells, flag_names
from wmtui.engine.fitting.mixture.scan import FLATTEST_PEAK
from wmtui.engine.fitting.precision import imprecise_in_mixtures
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.statistics import mean, standard_deviation
from wmtui.engine.trials import SUBJECT, CircularTrials
from wmtui.engine.work import Progress, Work

PAPER_SET_SIZES = 4
"""The paper took studies with this many set sizes or more, including 1."""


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


def capacities_of(design: Design, fits: MixtureFits) -> Capacities:
    """For real and simulated fits alike, (cells,) or (replicates, cells).

    A cell near pure guessing enters neither estimate. Its SD means nothing, and nor does its Pm,
    since a flat von Mises with Pm = 1 is guessing too.
    """
    guessing = (fits.flags & Flag.GUESSING) > 0
    p_target = design.on_grid(np.where(guessing, np.nan, fits.p_target))
    sd = design.on_grid(np.where(guessing, np.nan, np.degrees(fits.sd)))
    return capacities(design.set_sizes, p_target, sd)


@dataclass(frozen=True, eq=False)
class Estimates:
    """Arrays have one row a subject of `design`, except in `fits`, which has one value a cell."""

    design: Design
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
        return int(np.count_nonzero(self.fits.flags & Flag.GUESSING))

    @cached_property
    def cell_flags(self) -> Ints:
        return self.design.on_grid(self.fits.flags, 0).astype(np.int64)

    @property
    def flagged_cells(self) -> Bools:
        """Who has a flagged cell."""
        return np.asarray(self.cell_flags.any(axis=1))

    @property
    def flagged(self) -> Bools:
        plateau = self.capacities.plateau
        return self.flagged_cells | plateau.at_smallest | plateau.at_largest | ~self.complete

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
        flags = map(flag_names, np.bitwise_or.reduce(self.cell_flags, axis=1).tolist())
        ends = np.select(
            [plateau.at_smallest, plateau.at_largest, ~self.complete],
            ["k-sd-at-smallest", "k-sd-at-largest", "no-k-sd"],
            "",
        )
        return pd.DataFrame(self.design.subjects, columns=list(SUBJECT)).assign(
            k_pm=self.k_pm,
            k_sd=self.k_sd,
            sd1_full_circle=plateau.scale,
            rmse=plateau.rmse,
            flags=[" ".join([end, *names]).strip() for end, names in zip(ends, flags, strict=True)],
            max_set_size=self.design.set_sizes[:, -1],
        )

    @cached_property
    def cells(self) -> pd.DataFrame:
        design, fits = self.design, self.fits
        owners = self.subjects[list(SUBJECT)].iloc[np.nonzero(design.present)[0]]
        names = {mask: " ".join(flag_names(mask)) for mask in np.unique(fits.flags).tolist()}
        return owners.reset_index(drop=True).assign(
            set_size=design.set_sizes[design.present],
            n=design.trials[design.present],
            log_likelihood=fits.log_likelihood,
            kappa=fits.kappa,
            p_target=fits.p_target,
            sd_full_circle=np.degrees(fits.sd),
            flags=[names[mask] for mask in fits.flags.tolist()],
        )

    @property
    def mean_fits(self) -> pd.DataFrame:
        """For each study and set size, over the cells that enter the estimates."""
        usable = self.cells[self.fits.flags & Flag.GUESSING == 0]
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


def _flagged_fits(errors: Floats, offsets: Ints) -> MixtureFits:
    """The paper's plain maxima, with the flags that only real cells need."""
    fits = fit_cells(errors, offsets)
    values, remembered = (
        np.column_stack([fits.kappa, fits.p_target]),
        fits.flags & Flag.GUESSING == 0,
    )
    fits.flags[remembered & (fits.kappa < FLATTEST_PEAK)] |= Flag.FLAT_PEAK
    fits.flags[remembered & imprecise_in_mixtures(errors, offsets, values).any(axis=1)] |= (
        Flag.IMPRECISE
    )
    return fits


def estimate_capacities(trials: CircularTrials | Sample) -> Work[Estimates]:
    """Fit every subject at every set size, over all conditions, and estimate both capacities."""
    yield Progress(0.0, "Fitting")
    sample = trials if isinstance(trials, Sample) else Sample.of(trials)
    design, parts = sample.design, []
    for rows in design.blocks():
        block = sample.block(rows)
        parts.append(_flagged_fits(block.errors, block.design.offsets))
        yield Progress(rows.stop / len(design), "Fitting")
    fits = MixtureFits(*map(np.concatenate, zip(*parts, strict=True)))
    estimates = Estimates(design, fits, capacities_of(design, fits))
    yield Progress(1.0, "Fitting", lambda: estimates)
