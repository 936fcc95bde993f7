"""One open data set: its subject, view, settings, exclusions and jobs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, get_args

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.settings import AnalysisSettings, Columns
from wmtui.engine.trials import Subject
from wmtui.engine.work import Runner
from wmtui.tui.analyses import SUMMARIES, analysis_named
from wmtui.tui.analyses.report.analysis import ReportSettings, as_explored
from wmtui.tui.analyses.report.parts import standard_parts
from wmtui.tui.document.kinds import presenter_of
from wmtui.tui.explorer.design import StudyDesign
from wmtui.tui.explorer.session import Place
from wmtui.tui.running.declaration import Analysis, Outcome, Tab, View
from wmtui.tui.running.jobs import Job, Jobs, at_once
from wmtui.tui.running.request import Request


@dataclass(frozen=True, eq=False)
class AnalysisView:
    """A view, with the analysis behind it."""

    analysis: Analysis[Any, Any]
    view: View[Any, Any]

    @property
    def name(self) -> str:
        return f"{self.view.tab}: {self.view.title}"


@dataclass(eq=False)
class Run:
    request: Request[Any, Any]
    job: Job[Any]
    _flags: tuple[object, Sequence[Subject]] = (None, ())

    def flagged(self) -> Sequence[Subject]:
        """Found once for each result, since the sidebar asks at every key."""
        find, result = self.request.analysis.flagged, self.job.result
        if find and result is not self._flags[0]:
            self._flags = result, find(result)
        return self._flags[1]

    @property
    def outcome(self) -> Outcome[Any, Any] | None:
        finished = self.job.state == "finished"  # read first: the job's thread sets it last
        result = self.job.result
        return None if result is None else self.request.outcome(result, finished=finished)


class Workspace:
    def __init__(self, whole: Dataset, place: Place, jobs: Jobs, runner: Runner) -> None:
        """Slow on large data, so built off the screen's thread."""
        self.whole, self._place, self._jobs, self._runner = whole, place, jobs, runner
        loaded = map(analysis_named, SUMMARIES)
        self.analyses = {one.name: one for one in loaded if one.takes(whole.kind)}
        self.views = self._views()
        # A stored view may have moved to another tab.
        titled = [entry for entry in self.views if place.view.endswith(f": {entry.view.title}")]
        self.current = next((e for e in titled if e.name == place.view), [*titled, *self.views][0])
        self.subjects = whole.trials.subjects
        self.positions = {subject: index for index, subject in enumerate(self.subjects)}
        self.studies: dict[str, list[Subject]] = {}
        for subject in self.subjects:
            self.studies.setdefault(subject.study, []).append(subject)
        self.subject = next((s for s in self.subjects if [*s] == place.subject), self.subjects[0])
        self.excluded = frozenset(s for s in self.subjects if [*s] in place.excluded)
        if len(self.excluded) == len(self.subjects):
            self.excluded = frozenset()
        self.dataset = self._without(self.excluded)
        self._digest_of = cache(whole.trials.digest_of)
        self.runs: dict[str, Run] = {}
        self._started = set(place.started)
        self._last_in_tab: dict[Tab, AnalysisView] = {}
        self.chosen = {name: one.settings() for name, one in self.analyses.items()}
        for name in place.settings.keys() & self.analyses.keys():
            with suppress(InputError):  # stored by a version with other settings
                settings = self.analyses[name].settings
                self.chosen[name] = settings.from_arguments(place.settings[name])

    def _views(self) -> list[AnalysisView]:
        views = [
            AnalysisView(analysis, view)
            for analysis in self.analyses.values()
            if analysis.applies is None or analysis.applies(self.whole)
            for view in analysis.views
            if view.applies is None or view.applies(self.whole)
        ]
        return sorted(views, key=lambda entry: get_args(Tab).index(entry.view.tab))

    def place(self) -> Place:
        return replace(
            self._place,
            subject=list(self.subject),
            view=self.current.name,
            excluded=sorted(map(list, self.excluded)),
            digests={":".join(each): self._digest_of(each) for each in self.excluded},
            settings={n: words for n, s in self.chosen.items() if (words := s.arguments())},
            started=sorted(self._started),
            running=[name for name, run in self.runs.items() if run.job.active],
        )

    def resume(self) -> None:
        """Starts again what was running when the user left."""
        for name in self._place.running:
            if name in self.analyses:
                self.start(name)

    @property
    def tabs(self) -> list[Tab]:
        return list(dict.fromkeys(entry.view.tab for entry in self.views))

    def views_in(self, tab: Tab) -> list[AnalysisView]:
        return [entry for entry in self.views if entry.view.tab == tab]

    def go_to(self, entry: AnalysisView) -> None:
        self._last_in_tab[self.current.view.tab] = self.current
        self.current = entry

    def go_to_tab(self, tab: Tab) -> None:
        """To the view last seen there or, if the tab is open, to its next view."""
        views = self.views_in(tab)
        if self.current in views:
            self.go_to(views[(views.index(self.current) + 1) % len(views)])
        else:
            self.go_to(self._last_in_tab.get(tab, views[0]))

    def step_subject(self, by: int) -> None:
        self.subject = self.subjects[(self.positions[self.subject] + by) % len(self.subjects)]

    def step_study(self, by: int) -> None:
        names = list(self.studies)
        self.subject = self.studies[names[(names.index(self.subject.study) + by) % len(names)]][0]

    def step_view(self, by: int) -> None:
        self.go_to(self.views[(self.views.index(self.current) + by) % len(self.views)])

    def choose(self, subject: Subject, *, open_view: bool) -> None:
        if subject not in self.positions:
            return  # a simulated subject, or a click that came after other data opened
        self.subject = subject
        if open_view and not self.current.view.per_subject:
            tab, analysis = self.current.view.tab, self.current.analysis
            near = (
                each for each in self.views if each.view.tab == tab or each.analysis is analysis
            )
            views = (*near, *self.views)
            self.go_to(next((entry for entry in views if entry.view.per_subject), self.current))

    def completed(self, settings: AnalysisSettings) -> AnalysisSettings:
        """The report follows the other analyses' settings, so that it shows what was seen."""
        if isinstance(settings, ReportSettings):
            return as_explored(settings, self.dataset, self.chosen, self._started)
        return settings

    def change_settings(self, settings: AnalysisSettings) -> None:
        for name, analysis in self.analyses.items():
            if type(settings) is analysis.settings:
                self.chosen[name] = settings
        self._drop_outdated()

    @property
    def design(self) -> StudyDesign:
        """It is kept in the analyses' settings, of which the multilevel fit's hold all of it."""
        settings = self.chosen["multilevel"]
        return StudyDesign(factors=settings.by, covariates=settings.covariates)

    def change_design(self, design: StudyDesign) -> None:
        for name, settings in self.chosen.items():
            self.chosen[name] = design.applied_to(settings, self.whole.trials)
        self._drop_outdated()

    def toggle_exclusion(self) -> bool:
        """False if that would leave nobody."""
        excluded = self.excluded ^ {self.subject}
        if len(excluded) == len(self.subjects):
            return False

        def selected(job: Job[Dataset]) -> None:
            if excluded is not self.excluded:
                return
            if job.state == "finished" and job.result:
                self.dataset = job.result
                self._drop_outdated()
            else:
                self.excluded = frozenset(self.dataset.excluded)

        self.excluded = excluded
        self._jobs.start("Selecting", at_once(lambda: self._without(excluded)), selected)
        return True

    def _without(self, excluded: frozenset[Subject]) -> Dataset:
        dataset = self.whole.without(list(excluded))
        # Found here, since the screen's thread needs them.
        assert dataset.trials.subjects and standard_parts(dataset)
        return dataset

    def _drop_outdated(self) -> None:
        for name, run in list(self.runs.items()):
            request = run.request
            if request.dataset is not self.dataset or request.settings != self.completed(
                self.chosen[name]
            ):
                self._jobs.cancel(self.runs.pop(name).job)

    def start(self, name: str) -> Run:
        """The analysis's run, begun anew unless it is running or has finished."""
        run = self.runs.get(name)
        if run is None or run.job.state in ("cancelled", "failed"):
            request = Request(self.analyses[name], self.dataset, self.completed(self.chosen[name]))
            job = self._jobs.start(
                f"{request.analysis.title} · {self.whole.name}",
                lambda: request.work(self._runner),
                lambda ended: self._ended(name, ended),
                waits_its_turn=True,
            )
            run = self.runs[name] = Run(request, job)
            self._started.add(name)
            self._drop_outdated()
        return run

    def _ended(self, name: str, job: Job[Any]) -> None:
        if job.state != "finished" and name in self.runs and self.runs[name].job is job:
            self._started.discard(name)
            self._drop_outdated()

    def current_run(self) -> Run | None:
        """The run behind the current view, started if that view starts by itself."""
        analysis = self.current.analysis
        run = self.runs.get(analysis.name)
        if run is None and (analysis.automatic or analysis.name in self._started):
            run = self.start(analysis.name)
        self._jobs.put_on_screen(run.job if run else None)
        return run

    def flagged(self) -> set[Subject]:
        return set().union(*(run.flagged() for run in self.runs.values()))

    @property
    def lacks_scale(self) -> bool:
        return bool(presenter_of(self.whole).scale_problem())

    @property
    def columns(self) -> dict[Columns, tuple[str, ...]]:
        """What a setting can name."""
        trials, studies = self.whole.trials, ("study",) if len(self.studies) > 1 else ()
        return {
            "conditions": trials.conditions,
            "factors": (*trials.conditions, *presenter_of(self.whole).cell_keys, *studies),
            "covariates": trials.numeric,
        }

    @property
    def sources(self) -> list[Path]:
        """The files that the data and the settings come from."""
        named = (path for settings in self.chosen.values() for _, path in settings.files())
        return [*self.whole.files, *named]

    @property
    def is_busy(self) -> bool:
        return any(run.job.active for run in self.runs.values())

    def close(self) -> None:
        self._jobs.cancel(*(run.job for run in self.runs.values()))
