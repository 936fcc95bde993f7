"""The file picker. The line holds a path, which the list completes as a shell would."""

import glob
import os
from pathlib import Path
from typing import NamedTuple

from textual.message import Message

from wmtui.tui.explorer.mapping.prompt import MOST_LISTED, Completing
from wmtui.tui.running.jobs import Job, Jobs, at_once


class Entry(NamedTuple):
    label: str
    remark: str
    path: str
    opens: bool = True
    """If not, choosing it goes into the folder."""


class Listed(Message):
    """A folder has been listed."""


class Picker(Completing):
    DEFAULT_CSS = "Picker OptionList { height: 55vh; }"

    def __init__(self, start: str = "") -> None:
        explanation = "Choose a file, a zip or a whole folder, or type a path or glob (data/*.csv)."
        super().__init__("Open your own files", explanation, start)
        self.line.select_on_focus = False
        self._jobs = Jobs(lambda: self.post_message(Listed()))
        self._entries: dict[str, Entry] = {}
        self.listed_for: str | None = None
        self._accept_when_listed = False

    def on_mount(self) -> None:
        self.line.placeholder = self.text(os.path.abspath("") + os.sep).plain  # noqa: PTH100
        self.type_in(self.line.value)
        self.on_input_changed()

    def on_input_changed(self) -> None:
        # A folder on a network drive can take seconds to list.
        typed = self.line.value
        self._jobs.start("Listing", at_once(lambda: entries(typed)), lambda j: self._show(typed, j))

    def on_listed(self) -> None:
        self._jobs.deliver()

    def _show(self, typed: str, job: Job[list[Entry]]) -> None:
        if typed != self.line.value or typed == self.listed_for:
            return
        found = job.result or [Entry(job.cause or "Nothing here matches.", "", typed, opens=False)]
        self._entries, self.listed_for = {each.label: each for each in found}, typed
        labels = {
            each.label: self.text(each.label.replace("\n", " "), "" if each.opens else "bold")
            + self.text(f"  {each.remark}", "dim")
            for each in found
        }
        self.offer(labels, highlight=True)
        if self._accept_when_listed:
            self.action_accept()

    def action_accept(self) -> None:
        self._accept_when_listed = self.listed_for != self.line.value
        if not self._accept_when_listed and self.highlighted:
            entry = self._entries[self.highlighted]
            if entry.opens:
                self.close(entry.path)
            else:
                self.type_in(entry.path)


def entries(typed: str) -> list[Entry]:
    """What the typed path could lead to: folders, and the files that wmtui reads."""
    from wmtui.datasets.files.sources import is_data_file, is_glob
    from wmtui.engine.trials import natural_order

    if is_glob(typed):
        matches = len(glob.glob(str(Path(typed).expanduser())))  # noqa: PTH207
        return [Entry(f"Open everything that matches {typed}", f"{matches:,} found", typed)]
    folder, start = os.path.split(typed)
    with os.scandir(Path(folder).expanduser()) as scanned:
        found = {each.name: each for each in scanned if start.casefold() in each.name.casefold()}
    folders, files = [], []
    for name in natural_order(found):
        path = os.path.join(folder, name)  # noqa: PTH118 - keeps the folder as it was typed
        if found[name].is_dir() and (name == start or not name.startswith(".")):
            folders.append(Entry(name + os.sep, "", path + os.sep, opens=False))
        elif found[name].is_file() and (name == start or is_data_file(name) or name[-4:] == ".zip"):
            files.append(Entry(name, _size(found[name].stat().st_size), path))
    listed = sorted([*folders, *files], key=lambda each: each.path.rstrip(os.sep) != typed)
    if start not in ("", "..", "~"):
        return listed[:MOST_LISTED]
    parent = os.path.normpath(Path(folder, os.pardir) if start != "~" else start)
    up = Entry(f"{start or os.pardir}{os.sep}", "", parent.rstrip(os.sep) + os.sep, opens=False)
    whole = Entry("Open this whole folder", "with its subfolders, as one data set", folder or ".")
    return [up] if start else [whole, up, *listed[:MOST_LISTED]]


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:,.0f} kB"
