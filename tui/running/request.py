"""An analysis together with its data and settings: all that decides a result."""

import dataclasses
import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Generic

import wmtui
from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.settings import option_for
from wmtui.engine.work import Progress, Runner, Work, finish
from wmtui.tui.document.data_notes import data_methods, data_notes
from wmtui.tui.document.problems import problem_notes
from wmtui.tui.document.report import Report
from wmtui.tui.running import cache
from wmtui.tui.running.declaration import Analysis, Outcome, R, S


@dataclass(frozen=True, eq=False)
class Request(Generic[S, R]):
    analysis: Analysis[S, R]
    dataset: Dataset | None
    settings: S

    @cached_property
    def key(self) -> str:
        parts: list[object] = [cache.source_digest(), self.analysis.name, self.settings]
        if data := self.dataset:
            parts += [data.trials.digest, data.name, sorted(data.simulated), data.excluded]
            parts += [data.notes, data.dropped, data.signed]
        parts += [_file_digest(path, option) for option, path in self.settings.files()]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    @property
    def command(self) -> list[str]:
        data = self.dataset.arguments() if self.dataset else []
        if self.dataset and not self.dataset.source:
            data.insert(0, "DATA")  # made in memory, it has no name on the command line
        return ["wmtui", self.analysis.name, *data, *self.settings.arguments()]

    @property
    def sources(self) -> list[Path]:
        """Every file that is read for it."""
        named = [path.absolute() for _, path in self.settings.files()]
        return [*self.dataset.files, *named] if self.dataset else named

    def compute(self, runner: Runner) -> Work[R]:
        try:
            if self.dataset:
                yield from self.analysis.run(self.dataset, self.settings, runner)
            elif self.analysis.run_without_data:
                yield from self.analysis.run_without_data(self.settings, runner)
            else:
                raise InputError(f"{self.analysis.name} needs DATA: see `wmtui datasets list`.")
        except InputError as error:
            raise InputError(error.spelled(option_for)) from None

    def work(self, runner: Runner) -> Work[R]:
        """`compute`, but taking and leaving the finished result and chunks in the cache."""
        if not self.analysis.cached:
            yield from self.compute(runner)
            return
        result = cache.results().get(self.key)
        if result is None:
            chunks = cache.chunks_of(self.key)
            for step in self.compute(replace(runner, store=chunks)):
                yield step
            result = finish(iter([step]))
            cache.results().put(self.key, result)
            chunks.clear()
            cache.trim()
        yield Progress(1.0, self.analysis.title, lambda: result)

    def outcome(self, result: R, *, finished: bool = True) -> Outcome[S, R]:
        return Outcome(result, self.settings, self.dataset, finished)

    def report(self, outcome: Outcome[S, R]) -> Report:
        """The analysis's report, with the notes on its data and all that a rerun needs."""
        report, data = self.analysis.report(outcome), self.dataset
        provenance = {
            "version": wmtui.__version__,
            "source_hash": cache.source_digest()[:16],
            "data": data.name if data else None,
            "data_hash": data.trials.digest[:16] if data else None,
            "simulated": sorted(data.simulated) if data else [],
            "excluded": [":".join(subject) for subject in data.excluded] if data else [],
            "dropped_rows": dict(data.dropped) if data else {},
            "settings": dataclasses.asdict(self.settings),
            "seed": self.settings.seed,
        }
        if data:
            report = replace(
                report,
                notes=[*data_notes(data), *problem_notes(data), *report.notes],
                citations=[*report.citations, *data.citations],
                methods=" ".join([*data_methods(data), report.methods]).strip(),
            )
        return replace(
            report,
            notes=list(dict.fromkeys(report.notes)),
            citations=list(dict.fromkeys(report.citations)),
            provenance=provenance,
            command=self.command,
            sources=self.sources,
        )


def _file_digest(path: Path, option: str) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError as error:
        raise InputError(f"{option}: cannot read {path}: {error.strerror}.") from None
