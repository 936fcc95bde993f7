"""The figures that follow a parameter as it is moved by hand."""

from collections.abc import Sequence

import numpy as np

from wmtui.engine.fitting.distributions import Cell
from wmtui.engine.fitting.nudging import Nudged
from wmtui.engine.fitting.table import Fits
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import CircularTrials, Subject
from wmtui.tui.analyses.fit.report import cell_chart
from wmtui.tui.analyses.modelling import wording
from wmtui.tui.analyses.modelling.distributions import curve
from wmtui.tui.document.wording import number
from wmtui.tui.plots.figures import Axis, Chart, Line, Points, Rule

_DEEPEST_SHOWN = -25.0


def nudged_histograms(
    trials: CircularTrials, fits: Fits, subject: Subject, nudged: Nudged, cells: Sequence[Cell]
) -> list[Chart]:
    def chart(cell: Cell) -> Chart:
        fitted, moved = (
            nudged.problem.model.mean_density(values, cell.design)
            for values in (nudged.fitted, nudged.values)
        )
        curves = [curve("yours", moved), curve("fitted", fitted, "plain", dashed=True)]
        return cell_chart(trials, fits, subject, cell, curves)

    return list(map(chart, cells))


def likelihood_chart(nudged: Nudged, index: int, period: int) -> Chart:
    model = nudged.problem.model
    parameter = model.parameters[index]

    def shown(values: Floats) -> Floats:
        return np.atleast_1d(model.estimates(values, period)[parameter.name])

    rows, changes = nudged.slice_along(index)
    lowest = min(max(changes.min(), _DEEPEST_SHOWN), 1.1 * nudged.change, -1)
    return Chart(
        "Log-likelihood less the fit's",
        Axis(wording.titled(parameter)),
        Axis("Δ log L", (lowest, max(-0.05 * lowest, changes.max()))),
        [
            Rule(x=float(shown(nudged.fitted)[0]), ink="muted", label="fitted"),
            Line(shown(rows), changes),
            Points(shown(nudged.values), [nudged.change], ink=1, label="yours"),
        ],
    )


def likelihood_line(nudged: Nudged, period: int) -> str:
    model = nudged.problem.model
    estimates = model.estimates(nudged.values, period)
    implied = [
        f"{item.short_name or item.label} {wording.amount(item, float(estimates[item.name]))}"
        for item in model.derived
    ]
    change = "at the fit" if nudged.is_fitted else f"{number(nudged.change, '+.2f')} from the fit"
    return " · ".join([f"log L {number(nudged.log_likelihood, ',.2f')}, {change}", *implied])
