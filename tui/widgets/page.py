"""Any section on screen: its summary, then its figures, tables and notes, a sheet at a time."""

from functools import partial
from typing import ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region

from wmtui.engine.trials import SUBJECT, Subject
from wmtui.tui.document.report import Section, Table
from wmtui.tui.document.wording import count
from wmtui.tui.output.tables import GAP, leading_columns, pad, text_columns, wrap
from wmtui.tui.plots.figures import Figure
from wmtui.tui.plots.terminal import Drawing, draw_grid
from wmtui.tui.theme import styles_of
from wmtui.tui.widgets.figure import look_of
from wmtui.tui.widgets.lines import Lines, Row, Target, cropped, is_ascii
from wmtui.tui.widgets.sheets import TABLE_HEADER_ROWS, Block, Grid, Sheet, sheets
from wmtui.tui.widgets.view import ShowsFigures, SubjectChosen


class Page(ShowsFigures, Lines, can_focus=True):
    DEFAULT_CSS = "Page { width: 1fr; height: 1fr; padding: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "right,space", "turn(1)", "more", key_display="←→", tooltip="more plots and tables"
        ),
        Binding("left", "turn(-1)", show=False),
        Binding("down", "move(1)", "row", key_display="↑↓"),
        Binding("up", "move(-1)", show=False),
        Binding("pagedown", "move(10)", "ten rows", show=False),
        Binding("pageup", "move(-10)", "ten rows", show=False),
        Binding("enter", "choose", "go to subject", key_display="enter"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.section = Section("")
        self.view = ""
        self._subject: Subject | None = None
        self._sheet = self._top = self._summary_height = 0
        self._cursor: int | None = None
        self._sheets: list[Sheet] = [[]]
        self._table: Table | None = None
        self._drawings: dict[tuple[object, ...], Drawing] = {}
        self._placed: list[tuple[Region, Drawing]] = []

    def show(self, section: Section, view: str, subject: Subject) -> None:
        if view != self.view:
            self._sheet = self._top = self._summary_height = 0
        if (view, subject) != (self.view, self._subject):
            self._cursor = None
        self.section, self.view, self._subject, self._drawings = section, view, subject, {}
        self.redraw()

    @property
    def figures(self) -> list[Figure]:
        return [*self.section.panels, *self.section.figures]

    @property
    def first_figure_shown(self) -> int:
        sheet = self._sheets[min(self._sheet, len(self._sheets) - 1)]
        shown = [
            f for block in sheet if isinstance(block.content, Grid) for f in block.content.figures
        ]
        return next((index for index, figure in enumerate(self.figures) if figure in shown), 0)

    def on_resize(self) -> None:
        self._summary_height, self._drawings = 0, {}

    def draw(self, width: int, height: int) -> list[Row]:
        keys_before, self._placed = self._keys(), []
        summary = [line for text in self.section.summary for line in self._wrap(text, width)]
        notes = [line for text in self.section.details for line in ("", *self._wrap(text, width))]
        has_more = any([self.section.panels, self.section.figures, self.section.tables])
        if len(summary) > (room := max(height // 5 if has_more else height - 2, 1)):
            summary, notes = summary[:room], ["", *summary, *notes]
            summary[-1] = cropped(summary[-1] + "…", width)
        # It only grows, so that the plots stay put from subject to subject.
        self._summary_height = min(max(self._summary_height, len(summary)), room)
        rows: list[Row] = [[Segment(line)] for line in summary]
        rows += [[] for _ in range(self._summary_height + (height > 24) - len(rows))]
        self._sheets = sheets(self.section, notes[1:], width, height - len(rows))
        if len(self._sheets) > 1:
            self._sheets = sheets(self.section, notes[1:], width, height - len(rows) - 1)
        sheet = self._sheets[min(self._sheet, len(self._sheets) - 1)]
        self._table = _table_with_cursor(sheet)
        for block in sheet:
            rows += [*self._block(block, width, len(rows)), []]
        if len(self._sheets) > 1:
            rows = [*rows, *([] for _ in range(height))][: height - 1]
            rows.append(self._pager(width, height - 1))
        if keys_before != self._keys():
            self.refresh_bindings()
        return rows

    def _wrap(self, text: str, width: int) -> list[str]:
        return wrap(self.piece(text).text, width)

    def _block(self, block: Block, width: int, y: int) -> list[Row]:
        if isinstance(block.content, Grid):
            return self._grid(block.content, Region(0, y, width, block.height))
        if isinstance(block.content, Table):
            return self._table_rows(block.content, Region(0, y, width, block.height))
        return [[Segment(line)] for line in block.content]

    def _grid(self, grid: Grid, area: Region) -> list[Row]:
        look = look_of(self.app)
        key = (*grid.figures, area.size, look)
        if key not in self._drawings:
            columns = grid.columns(area.width, area.height)
            self._drawings[key] = draw_grid(grid.figures, area.width, area.height, columns, look)
        self._placed.append((area, self._drawings[key]))
        return self._drawings[key].rows

    def _table_rows(self, table: Table, area: Region) -> list[Row]:
        styles, total = styles_of(self.app), len(table.frame)
        room, top, cursor = max(area.height - TABLE_HEADER_ROWS, 1), 0, None
        if table is self._table:
            cursor = self._cursor = self._cursor_in(table)
            top = self._top = max(min(self._top, cursor, total - room), cursor - room + 1, 0)
        every = text_columns(table, is_ascii(self.app), slice(top, top + room))
        columns = leading_columns(every, area.width)
        remarks = (
            [f"rows {top + 1:,} to {min(top + room, total):,} of {total:,}"] if total > room else []
        )
        if hidden := len(every) - len(columns):
            remarks.append(f"{count(hidden, 'more column')} in the export")
        remark = f"  {', '.join(remarks)}" if remarks else ""
        title = cropped(self.piece(table.title).text, max(area.width - len(remark), 10))
        at_cursor = [] if cursor is None else [(one.cells[cursor - top], one) for one in columns]
        if cut := [text for text, column in at_cursor if cell_len(text) > column.width]:
            remark = cropped(f"  {cut[-1]}", area.width - cell_len(title))
        rows = [[Segment(title, styles.strong), Segment(remark, styles.muted)]]
        lines = zip(*([column.heading, *column.cells] for column in columns), strict=True)
        for index, cells in enumerate(lines, top - 1):
            fitted = (pad(cropped(a, b.width), b) for a, b in zip(cells, columns, strict=True))
            style = styles.accent if index < top else styles.selected if index == cursor else None
            if index >= top and (subject := _subject_at(table, index)):
                region = Region(0, area.y + len(rows), area.width, 1)
                self.targets.append(Target(region, partial(self._choose, subject)))
            rows.append([Segment(GAP.join(fitted), style)])
        return rows

    def _cursor_in(self, table: Table) -> int:
        """It starts on the current subject's row."""
        if self._cursor is not None:
            return max(min(self._cursor, len(table.frame) - 1), 0)
        if not (_lists_subjects(table) and self._subject):
            return 0
        frame, (study, subject) = table.frame, self._subject
        return int(((frame["study"] == study) & (frame["subject"] == subject)).argmax())

    def _pager(self, width: int, y: int) -> Row:
        styles, total = styles_of(self.app), len(self._sheets)
        current = min(self._sheet, total - 1)
        following = self._sheets[(current + 1) % total][0].title
        position = self.piece(f"◂ {current + 1} of {total} ▸", styles.accent)
        self.targets.append(Target(Region(0, y, width, 1), partial(self.action_turn, 1)))
        self.targets.append(Target(Region(0, y, 2, 1), partial(self.action_turn, -1)))
        return [position, self.piece(f"  next: {following}", styles.muted)]

    def _keys(self) -> dict[str, bool]:
        table = self._table
        return {
            "turn": len(self._sheets) > 1,
            "move": table is not None,
            "choose": table is not None and _lists_subjects(table),
        }

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._keys().get(action, True)

    def action_turn(self, by: int) -> None:
        self._sheet = (min(self._sheet, len(self._sheets) - 1) + by) % len(self._sheets)
        self._cursor, self._top = None, 0
        self.redraw()

    def action_move(self, by: int) -> None:
        self._cursor = (self._cursor or 0) + by
        self.redraw()

    def action_choose(self) -> None:
        if self._table and (subject := _subject_at(self._table, self._cursor_in(self._table))):
            self._choose(subject)

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) is None:
            return
        for region, drawing in self._placed:
            if region.contains_point(at) and (subject := drawing.subject_at(*(at - region.offset))):
                self._choose(subject)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(3)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-3)

    def _choose(self, subject: Subject) -> None:
        self.post_message(SubjectChosen(subject))


def _table_with_cursor(sheet: Sheet) -> Table | None:
    tables = [(block, block.content) for block in sheet if isinstance(block.content, Table)]
    cut = [table for block, table in tables if block.height < block.most]
    return next(iter(cut + [table for _, table in tables if _lists_subjects(table)]), None)


def _lists_subjects(table: Table) -> bool:
    return "subject" in table.columns and "study" in table.frame.columns


def _subject_at(table: Table, row: int) -> Subject | None:
    if not _lists_subjects(table):
        return None
    return Subject(*(str(table.frame[name].iloc[row]) for name in SUBJECT))
