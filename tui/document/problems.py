"""Problems with the data, as sentences and as a table."""

from collections.abc import Sequence

import pandas as pd

from wmtui.datasets.dataset import Dataset
from wmtui.engine.summaries import THIN_CELL, Finding, Kind
from wmtui.engine.trials import Subject
from wmtui.tui.document.kinds import presenter_of
from wmtui.tui.document.report import Column, Table, subject_columns
from wmtui.tui.document.wording import count, listing, p_value

NAMES: dict[Kind, str] = {
    "duplicate": "duplicate",
    "repeat": "repeated trials",
    "chance": "at chance",
    "bias": "large bias",
    "grid": "coarse grid",
    "missing": "missing cell",
    "thin": "thin cell",
    "unanswered": "missing responses",
}
_MEANINGS: dict[Kind, str] = {
    "duplicate": "Duplicates of another subject, probably from a copied file",
    "repeat": "Trials that occur twice, as when a file is added again",
    "chance": "At chance, with responses unrelated to the targets",
    "bias": "A large bias, as when targets and responses have different zeros",
    "grid": "A coarse response grid, which limits how precise a fit can be",
    "missing": "Missing cells, at set sizes that others in the study have",
    "thin": f"Thin cells, of under {THIN_CELL} trials",
    "unanswered": "Missing responses",
}


def subject_name(subject: Subject, dataset: Dataset) -> str:
    """As `--exclude` takes it."""
    return ":".join(subject) if len(dataset.trials.studies) > 1 else subject.subject


def general_problems(dataset: Dataset) -> list[tuple[str, str]]:
    """Those of no one subject, each with its kind."""
    dropped = (f"{count(n, 'row')} dropped: {reason}." for reason, n in dataset.dropped.items())
    problems = [("dropped rows", text) for text in dropped]
    problems += [("file", text) for text in dataset.problems]
    if scale := presenter_of(dataset).scale_problem():
        problems.append(("scale", f"{scale} The models need the scale."))
    return problems


def problem_notes(dataset: Dataset) -> list[str]:
    """What `check` finds, beyond the dropped rows and faults of files in the data's own notes."""
    scale = [text for kind, text in general_problems(dataset) if kind == "scale"]
    return [*scale, *subject_problems(dataset.findings, dataset)]


def subject_problems(findings: Sequence[Finding], dataset: Dataset) -> list[str]:
    """One sentence for each kind."""
    sentences = []
    for kind, meaning in _MEANINGS.items():
        if found := [each for each in findings if each.kind == kind]:
            names = listing(subject_name(each.subject, dataset) for each in found)
            total = f" ({sum(each.detail for each in found):,})" if kind == "unanswered" else ""
            sentences.append(f"{meaning}{total}: subject{'s' if len(found) > 1 else ''} {names}.")
    return sentences


def detail(finding: Finding, dataset: Dataset) -> str:
    value = finding.detail
    match finding.kind:
        case "thin":
            where = f" at N = {listing(value, 6)}" if presenter_of(dataset).cell_keys else ""
            return f"under {THIN_CELL} trials{where}"
        case "missing":
            return f"no trials at N = {listing(value, 6)}"
        case "chance":
            return f"no better than guessing, {p_value(value)}"
        case "grid":
            return f"errors in steps of {value:.3g}°"
        case "bias":
            return f"mean error {value:+.0f}°"
        case "duplicate":
            return f"same trials as {subject_name(value, dataset)}"
        case "repeat":
            return f"the first trials recur at trial {value:,}"
        case "unanswered":
            return f"{count(value, 'trial')} unanswered"


def problem_table(
    findings: Sequence[Finding], dataset: Dataset, general: Sequence[tuple[str, str]] = ()
) -> Table:
    order = {kind: rank for rank, kind in enumerate(NAMES)}
    rows: list[tuple[str | None, ...]] = [(None, None, *problem) for problem in general]
    rows += [
        (*each.subject, NAMES[each.kind], detail(each, dataset))
        for each in sorted(findings, key=lambda each: order[each.kind])
    ]
    frame = pd.DataFrame(rows, columns=["study", "subject", "problem", "detail"])
    columns = {
        **subject_columns(dataset.trials.studies),
        "problem": Column("problem"),
        "detail": Column("detail"),
    }
    return Table("problems", "Problems by subject", frame, columns)
