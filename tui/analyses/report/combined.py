"""Several analyses' reports as one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from wmtui.tui.document.report import Report, Section, Table

_BETWEEN_SENTENCES = re.compile(r"(?<=\.) (?=[A-Z])")


def combined(title: str, parts: Sequence[tuple[str, Report]]) -> Report:
    """`parts` are reports, each with its analysis's name. What several of them say is said once.

    A table's name stays with the first analysis that has it, and others prefix theirs. Where one
    analysis ran twice, CSV and JSON have the rows of both runs in one table.
    """
    owners: dict[str, str] = {}
    frames: dict[str, list[pd.DataFrame]] = {}
    said: set[str] = set()
    sections = []
    for analysis, report in parts:
        names = {
            name: name if owners.setdefault(name, analysis) == analysis else f"{analysis}_{name}"
            for name in report.tables
        }
        repeated = set()
        for name, table in report.tables.items():
            runs = frames.setdefault(names[name], [])
            if any(table.frame.equals(frame) for frame in runs):
                repeated.add(name)
            else:
                runs.append(table.frame)
        for section in report.sections:
            tables = [
                replace(t, name=names[t.name]) for t in section.tables if t.name not in repeated
            ]
            sections.append(replace(section, tables=tables, details=_unsaid(section.details, said)))
    joined = [
        Table(name, name, pd.concat(runs, ignore_index=True))
        for name, runs in frames.items()
        if len(runs) > 1
    ]
    reports = [report for _, report in parts]
    methods = _by_analysis((analysis, report.methods) for analysis, report in parts)
    return Report(
        title,
        [*sorted(sections, key=lambda section: section.appendix), Section("", tables=joined)],
        notes=_unsaid((note for report in reports for note in report.notes), set()),
        citations=_unsaid((source for report in reports for source in report.citations), set()),
        methods="\n\n".join(filter(None, _without_repeats(methods))),
        results="\n\n".join(_by_analysis((name, report.results) for name, report in parts)),
        answer=_unsaid((text for report in reports for text in report.answer), set()),
        leads_with_results=True,
    )


def _unsaid(texts: Iterable[str], said: set[str]) -> list[str]:
    """Those not yet in `said`, which they join."""
    new = [text for text in dict.fromkeys(texts) if text and text not in said]
    said.update(new)
    return new


def _by_analysis(texts: Iterable[tuple[str, str]]) -> list[str]:
    """The runs of one analysis share a paragraph."""
    runs: dict[str, list[str]] = {}
    for analysis, text in texts:
        runs.setdefault(analysis, []).append(text)
    return [" ".join(_unsaid(own, set())) for own in runs.values() if any(own)]


def _without_repeats(paragraphs: Iterable[str]) -> Iterator[str]:
    said: set[str] = set()
    return (" ".join(_unsaid(_BETWEEN_SENTENCES.split(text), said)) for text in paragraphs)
