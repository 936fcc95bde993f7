"""The data set browser: demos, the published catalogue and the user's library, with previews."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from wmtui.datasets.index import Listing, available
from wmtui.engine.settings import Settings, setting
from wmtui.tui.explorer.dialog import Dialog
from wmtui.tui.explorer.session import Launch
from wmtui.tui.explorer.settings import SettingsDialog
from wmtui.tui.running.jobs import Job, at_once
from wmtui.tui.widgets.figure import FigureView

if TYPE_CHECKING:
    from wmtui.engine.work import Work
    from wmtui.tui.explorer.host import Host
    from wmtui.tui.plots.figures import Figure

_GROUPS = {
    "imported": "Yours",
    "collection": "Published",
    "published": "Published",
    "demo": "Simulated",
}


@dataclass(frozen=True, kw_only=True)
class _Source(Settings):
    folder: str = setting(
        "", "A folder that holds the published files, at any depth.", option="--from"
    )


class _Names(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", "open", key_display="enter")
    ]


class Browser(Dialog[None]):
    DEFAULT_CSS = """
    Browser > #frame { width: 120; height: 32; }
    Browser OptionList {
        width: 32; height: 1fr; max-height: 100%;
        background: transparent; scrollbar-size-vertical: 1;
    }
    Browser #about { max-height: 50%; margin-bottom: 1; }
    Browser #preview { padding-left: 2; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "fetch", "download"),
        Binding("F", "fetch_from", "install from a folder"),
        Binding("o", "open_file", "your own files"),
        Binding("d,q", "close", show=False),
    ]
    heading = "Data sets"

    def __init__(self, main: Host, current: str) -> None:
        super().__init__()
        self._main, self._current = main, current
        self._listings = {listing.name: listing for listing in available()}
        self._list, self._about = _Names(compact=True), Static(id="about")
        self._figure = FigureView()

    def body(self) -> ComposeResult:
        yield Horizontal(self._list, Vertical(self._about, self._figure, id="preview"))

    def on_mount(self) -> None:
        for group in dict.fromkeys(_GROUPS.values()):
            members = [each for each in self._listings.values() if _GROUPS[each.origin] == group]
            if members:
                self._list.add_option(Option(self.text(group, "bold"), disabled=True))
            for each in members:
                name = self.text(f"{' ' if each.installed else '↓'} {each.name}")
                self._list.add_option(Option(name, each.name))
        first = self._current if self._current in self._listings else next(iter(self._listings))
        self._list.highlighted = self._list.get_option_index(first)

    @property
    def _chosen(self) -> Listing | None:
        option = self._list.highlighted_option
        return self._listings[option.id] if option and option.id else None

    def on_option_list_option_highlighted(self) -> None:
        if entry := self._chosen:
            self._figure.show(None)
            self._about.update(self.text(entry.name, "bold"))
            self._main.jobs.start(
                "Preview", at_once(partial(_preview, entry)), partial(self._show, entry)
            )
            self.refresh_bindings()

    def _show(self, entry: Listing, job: Job[tuple[str, Figure | None]]) -> None:
        if self.is_attached and entry is self._chosen:
            text, figure = job.result or (job.cause, None)
            self._about.update(
                self.text("") + self.text(f"{entry.name}\n", "bold") + self.text(text)
            )
            self._figure.show(figure)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # An installed study too, since an earlier wmtui may have kept less of it.
        is_published = self._chosen and self._chosen.origin in ("published", "collection")
        return not action.startswith("fetch") or bool(is_published)

    def on_option_list_option_selected(self) -> None:
        if self._chosen and self._chosen.installed:
            self._main.open(Launch((self._chosen.name,)))
            self.close()
        else:
            self.action_fetch()

    def action_fetch(self, folder: str | None = None) -> None:
        if (entry := self._chosen) is None:
            return
        main = self._main

        def fetching() -> Work[tuple[str, ...]]:
            from wmtui.datasets.published.fetch import fetch

            return fetch(entry.name, folder)

        def fetched(job: Job[tuple[str, ...]]) -> None:
            if job.state == "finished":
                main.open(Launch((entry.name,)))
            elif job.cause:
                main.tell(job.cause, error=True)

        main.jobs.start(f"Fetching {entry.name}", fetching, fetched)
        self.close()

    def action_fetch_from(self) -> None:
        def chosen(source: _Source | None) -> None:
            if source:
                self.action_fetch(source.folder or ".")

        effect = "Each file is checked against its published hash."
        self.app.push_screen(
            SettingsDialog("Install from a folder", _Source(), lambda _: effect), chosen
        )

    def action_open_file(self) -> None:
        self.close()
        self._main.action_open()


def _preview(entry: Listing) -> tuple[str, Figure | None]:
    from wmtui.datasets.load import load
    from wmtui.tui.document.kinds import presenter_of
    from wmtui.tui.document.listings import description

    if entry.installed:
        return description(entry), presenter_of(load([entry.name])).glance()
    return f"Not installed. Press f to download it.\n{description(entry)}", None
