"""The main screen's keys, and the palette entries made from whichever keys apply."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

MAIN_KEYS: list[BindingType] = [
    Binding(
        "right_square_bracket",
        "subject(1)",
        "subject",
        key_display="[ ]",
        tooltip="next subject (or previous)",
    ),
    Binding("left_square_bracket", "subject(-1)", show=False),
    Binding("tab", "view(1)", "view", tooltip="next view (shift: back)"),
    Binding("shift+tab", "view(-1)", show=False),
    *(
        Binding(str(n), f"tab({n})", "tab by number", show=False, key_display="1-9")
        for n in range(1, 10)
    ),
    Binding("z", "zoom", "zoom", tooltip="enlarge a plot"),
    Binding("d", "browse", "data", tooltip="browse data sets"),
    Binding("e", "export", "export", tooltip="export report, figures"),
    Binding("s", "settings", "settings", tooltip="analysis settings"),
    Binding("v", "design", "variables", tooltip="factors and covariates"),
    Binding("o", "open", "open", tooltip="open your own files"),
    Binding(
        "right_curly_bracket",
        "study(1)",
        "study",
        key_display="{ }",
        tooltip="next study (or previous)",
    ),
    Binding("left_curly_bracket", "study(-1)", show=False),
    Binding("x", "exclude", "exclude", tooltip="exclude, restore subject"),
    Binding("r", "run", "run", tooltip="run or resume analysis"),
    Binding("y", "copy", "copy", tooltip="copy report"),
    Binding("j", "jobs", "jobs", tooltip="background jobs"),
    Binding("c", "cancel", "cancel", tooltip="cancel the running job"),
    Binding("question_mark", "help", "help", tooltip="explain this view"),
    Binding("q", "app.quit", "quit"),
]


# Textual's own: copying a selection, which is switched off, and a third way to quit.
UNLISTED_KEYS = ("super+c", "ctrl+q")


def key_commands(screen: Screen[Any]) -> Iterator[SystemCommand]:
    app = screen.app
    actions = {
        (binding.tooltip or binding.description): (node, binding)
        for node, binding, _, _ in reversed(screen.active_bindings.values())
        if binding.description and node is not app and not binding.key.isdigit()
    }
    for meaning, (node, binding) in actions.items():
        if binding.action != "app.quit" and binding.key not in UNLISTED_KEYS:
            run = partial(app.run_action, binding.action, node)
            key = f"Key: {app.get_key_display(binding)}"
            yield SystemCommand(meaning[0].upper() + meaning[1:], key, run)
