"""What a rerun needs, as lines for people."""

from collections.abc import Sequence

from rich.cells import cell_len, chop_cells

from wmtui.datasets import shell
from wmtui.tui.document.report import Report
from wmtui.tui.text import printable


def provenance_lines(report: Report) -> list[str]:
    facts = report.provenance
    if not facts:
        return []
    lines = [f"wmtui {facts['version']} (source {facts['source_hash']}), seed {facts['seed']}"]
    if facts["data"] is not None:
        lines.append(f"Data: {facts['data']} (hash {facts['data_hash']})")
    settings = facts["settings"]
    assert isinstance(settings, dict)
    listed = [f"{name}={_value(value)}" for name, value in settings.items() if name != "seed"]
    return [*lines, f"Settings: {' '.join(listed)}"] if listed else lines


def _value(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, value)) or "none"
    return "auto" if value is None else str(value)


def command_lines(words: Sequence[str], width: int) -> list[str]:
    """The command, broken with backslashes so that it can still be pasted into a shell."""
    if shell.ON_WINDOWS:  # whose two shells continue a line in different ways
        return [printable(shell.join(words))]
    lines = [""]
    for word in words:
        if lines[-1]:
            lines[-1] += " "
        whole = _quote(word)
        # Quoting can lengthen a character up to tenfold.
        pieces = [whole] if cell_len(whole) < width - 2 else map(_quote, chop_cells(word, 8))
        for piece in pieces:
            if cell_len(lines[-1] + piece) > width - 2:
                lines[-1] += "\\"
                lines.append("")
            lines[-1] += piece
    return lines


def _quote(word: str) -> str:
    if printable(word) == word:
        return shell.quote(word)
    return "$'" + printable(word.replace("\\", "\\\\").replace("'", "\\'")) + "'"
