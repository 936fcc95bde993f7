"""The mapping screen: say which column is which, and watch the errors take shape."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Static

from wmtui.datasets import shell
from wmtui.datasets.options import DEFAULTS, FileOptions
from wmtui.datasets.saved_mappings import mapping_files, save_mapping, saved_names, with_mapping
from wmtui.engine.errors import InputError
from wmtui.tui.document.kinds import PRESENTERS
from wmtui.tui.explorer.dialog import plain
from wmtui.tui.explorer.help import HelpDialog
from wmtui.tui.explorer.mapping import choices
from wmtui.tui.explorer.mapping.choices import FIELDS, OFFERED
from wmtui.tui.explorer.mapping.draft import Draft
from wmtui.tui.explorer.mapping.naming import Naming
from wmtui.tui.explorer.mapping.picker import Picker
from wmtui.tui.explorer.mapping.prompt import Prompt
from wmtui.tui.explorer.mapping.question import NUMBERS, Question
from wmtui.tui.explorer.mapping.widgets import Fields, FirstRows, Item
from wmtui.tui.explorer.sizing import SteadySize
from wmtui.tui.widgets.bar import Bar, KeyBar, Label
from wmtui.tui.widgets.figure import FigureView

if TYPE_CHECKING:
    from wmtui.datasets.checks.findings import Finding
    from wmtui.datasets.dataset import Dataset
    from wmtui.datasets.importing import Imported
    from wmtui.datasets.mapping.build import Mapped

_KIND = "kind"
_HELP = """\
At the top are the first rows of your files, with the columns in use first. Below are the options. \
Those in brackets were recognised or inferred; any that is still needed is marked.

With the right columns, errors pile up at zero. A flat histogram means that the target and the \
response do not belong together, and a second peak at the edges means orientations read on a full \
circle.

When a check finds something odd, it says so. Press the number of the answer that is true of your \
experiment, and u to take it back. Each answer becomes an option in the command at the bottom.

