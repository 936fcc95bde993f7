"""One subject's fits and the two plateaus, as in the paper's figure 1."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wmtui.engine.capacity.estimates import FEW_TRIALS, Caution, Estimates, caution_words
from wmtui.engine.capacity.plateau import FEWEST_SET_SIZES
from wmtui.engine.models.slots_plateau import plateau_sd
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import TWO_PI, von_mises_density
from wmtui.engine.trials import CircularTrials, Subject
from wmtui.tui.document.histograms import ANGLES, Curve, error_panels
from wmtui.tui.document.report import Column, Section, Table
from wmtui.tui.document.wording import count, listing
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points, Rule

FLAG_MEANINGS = {
    Caution.RIVAL_MAXIMUM: "another peak of the likelihood is nearly as high",
    Caution.KAPPA_AT_BOUND: "κ is at a limit of its range",
    Caution.FEW_TRIALS: f"under {FEW_TRIALS} trials",
    Caution.GUESSING: "no better than pure guessing, so left out of both estimates",
    Caution.FLAT_PEAK: "the peak is hard to tell from guesses",
    Caution.IMPRECISE: "Pm or SD is very uncertain",
    Caution.K_SD_AT_SMALLEST: "SD does not rise, so K_SD is the smallest set size and may be less",
    Caution.K_SD_AT_LARGEST: "SD does not level off, so K_SD is the largest set size and may be "
    "more",
    Caution.NO_K_SD: f"under {FEWEST_SET_SIZES} usable set sizes",
}

_COLUMNS = {
    "set_size": Column("N"),
    "n": Column("trials"),
    "p_target": Column("Pm", ".3f"),
    "items": Column("N·Pm", ".2f"),
    "sd_full_circle": Column("SD (°)", ".1f"),
    "kappa": Column("κ", ".2f"),
    "log_likelihood": Column("log L", ".1f"),
    "flags": Column("flags"),
}


@dataclass(frozen=True)
class _Row:
    """A subject's part of the estimates."""

    estimates: Estimates
    row: int

    @property
    def cells(self) -> slice:
        return slice(*self.estimates.first_cells[self.row : self.row + 2])

    @property
    def set_sizes(self) -> Ints:
        design = self.estimates.design
        return np.asarray(design.set_sizes[self.row, design.trials[self.row] > 0])

    @property
    def flags(self) -> Ints:
        return self.estimates.fits.cautions[self.cells]

    def usable(self, grid: Floats) -> Floats:
        return np.asarray(grid[self.row, : len(self.set_sizes)])


def subject_section(estimates: Estimates, trials: CircularTrials, subject: Subject) -> Section:
    own = _Row(estimates, estimates.design.rows[subject])
    fits, first = estimates.fits, own.cells.start
    cell_at = {int(set_size): first + index for index, set_size in enumerate(own.set_sizes)}

    def fitted(set_size: int) -> list[Curve]:
        # In NumPy, so that the first screen waits for no more kernels.
        kappa, p = fits.kappa[cell_at[set_size]], fits.p_target[cell_at[set_size]]
        return [Curve("fit", p * von_mises_density(ANGLES, kappa) + (1 - p) / TWO_PI)]

    has_trend = len(own.set_sizes) > 1 and not np.isnan(estimates.k_pm[own.row])
    doubled = trials.periods[subject.study] != 360
    return Section(
        f"Subject {subject.subject} of {subject.study}",
        [" ".join([*_estimate_sentences(own), *_flag_sentences(own)])],
        panels=error_panels(trials, subject, fitted),
        figures=[_items_chart(own), _sd_chart(own)] if has_trend else [],
        tables=[_cell_table(own, doubled)],
    )


