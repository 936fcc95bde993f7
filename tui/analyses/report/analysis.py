"""`report`: the analyses that a data set's design calls for, and others, as one document."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.settings import AnalysisSettings, Field, fields_of, gathered, setting
from wmtui.engine.work import Progress, Runner, Work, nested
from wmtui.tui.analyses import SUMMARIES, analysis_named
from wmtui.tui.analyses.capacity.paper import has_paper_studies
from wmtui.tui.analyses.check.report import without_noted_problems
from wmtui.tui.analyses.report.combined import combined
from wmtui.tui.analyses.report.parts import standard_parts
from wmtui.tui.document.report import Report, Section
from wmtui.tui.running.declaration import Analysis, Outcome, View
from wmtui.tui.running.request import Request

_ON_REQUEST = ("fit", "compare", "contrast", "multilevel", "biases", "recover", "power")


@dataclass(frozen=True, kw_only=True)
class ReportSettings(AnalysisSettings):
    repetitions: int = setting(
        1000, "Repetitions of each check on capacity.", low=100, high=100_000
    )
    compare: bool = setting(False, "Add the comparison of all models.")
    include: tuple[str, ...] = setting((), "Add this analysis.", choices=_ON_REQUEST)
    set: tuple[str, ...] = setting((), "A setting of one part, as in contexts.alpha=0.1.")

    def files(self) -> list[tuple[str, Path]]:
        own = (change for change in self.set if change.partition(".")[0] in SUMMARIES)
        changes = (_parsed(change, SUMMARIES) for change in own)
        return [(f.option, Path(text.strip()).expanduser()) for _, f, text in changes if f.is_file]


@dataclass(frozen=True)
class Part:
    name: str
    settings: AnalysisSettings
    result: Any = None
    refusal: str = ""


def as_explored(
    report: ReportSettings,
    dataset: Dataset,
    chosen: Mapping[str, AnalysisSettings],
    started: Collection[str],
) -> ReportSettings:
    """The report that holds what the user ran in the explorer, with the settings used there."""
    include = tuple(name for name in _ON_REQUEST if name in (*report.include, *started))
    report = replace(report, include=include)
    parts = _part_names(dataset, report)
    changes = [
        f"{name}.{field.option[2:]}={field.format(getattr(settings, field.name))}"
        for name, settings in chosen.items()
        for field in fields_of(type(settings))
        if name in parts and getattr(settings, field.name) != field.default
    ]
    return replace(report, set=tuple(changes))


def _asked(report: ReportSettings) -> list[str]:
    asked = (*report.include, "compare") if report.compare else report.include
    return [name for name in _ON_REQUEST if name in asked]


def _part_names(dataset: Dataset, report: ReportSettings) -> list[str]:
    return [*dict.fromkeys([*standard_parts(dataset), *_asked(report), "check"])]


def _planned(dataset: Dataset, report: ReportSettings) -> Iterator[Part]:
    names = _part_names(dataset, report)
    values: dict[str, dict[str, Any]] = {name: {"seed": report.seed} for name in names}
    # The observed study counts as one of the calibration's repetitions.
    for name, counts in {
        "capacity": {"calibration": report.repetitions - 1},
        "montecarlo": {"repetitions": report.repetitions},
        "reliability": {"repetitions": report.repetitions},
    }.items():
        values.get(name, {}).update(counts)
    changes = [_parsed(change, names) for change in report.set]
    # A part that was asked for, or set, is run as the command of that name would be.
    for name in standard_parts(dataset).keys() - {*_asked(report), *(to for to, _, _ in changes)}:
        values[name] |= standard_parts(dataset)[name]
    for name in names:
        try:
            values[name] |= gathered((f, f.parse(text)) for to, f, text in changes if to == name)
        except InputError as error:
            raise InputError(f"--set, for {name}: {error}") from None
        settings = analysis_named(name).settings(**values[name])
        if name != "montecarlo":
            yield Part(name, settings)
            continue
        # The paper's own design, too, where its figures can stand beside ours.
        for design in dict.fromkeys(
            [settings.design, *(["paper"] if has_paper_studies(dataset) else [])]
        ):
            for variant in ("slots", "hybrid"):
                yield Part(name, replace(settings, design=design, variant=variant))


def _parsed(change: str, names: Collection[str]) -> tuple[str, Field, str]:
    path, _, text = change.partition("=")
    name, _, option = path.partition(".")
    if name not in names:
        raise InputError(f"--set {change}: the report's parts are {', '.join(names)}.")
    fields = {field.option[2:]: field for field in fields_of(analysis_named(name).settings)}
    if option not in fields:
        raise InputError(f"--set {change}: the settings of {name} are {', '.join(fields)}.")
    return name, fields[option], text


def _run(dataset: Dataset, settings: ReportSettings, runner: Runner) -> Work[tuple[Part, ...]]:
    planned = list(_planned(dataset, settings))
    done: tuple[Part, ...] = ()
    for index, part in enumerate(planned):
        work = Request(analysis_named(part.name), dataset, part.settings).work(runner)
        start, end = index / len(planned), (index + 1) / len(planned)
        try:
            done += (replace(part, result=(yield from nested(work, start, end))),)
        except InputError as error:
            # What was asked for by name, or is the report's core, may not silently go missing.
            if part.name in (*_asked(settings), "contexts"):
                raise
            done += (replace(part, refusal=str(error)),)
        yield Progress(end, "Report", partial(tuple, done))


def _report(outcome: Outcome[ReportSettings, tuple[Part, ...]]) -> Report:
    reports = []
    for part in outcome.result:
        analysis = analysis_named(part.name)
        if part.refusal:
            sentence = f"{analysis.title} was left out. {part.refusal}"
            report = Report(analysis.title, [Section(analysis.title, [sentence])], [sentence])
        else:
            report = analysis.report(Outcome(part.result, part.settings, outcome.dataset))
        if part.name == "check":
            report = without_noted_problems(report)
        reports.append((part.name, report))
    return combined(f"Report on {outcome.data.name}", reports)


ANALYSIS = Analysis(
    name="report",
    title="Report",
    kind=None,
    settings=ReportSettings,
    run=_run,
    report=_report,
    views=[
        View(
            "Report",
            "Preview",
            "The whole analysis as one document, which grows as its parts finish. It follows the "
            "settings and exclusions of the other views, and adds the model fits, contrasts and "
            "plans that you opened. Its parts follow the design. It begins with the answer and "
            "paragraphs for a paper, and ends with the "
            "command that gives it again. Press e to export it, or y to copy it.",
            widget="wmtui.tui.analyses.report.preview:Preview",
        )
    ],
    cached=False,
)
