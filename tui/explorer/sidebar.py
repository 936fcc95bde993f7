"""The open data set's studies and subjects. Only the visible rows are drawn."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from rich.cells import set_cell_size
from rich.segment import Segment
from textual import events
from textual.geometry import Region

from wmtui.tui.theme import styles_of
from wmtui.tui.widgets.lines import Lines, Row, Target, cropped
from wmtui.tui.widgets.view import SubjectChosen

if TYPE_CHECKING:
    from wmtui.engine.trials import Subject
    from wmtui.tui.explorer.workspace import Workspace


class Sidebar(Lines):
    DEFAULT_CSS = "Sidebar { width: 24; height: 1fr; background: $surface; }"

    _workspace: Workspace | None = None
    _subject: Subject | None = None
    _top = 0

    def show(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.redraw()

    def draw(self, width: int, height: int) -> list[Row]:
        workspace, styles = self._workspace, styles_of(self.app)
        if workspace is None:
            return []
        entries: list[tuple[Subject, bool]] = []
        for study, subjects in workspace.studies.items():
            entries.append((subjects[0], True))
            if study == workspace.subject.study:
                entries += [(subject, False) for subject in subjects]
        room = max(height - 2, 1)
        if workspace.subject != self._subject:
            self._subject, current = workspace.subject, entries.index((workspace.subject, False))
            self._top = min(max(self._top, current - room + 2), current - 1)
        self._top = max(min(self._top, len(entries) - room), 0)
        flagged = workspace.flagged()
        rows = [[self.piece(" Studies and subjects", styles.muted)]]
        for subject, is_study in entries[self._top : self._top + room]:
            choose = partial(self.post_message, SubjectChosen(subject, open_view=False))
            self.targets.append(Target(Region(0, len(rows), width, 1), choose))
            if is_study:
                is_open = subject.study == workspace.subject.study
                name = self.piece(f" {'▾' if is_open else '▸'} {subject.study}").text
                # Related studies differ in how their names end.
                name = name if len(name) <= width else f"{name[:11]}…{name[12 - width :]}"
                rows.append([Segment(name, styles.strong if is_open else None)])
                continue
            excluded = subject in workspace.excluded
            mark = " excluded" if excluded else " ⚑" if subject in flagged else ""
            name = cropped(self.piece(f"    {subject.subject}").text, width - len(mark) - 1)
            if subject == workspace.subject:
                rows.append([self.piece(set_cell_size(name + mark, width), styles.selected)])
            else:
                rows.append([Segment(name), self.piece(mark, styles.warning)])
        rows += [[] for _ in range(height - 1 - len(rows))]
        return [*rows, [self.piece(" ⚑ has a flagged fit" if flagged else "", styles.muted)]]

    def on_mouse_scroll_down(self, _: events.MouseScrollDown) -> None:
        self._top += 3
        self.redraw()

    def on_mouse_scroll_up(self, _: events.MouseScrollUp) -> None:
        self._top -= 3
        self.redraw()
