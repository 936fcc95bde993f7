"""A report as plain text, to paste into a lab notebook."""

import math
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len

from wmtui.tui.document.report import Report, Section
from wmtui.tui.output.provenance import command_lines, provenance_lines
from wmtui.tui.output.tables import table_lines, wrap
from wmtui.tui.plots.figures import Figure, is_square
from wmtui.tui.plots.look import Look
from wmtui.tui.plots.terminal import draw_grid
from wmtui.tui.text import shown

WIDTH = 100
_PANEL_WIDTH, _PANEL_HEIGHT = 24, 12
_FIGURE_WIDTH, _CHART_HEIGHT, _SQUARE_HEIGHT = 48, 17, 24


def plain_text(report: Report, *, ascii_only: bool = False, width: int = WIDTH) -> str:
    blocks = _Writer(width, ascii_only).blocks(report)
    return "\n\n".join(filter(None, ("\n".join(block) for block in blocks))) + "\n"


class _Writer:
    def __init__(self, width: int, ascii_only: bool) -> None:
        self.width, self.ascii_only = width, ascii_only

    def blocks(self, report: Report) -> Iterator[Iterable[str]]:
        yield self.heading(report.title, "=")
        if report.leads_with_results and report.answer:
            yield from map(self.paragraph, report.answer)
            yield self.heading("Notes", "-") if report.notes else ()
        yield self.items(report.opening_notes)
        if report.leads_with_results:
            yield from self.for_a_paper(report)
        for section in report.sections:
            yield from self.section(section, titled=section.title != report.title)
        if not report.leads_with_results:
            yield from self.for_a_paper(report)
        if report.command:
            yield self.heading("Provenance", "-")
            yield self.items(provenance_lines(report))
            command = "\n".join(command_lines(report.command, self.width))
            yield [shown(line, self.ascii_only) for line in command.split("\n")]
        if report.citations:
            yield self.heading("References", "-")
            yield self.items(report.citations)

    def for_a_paper(self, report: Report) -> Iterator[Iterable[str]]:
        for title, paragraphs in (("Results", report.results), ("Methods", report.methods)):
            if paragraphs:
                yield self.heading(f"{title}, for a paper", "-")
                yield from map(self.paragraph, paragraphs.split("\n\n"))

    def section(self, section: Section, *, titled: bool) -> Iterator[Iterable[str]]:
        tables = [table for table in section.tables if table.columns and len(table.frame)]
        if titled and any([section.summary, section.panels, section.figures, tables]):
            yield self.heading(section.title, "-")
        yield from map(self.paragraph, section.summary)
        for table in tables:
            yield self.paragraph(table.title)
            yield table_lines(table, self.width, self.ascii_only)
        yield from self.grid(section.panels, _PANEL_WIDTH, _PANEL_HEIGHT)
        yield from self.grid(section.figures, _FIGURE_WIDTH, _CHART_HEIGHT)
        yield from map(self.paragraph, section.details)

    def grid(self, figures: Sequence[Figure], least_width: int, tall: int) -> Iterator[list[str]]:
        if not figures:
            return
        rows = math.ceil(len(figures) / max(self.width // least_width, 1))
        columns = math.ceil(len(figures) / rows)
        width, look = min(self.width, 80 * columns), Look("none", ascii=self.ascii_only)
        for start in range(0, len(figures), columns):
            row = figures[start : start + columns]
            height = (
                min(width // columns // 2 + 2, _SQUARE_HEIGHT) if any(map(is_square, row)) else tall
            )
            lines = draw_grid(row, width, height, columns, look).lines
            yield "\n".join(line.rstrip() for line in lines).strip("\n").split("\n")

    def heading(self, title: str, rule: str) -> list[str]:
        lines = self.paragraph(title)
        return [*lines, rule * max(map(cell_len, lines))]

    def paragraph(self, text: str) -> list[str]:
        return wrap(shown(text, self.ascii_only), self.width)

    def items(self, texts: Sequence[str]) -> list[str]:
        bullets = (f"- {shown(text, self.ascii_only)}" for text in texts)
        return [line for bullet in bullets for line in wrap(bullet, self.width, "  ")]
