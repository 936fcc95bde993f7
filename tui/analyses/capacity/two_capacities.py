"""The fits of one capacity and of two: their surfaces, intervals and calibration."""

import numpy as np
from contourpy import contour_generator

from wmtui.engine.capacity.agreement import Scope
from wmtui.engine.capacity.analysis import CapacityResult
from wmtui.engine.capacity.likelihood.verdict import TwoCapacities
from wmtui.engine.fitting.intervals import DROP
from wmtui.engine.trials import Subject
from wmtui.tui.analyses.capacity.scatter import capacity_axis, neighbours, scope_name
from wmtui.tui.analyses.capacity.simulated import simulated_chart
from wmtui.tui.document.report import Column, Section, Table, subject_columns
from wmtui.tui.document.wording import interval
from wmtui.tui.plots.figures import Axis, Chart, Ink, Layer, Line, Points, Segments

_CONTOURS: list[tuple[float, str, Ink]] = [(15, "", "muted"), (6, "", "muted"), (DROP, "95%", 0)]
"""Each has its drop in log-likelihood, its label and its ink."""
_NAMES = {"k_guess": "K_guess", "k_plateau": "K_plateau"}
KEY = (
    "K_guess is the capacity that explains the guesses, and K_plateau the one that explains where "
    "SD levels off. Under slots they are equal. Intervals are 95% profile-likelihood intervals, "
    "and end at the largest set size. G is twice the log-likelihood that two capacities gain over "
    "one."
)


def surface_section(result: CapacityResult, subject: Subject) -> Section:
    found = result.two_capacities
    if found is None or subject not in found.design.rows:
        has_estimates = result.estimates.complete[result.estimates.design.rows[subject]]
        reason = "The test needs three set sizes at which responses are better than guesses."
        return Section("Two capacities", ["Fitting two capacities…" if has_estimates else reason])
    row = found.subjects.iloc[found.design.rows[subject]]
    estimates = ", ".join(
        f"{label} = {row[name]:.2f} {interval(row[f'{name}_low'], row[f'{name}_high'])}"
        for name, label in _NAMES.items()
    )
    return Section(
        "Two capacities",
        [f"{estimates}. With one capacity, K = {row['k']:.2f}. G = {row['g']:.1f}."],
        [_surface_chart(found, subject), _intervals_chart(found, subject)],
        [two_capacities_table(result, found)],
        [KEY],
    )


def two_capacities_table(result: CapacityResult, found: TwoCapacities) -> Table:
    columns = subject_columns(result.estimates.design.studies) | {
        "g": Column("G", ".1f"),
        "k": Column("K", ".2f"),
    }
    for name, label in _NAMES.items():
        columns[name] = Column(label, ".2f")
        columns |= {f"{name}_{end}": Column(end, ".2f") for end in ("low", "high")}
    columns |= {"lapse": Column("λ", ".3f"), "motor_share": Column("m", ".2f")}
    return Table("two_capacities", "One capacity K, and two", found.subjects, columns)


def _surface_chart(found: TwoCapacities, subject: Subject) -> Chart:
    row = found.design.rows[subject]
    (capacities, drops), own = found.surfaces[row], found.subjects.iloc[row]
    # The root of a drop is nearly straight between the nodes.
    contours = contour_generator(
        capacities, capacities, np.sqrt(drops), line_type="ChunkCombinedNan"
    )
    ends = capacities[[0, -1]]
    layers: list[Layer] = []
    for drop, label, ink in _CONTOURS:
        (points,) = contours.lines(drop**0.5)[0]
        if isinstance(points, np.ndarray):
            layers.append(Line(points[:, 0], points[:, 1], label=label, ink=ink))
    layers.append(Line(ends, ends, True, label="equal", ink="plain"))
    layers.append(Points([own["k_plateau"]], [own["k_guess"]], label="best", ink="highlight"))
    limits = (0.8, float(found.design.set_sizes.max()) + 0.2)
    title = f"Log-likelihood, subject {subject.subject}"
    return Chart(title, Axis("K_plateau", limits), Axis("K_guess", limits), layers)


def _intervals_chart(found: TwoCapacities, subject: Subject) -> Chart:
    rows, axis = neighbours(found.design, subject)
    frame, subjects = found.subjects[rows], found.design.subjects[rows]
    layers: list[Layer] = []
    for ink, (name, label) in enumerate(_NAMES.items()):
        x = np.arange(rows.start, rows.stop) + 0.4 * (ink - 0.5)
        layers.append(Segments(x, frame[f"{name}_low"], x, frame[f"{name}_high"], ink=ink))
        layers.append(Points(x, frame[name], subjects=subjects, label=label, ink=ink))
    layers.append(Points([found.design.rows[subject]], [0.3], "↑", ink="highlight"))
    title = f"95% intervals: {subject.study}"
    return Chart(title, axis, capacity_axis(found.design, "items"), layers)


def g_chart(result: CapacityResult, scope: Scope) -> list[Chart]:
    test = result.test(scope)
    if test is None or not len(test.simulated):
        return []
    # An observed G far beyond the simulated ones is marked at the edge.
    largest = max(float(test.simulated.max()), 1.0)
    edges = np.linspace(0, 1.05 * np.clip(test.g, largest, 3 * largest), 41)
    counts, axis = np.histogram(test.simulated, edges)[0], Axis("G", (0, edges[-1]))
    title, label = f"G under slots: {scope_name(scope)}", f"observed {test.g:.1f}"
    return [simulated_chart(title, axis, edges, counts, test.g, label, 1.0)]
