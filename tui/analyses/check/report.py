"""The report and the pages of `check`."""

import functools
from dataclasses import replace
from itertools import islice

import pandas as pd

from wmtui.datasets.dataset import Dataset
from wmtui.engine.settings import AnalysisSettings
from wmtui.engine.summaries import Summaries
from wmtui.engine.trials import ORDER, Subject
from wmtui.tui.document.kinds import presenter_of
from wmtui.tui.document.problems import (
    NAMES,
    detail,
    general_problems,
    problem_table,
    subject_problems,
)
from wmtui.tui.document.report import Column, Report, Section, Table, subject_columns
from wmtui.tui.document.wording import column_listing, count, listing
from wmtui.tui.running.declaration import Outcome

Checked = Outcome[AnalysisSettings, Summaries]

_NO_PROBLEMS = "No problems were found."
_STORED_EARLIER = (
    "An earlier wmtui stored these data: import or fetch them again to keep any targets, trial "
    "order and covariates too."
)
_ROWS_PRINTED = 160
_STUDIES_DRAWN = 8


def check_report(outcome: Checked) -> Report:
    data, result = outcome.data, outcome.result
    general, presenter = general_problems(data), presenter_of(data)
    problems = [*(text for _, text in general), *subject_problems(result.findings, data)]
    tables = [_cell_table(result.cells, data), _subject_table(outcome)]
    if not presenter.cell_keys:  # the cells are then the subjects
        tables[0] = replace(tables[0], columns={})
    tables.append(problem_table(result.findings, data, general))
    too_long = [each.name for each in tables if each.columns and len(each.frame) > _ROWS_PRINTED]
    tables = [
        replace(each, columns={}) if each.name in (*too_long, "problems") else each
        for each in tables
    ]
    details = [presenter.units]
    details += [f"--table {name} prints the table of {name} in full." for name in too_long]
    studies = islice(result.cells.groupby("study", sort=False), _STUDIES_DRAWN)
    charts = [chart for _, cells in studies if (chart := presenter.study_figure(cells))]
    return Report(
        f"Check of {data.name}",
        [
            Section("Problems", problems or [_NO_PROBLEMS]),
            Section("Summaries", [overview(data)], charts, tables, details),
        ],
    )


def without_noted_problems(report: Report) -> Report:
    """`check` as a part of a longer report, whose opening notes state the problems."""
    problems, *others = report.sections
    return report if _NO_PROBLEMS in problems.summary else replace(report, sections=others)


def overview(data: Dataset) -> str:
    """How much there is, and what was kept of it."""
    trials, presenter = data.trials, presenter_of(data)
    size = f"{count(len(trials), 'trial')} from {count(len(trials.subjects), 'subject')}"
    if len(trials.studies) > 1:
        size += f" in {len(trials.studies):,} studies"
    extras = presenter.extras()
    if ORDER[0] in trials.frame:
        extras.append("trial order")
    kept = {
        "Kept": extras,
        "Conditions": trials.conditions,
        "Covariates": trials.covariates,
    }
    sentences = [f"{size}{presenter.design()}."]
    sentences += [f"{title}: {column_listing(own, 6)}." for title, own in kept.items() if own]
    if not trials.is_whole:
        sentences.append(_STORED_EARLIER)
    return " ".join(sentences)


def _cell_table(cells: pd.DataFrame, data: Dataset, *, whose: bool = True) -> Table:
    presenter, columns = presenter_of(data), subject_columns(data.trials.studies) if whose else {}
    return Table("cells", "Cells", cells, {**columns, **presenter.cell_keys, **presenter.measures})


def _subject_table(outcome: Checked) -> Table:
    data, subjects = outcome.data, outcome.result.subjects
    names: dict[Subject, list[str]] = {}
    for finding in outcome.result.findings:
        names.setdefault(finding.subject, []).append(NAMES[finding.kind])
    flags = [", ".join(names.get(subject, ())) for subject in data.trials.subjects]
    columns = {
        **subject_columns(data.trials.studies),
        **presenter_of(data).measures,
        "flags": Column("problems"),
    }
    return Table("subjects", "Subjects", subjects.assign(flags=flags), columns)


@functools.lru_cache(maxsize=2)
def _whole(result: Summaries, data: Dataset) -> tuple[Section, Table]:
    """What stays the same from subject to subject, and is slow to word for thousands."""
    general = [text for _, text in general_problems(data)]
    flagged = len({finding.subject for finding in result.findings})
    verdict = _NO_PROBLEMS
    if general or flagged:
        whose = [f"{count(flagged, 'subject')} to look at; x excludes one."] if flagged else []
        verdict = " ".join([*general, *whose])
    notes = [note for note in data.notes if note not in data.problems]
    if data.excluded:
        notes.append(f"Excluded: {listing(':'.join(each) for each in data.excluded)}.")
    section = Section(
        "Problems",
        [f"{overview(data)} {verdict}"],
        tables=[problem_table(result.findings, data)],
        details=[*subject_problems(result.findings, data), *notes],
    )
    return section, _subject_table(Outcome(result, AnalysisSettings(), data))


def problems_page(outcome: Checked, subject: Subject) -> Section:
    section = _whole(outcome.result, outcome.data)[0]
    if outcome.result.findings:
        return section
    cells = outcome.result.cells
    study = cells[cells["study"] == subject.study]
    if len(study) and (figure := presenter_of(outcome.data).study_figure(study, subject)):
        return replace(section, figures=[figure])
    return replace(section, tables=[_whole(outcome.result, outcome.data)[1]])


def subjects_page(outcome: Checked, subject: Subject) -> Section:
    table = _whole(outcome.result, outcome.data)[1]
    return Section("Subjects", [presenter_of(outcome.data).units], tables=[table])


def subject_page(outcome: Checked, subject: Subject) -> Section:
    data, result = outcome.data, outcome.result
    study = result.cells[result.cells["study"] == subject.study]
    own = study[study["subject"] == subject.subject]
    found = [each for each in result.findings if each.subject == subject]
    problems = "; ".join(f"{NAMES[each.kind]} ({detail(each, data)})" for each in found)
    verdict = f"Problems: {problems}." if found else _NO_PROBLEMS
    presenter = presenter_of(data)
    figure = presenter.subject_figure(study, subject)
    return Section(
        "Subject",
        [f"{count(int(own['n'].sum()), 'trial')}{presenter.performance(own)}. {verdict}"],
        [figure] if figure else [],
        [_cell_table(own, data, whose=False)] if presenter.cell_keys else [],
        panels=presenter.subject_panels(subject),
    )
