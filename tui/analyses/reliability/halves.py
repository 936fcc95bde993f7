"""The report and page of the split-half reliability of parameters and measures."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wmtui.engine.inference.consistency import FEWEST_SUBJECTS, TOO_LOW, Consistency
from wmtui.engine.inference.split_half import SplitHalf, SplitHalves
from wmtui.tui.analyses.modelling.factor_plot import factor_charts
from wmtui.tui.analyses.modelling.phrases import factor_column, model_phrase, named, opening
from wmtui.tui.analyses.modelling.wording import flat_peak_rule, titled
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import column_listing, column_name, count, interval, listing, number
from wmtui.tui.plots.figures import Axis, Chart, Points

TITLE = "Split-half reliability"
_ALL = "all"
_NUMBERS = ("reliability", "low", "high", "half_r")


def halves_report(result: SplitHalves, cautions: Sequence[str]) -> Report:
    section, choices = halves_section(result), [each.estimator.choice for each in result.estimates]
    return Report(
        TITLE,
        [section],
        notes=[*_warnings(result), *cautions],
        citations=[choice.model.citation for choice in choices if choice],
        methods=" ".join(_methods(result)),
        results=" ".join([_finding(result), *_warnings(result)]),
    )


def _known(result: SplitHalves) -> list[SplitHalf]:
    return [each for each in result.estimates if not np.isnan(each.overall.reliability)]


def _finding(result: SplitHalves) -> str:
    if not (known := _known(result)):
        return (
            f"Reliability is a correlation across subjects. It needs {FEWEST_SUBJECTS} whose "
            "estimates differ, with enough trials for one in each half."
        )
    values, trials = listing(map(_value, known)), count(round(known[0].trials), "trial")
    return f"With a median of {trials} a subject, split-half reliability [95% CI] was {values}."


def halves_section(result: SplitHalves) -> Section:
    if not (known := _known(result)):
        return Section(TITLE, [_finding(result)], tables=[_table(result)])
    values = (f"{each.quantity.label} {number(each.overall.reliability)}" for each in known)
    lead = f"{TITLE}: {', '.join(values)}."
    return Section(
        TITLE,
        [lead, *([f"Too noisy to correlate: {noisy}."] if (noisy := _noisy(result)) else [])],
        _cell_charts(known),
        [_table(result)],
        panels=[_scatter(each) for each in known],
    )


def _value(each: SplitHalf) -> str:
    found = each.overall
    ends = interval(found.low, found.high)
    return f"{number(found.reliability)} {ends} for {named(each.quantity)}"


def _noisy(result: SplitHalves) -> str:
    low = (each for each in result.estimates if each.overall.reliability < TOO_LOW)
    return listing(named(each.quantity) for each in low)


def _warnings(result: SplitHalves) -> Iterator[str]:
    if noisy := _noisy(result):
        yield (
            f"Most of the variance between subjects in {noisy} was noise, which weakens any "
            "correlation by the square root of the reliability."
        )
    for each in result.estimates:
        subjects, name = each.example.shape[1], opening(named(each.quantity))
        if np.isnan(each.overall.reliability):
            yield f"{name} had too few estimates, or ones too alike, to give a reliability."
        elif each.overall.n < subjects:
            yield (
                f"{name} had an estimate in both halves for {each.overall.n} of "
                f"{count(subjects, 'subject')} in the average split, and its reliability is theirs."
            )


def _methods(result: SplitHalves) -> Iterator[str]:
    if not result.estimates:
        return
    for estimator in dict.fromkeys(each.estimator for each in result.estimates):
        own = [each for each in result.estimates if each.estimator == estimator]
        source = f"fitted {model_phrase(estimator.choice)} to" if estimator.choice else "scored"
        cells = column_listing(own[0].cells.columns)
        apart = f", separately by {cells}, and averaged over those" if cells else ""
        yield (
            f"For {listing(named(each.quantity) for each in own)}, we {source} two random halves "
            f"of each subject's trials{apart}."
        )
        if estimator.choice:
            yield from flat_peak_rule(estimator.choice.model)
    yield (
        "The halves' scores were centred within each study and cell, and correlated across "
        f"subjects. The mean correlation of {result.splits} splits was kept at 0 or above and "
        "corrected by the Spearman–Brown formula. Its 95% interval is from a jackknife over "
        "subjects on Fisher's z."
    )


def _rows(each: SplitHalf) -> pd.DataFrame:
    """The subjects' means first, and then each cell."""
    frame = pd.DataFrame([each.overall, *each.in_cells], columns=Consistency._fields)
    labels = {name: [_ALL, *map(str, own)] for name, own in _cells(each).items()}
    return frame.assign(estimate=each.name, model=each.estimator.name, **labels)


def _cells(each: SplitHalf) -> dict[str, "pd.Series[Any]"]:
    taken = ("estimate", *Consistency._fields)
    return {factor_column(name, taken): each.cells[name] for name in each.cells.columns}


def _table(result: SplitHalves) -> Table:
    empty = pd.DataFrame(columns=["estimate", "model", *Consistency._fields])
    frame = pd.concat([_rows(each) for each in result.estimates] or [empty], ignore_index=True)
    cells = [name for name in frame.columns if name not in empty]
    frame = frame[["estimate", *cells, *_NUMBERS, "n", "model"]].fillna(dict.fromkeys(cells, _ALL))
    columns = {"estimate": Column("estimate")} | {name: Column(column_name(name)) for name in cells}
    columns |= {name: Column(name.replace("half_r", "r of halves"), ".2f") for name in _NUMBERS}
    title = f"Reliability, with 95% intervals, from {result.splits} splits"
    return Table("split_half", title, frame, columns | {"n": Column("n")})


def overall_table(result: SplitHalves) -> Table:
    """For scripts: a row for each estimate."""
    rows = [(each.name, *each.overall, each.overall.reliability) for each in result.estimates]
    frame = pd.DataFrame(rows, columns=["estimate", *Consistency._fields, "split_half"])
    return Table("reliability", TITLE, frame[["estimate", *_NUMBERS, "n", "split_half"]])


def _cell_charts(estimates: Sequence[SplitHalf]) -> list[Chart]:
    """Estimates are colours, along the first thing that splits the trials."""
    split = [each for each in estimates if each.in_cells]
    if not split:
        return []
    factors = min((list(_cells(each)) for each in split), key=len)
    rows = [
        _rows(each)[1:].assign(estimate=each.quantity.label)
        for each in split
        if list(_cells(each)) == factors
    ]
    means, y = (
        pd.concat(rows).rename(columns={"reliability": "centre"}),
        Axis("reliability", (0, 1)),
    )
    return factor_charts(means, [factors[0], "estimate", *factors[1:]], "Reliability", y)


def _scatter(each: SplitHalf) -> Chart:
    first, second = each.example
    points = Points(
        first,
        second,
        fine=len(first) > 200,
        scattered=True,
        label="subjects, in one split",
    )
    return Chart(opening(titled(each.quantity)), Axis("one half"), Axis("the other half"), [points])