Importing keeps the trials in your library under a name. A saved mapping reads more files like \
these, here or with --mapping NAME. Your files are never changed."""


class Advanced(Message):
    """A job has something new."""


class OpenScreen(SteadySize, Screen["Dataset | None"]):
    DEFAULT_CSS = """
    OpenScreen > Bar { background: $panel; }
    OpenScreen #middle { height: 1fr; border-top: solid $panel; border-bottom: solid $panel; }
    OpenScreen #message { max-height: 4; padding-right: 1; }
    OpenScreen #message.refusal { max-height: 100%; color: $warning; }
    OpenScreen #beside { height: 1fr; max-height: 100%; display: none; }
    OpenScreen #hint { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
    OpenScreen #command { height: auto; max-height: 3; padding: 0 1; color: $primary; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(n), f"answer({n})", "answer", key_display="1-9") for n in NUMBERS),
        Binding("u", "undo", "undo", tooltip="take back the last change"),
        Binding("enter", "edit", "set", key_display="enter", tooltip="choose or type a value"),
        Binding("right", "turn(1)", "try", key_display="←→", tooltip="try the next value"),
        Binding("left", "turn(-1)", show=False),
        Binding("o", "open", "open", tooltip="open without importing"),
        Binding("i", "import", "import", tooltip="import under a name"),
        Binding("s", "save", "save", tooltip="save this mapping"),
        Binding("m", "reuse", "mappings", tooltip="reuse a saved mapping"),
        Binding("f", "pick", "files", tooltip="choose other files"),
        Binding("backspace,delete", "clear", "automatic", tooltip="back to automatic"),
        Binding("greater_than_sign", "slide(3)", "columns", key_display="< >"),
        Binding("less_than_sign", "slide(-3)", show=False),
        Binding("y", "copy", "copy", tooltip="copy the command"),
        Binding("question_mark", "help", "help"),
        Binding("escape,q", "cancel", "cancel"),
    ]

    def __init__(self, paths: Sequence[str] = (), options: FileOptions | None = None) -> None:
        super().__init__()
        self.draft = Draft(paths, options or DEFAULTS, lambda: self.post_message(Advanced()))
        self.fields, self._rows, self._figure = Fields(), FirstRows(), FigureView()
        self._question, self._rows_beside = Question(), FirstRows(id="beside")
        self._header, self._message = Bar(), Static(id="message")
        self._hint, self._command = Static(id="hint"), Static(id="command")
        self._chosen_kind: str | None = None
        self._kind = next(iter(PRESENTERS))
        self._when_current: Callable[[Mapped], object] | None = None
        self._is_fresh = True
        self._mapping_files: tuple[Path, ...] = ()

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._rows
        yield self._question
        beside = Vertical(self._message, self._figure, self._rows_beside)
        yield Horizontal(self.fields, beside, id="middle")
        yield self._hint
        yield self._command
        yield KeyBar()

    def on_mount(self) -> None:
        options, self.draft.options = self.draft.options, replace(self.draft.options, mapping=None)
        self._apply_mapping(options)
        self.draft.earlier.clear()
        if self.draft.paths:
            self.draft.read()
        else:
            self.action_pick()

    def on_unmount(self) -> None:
        self.draft.close()

    def on_advanced(self) -> None:
        draft = self.draft
        draft.jobs.deliver()
        if draft.paths:
            self._show()
        if draft.job and not draft.opened:
            self.set_timer(0.25, self.on_advanced)  # the progress of a long read
        if draft.is_current and (waiting := self._when_current):
            self._when_current = None
            if draft.preview and draft.preview.mapped:
                waiting(draft.preview.mapped)
            else:
                self._refuse("The files cannot be used yet: see the message.")

    def _show(self) -> None:
        draft, preview, contents = self.draft, self.draft.preview, self.draft.contents
        refusal = draft.failure or (preview.refusal if preview else "")
        size = draft.job.status if draft.job and not contents else contents.size if contents else ""
        names = " ".join(Path(path).name or path for path in draft.paths)
        self._header.show([Label("Open", "accent"), Label(names, "strong")], [Label(size)])
        for rows in (self._rows, self._rows_beside):
            rows.show(contents.first_rows if contents else {}, preview.roles if preview else {})
        self._show_finding(draft.finding, has_picture=bool(preview and preview.figure))
        self._kind = self._chosen_kind or (preview and preview.kind) or self._kind
        wanted = [name for name in choices.asked_for(refusal) if name in OFFERED[self._kind]]
        self.fields.show(self._items(wanted))
        if self._is_fresh and (preview or draft.failure):
            self._is_fresh = False
            self.fields.go_to(min(wanted, key=OFFERED[self._kind].index, default="subject"))
        message = refusal or (preview.summary if preview else "Reading…")
        self._message.set_class(bool(refusal), "refusal")
        message = re.sub(
            "^(no|it|the|most|practice) ",
            lambda word: word[0].title(),
            message.removeprefix(f"{names}: "),
        )
        self._message.update(plain(self, message))
        self._figure.show(preview.figure if preview else None)
        self._command.update(plain(self, self.command))

    def _show_finding(self, finding: Finding | None, *, has_picture: bool) -> None:
        """It takes the place of the first rows, which move down if it has no picture."""
        self._question.show(finding)
        self._rows.display = self._message.display = finding is None
        self._figure.display = finding is None or has_picture
        self._rows_beside.display = not self._figure.display
        self.refresh_bindings()

    def _items(self, wanted: Sequence[str]) -> list[Item]:
        automatic = self.draft.preview.automatic if self.draft.preview else {}
        items = [Item(_KIND, "trials", PRESENTERS[self._kind].title, self._chosen_kind is None)]
        for name in OFFERED[self._kind]:
            given = choices.text_of(self.draft.options, name)
            value = given or (f"({automatic[name]})" if automatic.get(name) else "")
            items.append(Item(name, FIELDS[name].option[2:], value, not given, name in wanted))
        return items

    def on_fields_moved(self) -> None:
        name = self.fields.current
        hint = "The kind of response that the files hold."
        if name in FIELDS:
            hint = f"{FIELDS[name].option}: {FIELDS[name].help}"
        self._hint.update(plain(self, hint))

    @property
    def command(self) -> str:
        return shell.join(["wmtui", "check", *self.draft.paths, *self.draft.options.arguments()])

    def _tell(self, text: str) -> None:
        self.notify(plain(self, text).plain, markup=False)

    def _refuse(self, text: str) -> None:
        self.notify(plain(self, text).plain, severity="error", markup=False)

    def _change(self, options: Callable[[], FileOptions]) -> None:
        try:
            self.draft.change(options())
        except InputError as error:
            self._refuse(str(error))
        self.on_advanced()

    def _apply_mapping(self, options: FileOptions) -> None:
        self._mapping_files += mapping_files(options.mapping)
        self._change(lambda: with_mapping(options))

    def _set(self, name: str, text: str | None) -> None:
        if text is not None and name in FIELDS:
            self._change(lambda: choices.changed(self.draft.options, name, text))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "answer":
            finding = self.draft.finding
            return finding is not None and parameters[0] in range(1, len(finding.choices) + 1)
        return action != "undo" or bool(self.draft.earlier)

    def action_answer(self, number: int) -> None:
        draft = self.draft
        # A second press must not answer a finding that is already out of date.
        if draft.is_current and draft.finding:
            words = draft.finding.choices[number - 1].words
            self._change(lambda: choices.with_words(draft.options, words))

    def action_undo(self) -> None:
        self._chosen_kind = None
        self.draft.undo()
        self.on_advanced()

    def action_clear(self) -> None:
        self._set(self.fields.current, "")

    def action_turn(self, by: int) -> None:
        name, draft = self.fields.current, self.draft
        if name == _KIND:
            kinds = list(PRESENTERS)
            kind = self._chosen_kind = kinds[(kinds.index(self._kind) + by) % len(kinds)]
            self._change(lambda: choices.for_kind(draft.options, kind))
        elif name in FIELDS:
            columns = list(draft.contents.first_rows) if draft.contents else []
            if not (values := choices.alternatives(FIELDS[name], columns)):
                self.action_edit()
                return
            text = choices.text_of(draft.options, name)
            index = values.index(text) if text in values else 0
            self._set(name, values[(index + by) % len(values)])

    def action_edit(self) -> None:
        name, contents = self.fields.current, self.draft.contents
        if name not in FIELDS or FIELDS[name].kind is bool:
            self.action_turn(1)
            return
        field = FIELDS[name]
        suggestions = dict.fromkeys(map(str, field.choices), "")
        if contents and name in (*choices.COLUMNS, *choices.COLUMN_LISTS):
            suggestions = {each: "  ".join(cells) for each, cells in contents.first_rows.items()}
        elif contents and name == "where":
            preview = self.draft.preview
            advised = choices.filters_in(f"{preview.refusal} {preview.summary}" if preview else "")
            suggestions = dict.fromkeys([*advised, *contents.filters], "")
        text = choices.text_of(self.draft.options, name)
        separator = field.separator if field.many else ""
        explanation = (
            f"{field.help} Separate several with '{separator}'." if separator else field.help
        )
        prompt = Prompt(field.option, explanation, text, suggestions, separator=separator)
        self.app.push_screen(prompt, partial(self._set, name))

    def action_slide(self, by: int) -> None:
        self._rows.slide(by)
        self._rows_beside.slide(by)

    def action_pick(self) -> None:
        def picked(path: str | None) -> None:
            if path:
                self.draft.paths, self._is_fresh = (path,), True
                self.draft.options = choices.for_other_files(self.draft.options)
                self.draft.earlier.clear()
                self.draft.read()
            elif not self.draft.paths:
                self.dismiss(None)

        folder = str(Path(self.draft.paths[0]).parent) if self.draft.paths else "."
        self.app.push_screen(Picker("" if folder == "." else f"{folder.rstrip('/')}/"), picked)

    def _once_current(self, then: Callable[[Mapped], object]) -> None:
        """Never acts on a preview of earlier options."""
        self._when_current = then
        self.on_advanced()

    def _finish(self, dataset: Dataset | None) -> None:
        if dataset:
            dataset = replace(dataset, files=(*dataset.files, *self._mapping_files))
        if self.is_active:
            self.dismiss(dataset)

    def action_open(self) -> None:
        self._once_current(lambda mapped: self._finish(mapped.dataset))

    def action_cancel(self) -> None:
        self._finish(None)

    def action_import(self) -> None:
        def ask(mapped: Mapped) -> None:
            from wmtui.datasets.importing import import_files

            assert self.draft.opened
            store = partial(import_files, self.draft.opened, self.draft.options)
            explanation = "A name for the data set in your library. Its mapping is saved too."
            naming = Naming(self.app, self.draft.jobs, "Import", store, stored, self._refuse)
            naming.ask(explanation, mapped.dataset.name)

        def stored(imported: Imported) -> None:
            if imported.remark:
                self._tell(imported.remark)
            self._finish(imported.dataset)

        self._once_current(ask)

    def action_save(self) -> None:
        def ask(mapped: Mapped) -> None:
            store = partial(save_mapping, options=mapped.options)
            explanation = "A name for this mapping, to reuse with m or --mapping NAME."
            naming = Naming(self.app, self.draft.jobs, "Save mapping", store, saved, self._refuse)
            naming.ask(explanation, mapped.dataset.name)

        def saved(_: None) -> None:
            self._tell("The mapping is saved.")

        self._once_current(ask)

    def action_reuse(self) -> None:
        def chosen(name: str | None) -> None:
            if name:
                self._chosen_kind = None
                self._apply_mapping(FileOptions(mapping=name))

        names = dict.fromkeys(saved_names(), "")
        explanation = "Choose a saved mapping" if names else "None is saved yet. Save one with s"
        prompt = Prompt("Reuse a mapping", f"{explanation}, or type a mapping's path.", "", names)
        self.app.push_screen(prompt, chosen)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.command)
        self._tell("The command was sent to the terminal's clipboard.")

    def action_help(self) -> None:
        bindings = [active.binding for active in self.active_bindings.values()]
        self.app.push_screen(HelpDialog("Mapping your files", _HELP, bindings))
