"""The mixture fits of each study, averaged over its subjects."""

import pandas as pd

from wmtui.engine.capacity.estimates import Estimates
from wmtui.tui.analyses.capacity.subject import set_size_axis
from wmtui.tui.document.report import Column, Section, Table
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points

_MOST_STUDIES_DRAWN = 8
_COLUMNS = {
    "set_size": Column("N", "d"),
    "n": Column("subjects", ",d"),
    "p_target": Column("Pm", ".3f"),
    "p_target_se": Column("SE", ".3f"),
    "items": Column("N·Pm", ".2f"),
    "sd_full_circle": Column("SD (°)", ".1f"),
    "sd_full_circle_se": Column("SE", ".1f"),
}


def fits_section(estimates: Estimates) -> Section:
    means, several = estimates.mean_fits, len(estimates.design.studies) > 1
    columns = {"study": Column("study"), **_COLUMNS} if several else _COLUMNS
    title = "Means over subjects" + (
        ", without cells of pure guessing" if estimates.guessing_cells else ""
    )
    charts = []
    if means["set_size"].nunique() > 1 and means["study"].nunique() <= _MOST_STUDIES_DRAWN:
        x = set_size_axis(estimates)
        charts = [
            _chart(means, "Items in memory", "items", x, "mean N·Pm"),
            _chart(means, "Variability", "sd_full_circle", x, "mean SD (°, full circle)"),
        ]
    return Section("Mixture fits", (), charts, [Table("mean_fits", title, means, columns)])


def _chart(means: pd.DataFrame, title: str, column: str, x: Axis, label: str) -> Chart:
    layers: list[Layer] = []
    for ink, (study, rows) in enumerate(means.groupby("study", sort=False)):
        at = rows["set_size"], rows[column]
        layers += [Line(*at, label=str(study), ink=ink), Points(*at, ink=ink)]
    return Chart(title, x, Axis(label, (0, 1.05 * means[column].max())), layers)
