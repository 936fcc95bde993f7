"""A mapping in the making. Files are read, and each choice is tried, off the screen's thread."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from wmtui.datasets.options import FileOptions
from wmtui.engine.work import Progress, Work, nested
from wmtui.tui.running.jobs import Job, Jobs, at_once

if TYPE_CHECKING:
    from wmtui.datasets.checks.findings import Finding
    from wmtui.datasets.opening import Opened
    from wmtui.tui.explorer.mapping.preview import Contents, Preview


class Draft:
    """`changed` is called from any thread. The screen then calls `jobs.deliver` on its own."""

    def __init__(self, paths: Sequence[str], options: FileOptions, changed: Callable[[], object]):
        self.paths, self.options = tuple(paths), options
        self.jobs = Jobs(changed)
        self.opened: Opened | None = None
        self.contents: Contents | None = None
        self.preview: Preview | None = None
        self.failure = ""
        """Why the files could not be read."""
        self.job: Job[Any] | None = None
        self.earlier: list[FileOptions] = []
        """The options before each change, the latest last."""

    @property
    def is_current(self) -> bool:
        """Whether what there is to show answers the latest options."""
        return self.job is None

    @property
    def finding(self) -> Finding | None:
        return self.preview.finding if self.preview else None

    def read(self) -> None:
        self.close()
        self.opened = self.contents = self.preview = None
        self.failure = ""
        self.job = self.jobs.start("Reading", partial(_read, self.paths, self.options), self._take)

    def change(self, options: FileOptions) -> None:
        if options != self.options:
            self.earlier.append(self.options)
        self._adopt(options)

    def undo(self) -> None:
        if self.earlier:
            self._adopt(self.earlier.pop())

    def _adopt(self, options: FileOptions) -> None:
        before, self.options = self.options, options
        if options.sheet != before.sheet:
            self.read()
        elif self.job is None:
            self._try()

    def close(self) -> None:
        self.jobs.cancel(*self.jobs.active)

    def _take(self, job: Job[tuple[Opened, Contents]]) -> None:
        if job is self.job:
            self.job, self.failure = None, job.cause
            if job.state == "finished" and job.result:
                self.opened, self.contents = job.result
                self._try()
        job.result = None  # the list of jobs would keep every table alive

    def _try(self) -> None:
        """One at a time, so that a burst of keys on a large file costs one more pass at most."""
        if self.opened:
            from wmtui.tui.explorer.mapping.preview import preview_of

            work = at_once(partial(preview_of, self.opened, self.options))
            self.job = self.jobs.start("Mapping", work, self._tried)

    def _tried(self, job: Job[Preview]) -> None:
        if job is self.job:
            self.job, self.failure, self.preview = None, job.cause, job.result
            if self.preview and self.preview.options != self.options:
                self._try()
        job.result = None


def _read(paths: Sequence[str], options: FileOptions) -> Work[tuple[Opened, Contents]]:
    from wmtui.datasets.load import require_paths
    from wmtui.datasets.opening import open_files
    from wmtui.tui.explorer.mapping.preview import contents_of

    require_paths(paths)
    opened = yield from nested(open_files(paths, options), 0, 1)
    contents = contents_of(opened)
    yield Progress(1.0, "Read", lambda: (opened, contents))
