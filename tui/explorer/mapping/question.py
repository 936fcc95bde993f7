"""A check's finding as a question, with a number for each answer."""

from rich.table import Table
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Static

from wmtui.datasets import shell
from wmtui.datasets.checks.findings import Finding
from wmtui.tui.explorer.dialog import plain
from wmtui.tui.theme import styles_of
from wmtui.tui.widgets.lines import cropped

NUMBERS = range(1, 10)
_LONGEST_OPTIONS = 100
"""A remedy for each of 40 subjects would push the other answers off the screen."""


class _Answer(Static):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number

    def on_click(self) -> None:
        self.app.simulate_key(str(self.number))


class Question(VerticalGroup):
    DEFAULT_CSS = """
    Question { display: none; padding: 0 1; }
    Question #found { max-height: 40vh; color: $warning; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._text, self._answers = Static(id="found"), [_Answer(number) for number in NUMBERS]

    def compose(self) -> ComposeResult:
        yield self._text
        yield from self._answers

    def show(self, finding: Finding | None) -> None:
        self.display = finding is not None
        if finding is None:
            return
        self._text.update(plain(self, finding.text[:1].upper() + finding.text[1:]))
        styles, choices = styles_of(self.app), finding.choices
        for answer in self._answers:
            answer.display = answer.number <= len(choices)
        for answer, (case, words) in zip(self._answers, choices, strict=False):
            options = plain(self, cropped(shell.join(words), _LONGEST_OPTIONS))
            options.stylize(styles.muted)
            row = Table.grid(padding=(0, 1))
            row.add_column(style=styles.accent)
            row.add_column(overflow="fold")
            row.add_row(f" {answer.number}", plain(self, f"{case}: ") + options)
            answer.update(row)