def _estimate_sentences(own: _Row) -> Iterator[str]:
    k_pm, plateau = own.estimates.k_pm[own.row], own.estimates.capacities.plateau
    k_sd, usable = plateau.k[own.row], int((own.flags & Caution.GUESSING == 0).sum())
    if not usable:
        yield "No capacity estimate: these responses cannot be told from pure guessing."
    elif np.isnan(k_sd):
        yield f"K_Pm = {k_pm:.2f} from the guess rate."
        yield f"K_SD needs {FEWEST_SET_SIZES} usable set sizes, and this subject has {usable}."
    else:
        yield f"K_Pm = {k_pm:.2f} from the guess rate, K_SD = {k_sd:.2f} from the SD plateau,"
        yield f"SD1 = {plateau.scale[own.row]:.1f}°."
    if plateau.at_smallest[own.row]:
        yield "⚑ SD does not rise, so K_SD may be less."
    elif plateau.at_largest[own.row]:
        yield "⚑ SD does not level off, so K_SD may be more."


def _flag_sentences(own: _Row) -> Iterator[str]:
    """Flags on the same set sizes share a sentence."""
    meanings: dict[str, list[str]] = {}
    for flag in Caution:
        if len(set_sizes := own.set_sizes[own.flags & flag > 0]):
            meanings.setdefault(listing(set_sizes), []).append(FLAG_MEANINGS[flag])
    return (f"⚑ N = {sizes}: {'; '.join(texts)}." for sizes, texts in meanings.items())


def _items_chart(own: _Row) -> Chart:
    estimates, largest = own.estimates, own.set_sizes[-1]
    k = estimates.k_pm[own.row]
    layers = [
        Line([0, k, largest], [0, k, k], label=f"K_Pm = {k:.2f}", ink=1),
        Rule(x=k, ink="muted"),
        *_cell_points(own, own.set_sizes * own.usable(estimates.capacities.p_target)),
    ]
    y = Axis("N·Pm", (0, math.ceil(np.nanmax(estimates.k_pm) + 0.25)))
    return Chart("Items in memory", set_size_axis(estimates), y, layers)


def _sd_chart(own: _Row) -> Chart:
    capacities, sizes = own.estimates.capacities, own.set_sizes
    k, sd = capacities.k_sd[own.row], own.usable(capacities.sd)
    layers: list[Layer] = []
    if not np.isnan(k):
        x = np.union1d(np.linspace(sizes[0], sizes[-1], 40), [k])
        curve = plateau_sd(x, k, capacities.plateau.scale[own.row])
        layers += [Line(x, curve, label=f"K_SD = {k:.2f}", ink=1), Rule(x=k, ink="muted")]
    # A rare very broad cell widens its own subject's axis, rather than flatten everyone's.
    top = max(np.nanquantile(capacities.sd, 0.995, method="higher"), np.nanmax(sd))
    y = Axis("SD (°, full circle)", (0, 10 * math.ceil(top / 10)))
    layers += _cell_points(own, sd)
    return Chart("Variability", set_size_axis(own.estimates), y, layers)


def _cell_points(own: _Row, values: Floats) -> list[Layer]:
    flagged = (own.flags > 0) & ~np.isnan(values)
    points: list[Layer] = [Points(own.set_sizes[~flagged], values[~flagged], label="cell fits")]
    if flagged.any():
        points.append(Points(own.set_sizes[flagged], values[flagged], "⚑", label="flagged"))
    return points


def set_size_axis(estimates: Estimates) -> Axis:
    sizes = np.unique(estimates.design.set_sizes).tolist()
    return Axis("set size N", (0, 1.05 * sizes[-1]), sizes)


def _cell_table(own: _Row, doubled: bool) -> Table:
    fits, capacities = own.estimates.fits, own.estimates.capacities
    p_target = own.usable(capacities.p_target)
    frame = pd.DataFrame(
        {
            "set_size": own.set_sizes,
            "n": own.estimates.design.trials[own.row, : len(p_target)],
            "p_target": p_target,
            "items": own.set_sizes * p_target,
            "sd_full_circle": own.usable(capacities.sd),
            "kappa": np.where(np.isnan(p_target), np.nan, fits.kappa[own.cells]),
            "log_likelihood": fits.log_likelihood[own.cells],
            "flags": caution_words(own.flags),
        }
    )
    title = f"Mixture fits to {count(int(frame['n'].sum()), 'trial')}"
    unit = "; SD is on the full circle, twice that of the orientations" if doubled else ""
    columns = {name: c for name, c in _COLUMNS.items() if name != "flags" or own.flags.any()}
    return Table("subject_fits", title + unit, frame, columns)
