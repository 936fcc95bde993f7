"""K_Pm against K_SD, as in the paper's figure 2."""

import numpy as np

from wmtui.engine.capacity.agreement import Agreement, Scope, scopes
from wmtui.engine.capacity.cells import CellCounts
from wmtui.engine.capacity.equality import regression_band
from wmtui.engine.trials import Subject
from wmtui.tui.document.wording import number
from wmtui.tui.plots.figures import Axis, Band, Chart, Layer, Line, Points

POOLED = "pooled"
_CROWD = 300
_MOST_NEIGHBOURS = 30


def scope_name(scope: Scope) -> str:
    return POOLED if scope is None else scope


def capacity_axis(design: CellCounts, label: str) -> Axis:
    return Axis(label, (0, 1.04 * design.set_sizes.max()))


def neighbours(design: CellCounts, subject: Subject) -> tuple[slice, Axis]:
    """The rows of the subject's study, or in a large one those around theirs, and their axis."""
    study, row = design.studies[subject.study], design.rows[subject]
    start = row - (row - study.start) % _MOST_NEIGHBOURS
    rows = range(start, min(start + _MOST_NEIGHBOURS, study.stop))
    names = [design.subjects[each].subject for each in rows]
    return slice(rows.start, rows.stop), Axis(
        "subject", (start - 0.5, rows.stop - 0.5), rows, names
    )


def scatter(
    design: CellCounts,
    agreement: Agreement,
    scope: Scope,
    current: Subject | None = None,
    *,
    small: bool = False,
) -> Chart:
    """A `small` one is a panel among others, and has no key."""
    rows, test = scopes(design)[scope], agreement.tests[scope]
    k_pm, k_sd = agreement.capacities.k_pm, agreement.capacities.k_sd
    x, top = k_sd[rows], design.set_sizes.max()

    def label(text: str) -> str:
        return "" if small else text

    layers: list[Layer] = [Line([0, top], [0, top], True, label=label("equal"), ink="plain")]
    if not np.isnan(test.slope):
        at = np.linspace(np.nanmin(x), np.nanmax(x), 30)
        line, error = regression_band(test, x[~np.isnan(x)], at)
        layers.insert(0, Band(at, line - error, line + error, ink=1))
        layers.append(Line(at, line, label=label("fit ±1 SE"), ink=1))
    subjects = design.subjects[rows]
    layers.append(Points(x, k_pm[rows], fine=len(x) > _CROWD, scattered=True, subjects=subjects))
    if current and scope in (None, current.study) and not np.isnan(k_sd[design.rows[current]]):
        row, name = design.rows[current], label("current")
        layers.append(
            Points([k_sd[row]], [k_pm[row]], subjects=[current], label=name, ink="highlight")
        )
    title = scope_name(scope)
    if not (small or np.isnan(test.r)):
        title += f", r = {number(test.r)}"
    axes = capacity_axis(design, "K_SD"), capacity_axis(design, "K_Pm")
    return Chart(title, *axes, layers, square=True)
