"""The factorial family's grid, and its answers by factor."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wmtui.engine.inference.comparison import Comparison
from wmtui.engine.inference.family import Answer, answers, factors
from wmtui.engine.inference.random_effects import DECISIVE
from wmtui.engine.models.factorial.members import GRID, NUMBERS, PRECISIONS, Member
from wmtui.tui.analyses.modelling.wording import CRITERIA, additions_to, split_by
from wmtui.tui.document.report import Column, Section, Table
from wmtui.tui.document.wording import listing
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points

SHARES = {
    "frequency": Column("freq.", ".2f"),
    "protected_exceedance": Column("PXP", ".3f"),
}
_LEVELS = {**PRECISIONS, **NUMBERS, "none": "no swaps", "nt": "swaps"}
_NUMBER_NAMES = dict(zip(NUMBERS, ("all", "fixed", "Poisson", "uniform"), strict=True))
_ANSWERS = {True: "needed", False: "not needed", None: "undecided"}
_KEY = (
    f"A feature is needed if the protected exceedance probability of the members that have it, "
    f"PXP, is at least {DECISIVE}, and not needed if it is at most {1 - DECISIVE:.2f}. Not needed "
    "means that these trials do as well without it, and a limit near the largest set size or a "
    "few swaps can go unseen. The answers hold within this family only."
)


def family_section(comparison: Comparison) -> Section:
    grid, name = _grid(comparison), CRITERIA[comparison.criterion]
    done, planned = len(comparison.entrants), comparison.planned
    columns = {"row": Column("precision")} | {n: Column(h, ".1f") for n, h in _NUMBER_NAMES.items()}
    title = f"Mean Δ{name} from the best member, by the number of items stored"
    tables = [Table("grid", title, grid, columns)]
    summary = f"{done} of {planned} models so far."
    if done == planned:
        summary = " ".join(family_verdict(comparison))
        frame = factors(comparison.log_evidence)
        frame["meaning"] = frame["level"].map(_LEVELS)
        columns = {"factor": Column("factor"), "meaning": Column("level"), **SHARES}
        tables.append(Table("factors", "Each factor's levels in the population", frame, columns))
        found = answers(comparison.log_evidence)
        frame = pd.DataFrame(found).assign(answer=[_ANSWERS[each.is_needed] for each in found])
        tables.append(Table("answers", "What the data need", frame))
    charts = [_chart(own, name, grid) for _, own in grid.groupby("swaps")]
    return Section("The factorial family", [summary], charts, tables, [_KEY])


def _grid(comparison: Comparison) -> pd.DataFrame:
    """A row for each precision, without and then with swaps. Unfinished members are NaN."""
    gaps = comparison.ranking.set_index("model")["difference"]
    has_swaps = any(Member.named(name).swaps for name in comparison.names)
    rows = [
        {"precision": precision, "swaps": swaps}
        | {"row": PRECISIONS[precision] + (" + swaps" if swaps else "")}
        | {n: gaps.get(Member(precision, n, swaps).distinct.name, np.nan) for n in NUMBERS}
        for swaps in dict.fromkeys([False, has_swaps])
        for precision in PRECISIONS
    ]
    return pd.DataFrame(rows)


def _chart(rows: pd.DataFrame, criterion: str, grid: pd.DataFrame) -> Chart:
    """On a scale of ln(1 + Δ), since the worst members trail by hundreds."""
    x, layers = np.arange(len(NUMBERS)), list[Layer]()
    for ink, (_, row) in enumerate(rows.iterrows()):
        y = np.log1p(row[list(NUMBERS)].to_numpy(np.float64))
        layers += [Line(x, y, ink=ink), Points(x, y, ink=ink, label=row["precision"])]
    worst = max(np.nanmax(grid[list(NUMBERS)]), 10)
    ticks = [tick for tick in (0, 3, 10, 30, 100, 300, 1000, 10_000) if tick <= worst]
    return Chart(
        "With swaps" if rows["swaps"].any() else "Without swaps",
        Axis("items stored", (-0.4, 3.4), x.tolist(), list(_NUMBER_NAMES.values())),
        Axis(
            f"Δ{criterion}",
            (0, np.log1p(1.1 * worst)),
            np.log1p(ticks).tolist(),
            list(map(str, ticks)),
        ),
        layers,
    )


def family_verdict(comparison: Comparison) -> Iterator[str]:
    best, subjects = comparison.ranked[0].name, len(comparison.entrants[0].scores)
    if subjects > 1:
        found = answers(comparison.log_evidence)
        for is_needed, opening in (
            (True, "The data needed"),
            (
                False,
                "They did not need" if any(a.is_needed for a in found) else "No need showed for",
            ),
            (None, "Undecided:"),
        ):
            if own := [_with_p(each) for each in found if each.is_needed is is_needed]:
                yield f"{opening} {listing(own)}."
    whose = "overall" if subjects > 1 else "for this one subject"
    yield f"By {CRITERIA[comparison.criterion]}, {best} fitted best {whose}."


def _with_p(answer: Answer) -> str:
    p = answer.protected_exceedance
    value = "> 0.999" if p > 0.999 else "< 0.001" if p < 0.001 else f"= {p:.3f}"
    return f"{answer.feature} (PXP {value})"


def family_methods(comparison: Comparison) -> str:
    fits, names = comparison.entrants[0].fits, comparison.names
    swaps = any(member.swaps and member.name in names for member in GRID)
    return (
        f"The {len(names)} distinct models of the factorial family ({fits.model.source}) were "
        f"fitted{additions_to(fits)} to each {split_by(fits)}. They cross "
        f"{listing(PRECISIONS.values())} with {listing(NUMBERS.values())}"
        f"{', each with and without non-target responses (swaps)' if swaps else ''}, and all have "
        "von Mises response noise. A level of a factor had the mean evidence of its members, and "
        "PXP is the protected exceedance probability of the members with a feature against the "
        "rest."
    )
