"""A report as Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote

from wmtui.tui.document.report import Report, Section, Table
from wmtui.tui.output.plain import WIDTH
from wmtui.tui.output.provenance import command_lines, provenance_lines
from wmtui.tui.output.tables import text_columns
from wmtui.tui.plots.figures import Figure
from wmtui.tui.plots.terminal import draw_plain
from wmtui.tui.text import printable

# Only what Markdown would act on, so that `K_Pm` and `p < 0.05` stay readable.
_MARKUP = re.compile(r"[\\`*|~$]|(?<![^\W_])_|_(?![^\W_])|<(?=\S)|&(?=\S)|\](?=[(\[:])|^[#>+=-]")


def markdown(report: Report, images: Mapping[Figure, str]) -> str:
    """Figures link to their entry in `images`. With no images they are drawn as text."""
    return "\n\n".join(filter(None, _blocks(report, images))) + "\n"


def _blocks(report: Report, images: Mapping[Figure, str]) -> Iterator[str]:
    yield f"# {_escape(report.title)}"
    if report.leads_with_results and report.answer:
        yield from map(_escape, report.answer)
        yield "## Notes" if report.notes else ""
    yield _items(report.opening_notes)
    for title, paragraphs in (("Methods", report.methods), ("Results", report.results)):
        if paragraphs:
            yield f"## {title}"
            yield from map(_escape, paragraphs.split("\n\n"))
    for section in report.sections:
        if body := list(_section(section, images)):
            yield from (f"## {_escape(section.title)}", *body)
    if report.command:
        yield from ("## Provenance", _items(provenance_lines(report)))
        yield _code(command_lines(report.command, WIDTH))
    if report.citations:
        yield from ("## References", _items(report.citations))


def _section(section: Section, images: Mapping[Figure, str]) -> Iterator[str]:
    yield from map(_escape, section.summary)
    for table in section.tables:
        if table.columns and len(table.frame):
            yield from (f"**{_escape(table.title)}**", _table(table))
    for figure in (*section.panels, *section.figures):
        if figure in images:
            yield f"![Figure]({quote(images[figure])})"
        elif not images:
            yield _code(draw_plain(figure, 72, 18, False))
    yield from map(_escape, section.details)


def _table(table: Table) -> str:
    columns = text_columns(table, ascii_only=False)
    cells = [
        [
            _escape(column.heading),
            "--:" if column.numeric else ":--",
            *(cell if column.numeric else _escape(cell) for cell in column.cells),
        ]
        for column in columns
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*cells, strict=True))


def _items(texts: Iterable[str]) -> str:
    return "\n".join(f"- {_escape(text)}" for text in texts)


def _code(lines: Iterable[str]) -> str:
    body = "\n".join(line.rstrip() for line in lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}text\n{body}\n{fence}"


def _escape(text: str) -> str:
    return _MARKUP.sub(lambda found: "\\" + found[0], printable(text))
