"""Random keys, clicks and resizes while jobs run, and every view in every kind of terminal."""

import asyncio
import os
import random
import re
from contextlib import suppress

import pytest
from textual import events
from textual.errors import NoWidget
from textual.geometry import Size
from textual.keys import _character_to_key
from textual.pilot import OutOfBounds

from tests.driving import explorer, go_to, screen_text, until
from wmtui.engine.errors import InputError
from wmtui.engine.trials import Subject
from wmtui.tui.explorer.main import MainScreen
from wmtui.tui.explorer.stage import Stage
from wmtui.tui.widgets.page import Page

KEYS = [
    *"]]]][[[}{123456789xxrcjseydovzz?u+-<> ",
    *["tab", "tab", "tab", "shift+tab", "left", "right", "right", "up", "down", "enter"],
    *["pageup", "pagedown", "home", "end", "backspace", "ctrl+p", "ctrl+r"],
]
SIZES = [(80, 24), (140, 40), (110, 30), (40, 12), (20, 5), (3, 2), (1, 1), (200, 10), (30, 60)]
PRESSES = int(os.environ.get("STRESS_PRESSES", 500))
DATA = {"circular": ("demo-slots", "demo-variable-precision"), "location": ("demo-clear-clusters",)}


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def refuse(*_):
        raise InputError("Random keys download nothing.")

    monkeypatch.setattr("wmtui.datasets.published.fetch.fetch", refuse)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """Pilot would wait for the CPU to rest after each key, which the jobs never let it do."""
    for module in ("textual.pilot", "textual.app"):
        monkeypatch.setattr(f"{module}.wait_for_idle", lambda *_: asyncio.sleep(0.01))


@pytest.fixture
def mismatches(monkeypatch):
    """Whatever reaches a view with another subject, data set or settings than the header's."""
    found, present = [], Stage._present

    def checked(stage, entry, scene):
        workspace, outcome = stage.screen.workspace, scene.outcome
        expected = (workspace.subject, workspace.dataset, workspace.current)
        if (scene.subject, scene.dataset, entry) != expected or (
            outcome and (outcome.dataset, outcome.settings) != (scene.dataset, scene.settings)
        ):
            found.append(entry.name)
        present(stage, entry, scene)

    monkeypatch.setattr(Stage, "_present", checked)
    return found


def is_mislabelled(main):
    """Builds the page on screen again, for the subject that the header names."""
    page, header = main.stage.page, " ".join(label.text for label in main._header.left)
    if not (page and page.display):
        return False
    entry, _, run, result, finished, _ = main.stage._showing
    named = Subject(*re.search(r"(\S+) · subject (\S+)", header).groups())
    again = entry.view.page(run.request.outcome(result, finished=finished), named)
    return again.summary != page.section.summary


async def resize(pilot, size):
    pilot.app._driver._size = size
    pilot.app.post_message(events.Resize(Size(*size), Size(*size)))


@pytest.mark.parametrize("kind", DATA)
async def test_random_keys_crash_nothing_and_mislabel_nobody(kind, mismatches):
    chance = random.Random(f"{kind} {os.environ.get('STRESS_SEED', 1)}")
    async with explorer(*DATA[kind]) as pilot:
        app, main = pilot.app, pilot.app.main
        app.exit = lambda: None  # the palette and the footer can quit
        for press in range(PRESSES):
            in_dialog = not isinstance(app.screen, MainScreen)
            app.simulate_key("escape" if in_dialog and chance.random() < 0.5 else _key(chance))
            if chance.random() < 0.02:
                await resize(pilot, chance.choice(SIZES))
            if press % 10 == 0:
                await pilot.pause(0)
                size = app.screen.size
                await _click(
                    pilot,
                    offset=(
                        chance.randrange(size.width),
                        chance.randrange(max(size.height - 1, 1)),
                    ),
                )
                mismatches += [press] * is_mislabelled(main)
        await pilot.press(*["escape"] * 5)
        await until(
            pilot, lambda: not any(node.message_queue_size for node in (app, *app.screen_stack))
        )
        faults = [job.cause for job in main.jobs.listed if "fault in wmtui" in job.cause]
    assert (mismatches, faults, app.return_code or 0) == ([], [], 0)


async def _click(pilot, offset):
    with suppress(NoWidget, OutOfBounds):  # a resize overtook the click
        await pilot.click(offset=offset)


def _key(chance):
    key = chance.choice(KEYS)
    return _character_to_key(key) if len(key) == 1 else key


@pytest.mark.parametrize("kind", DATA)
async def test_every_view_fits_any_size_in_plain_ascii(kind, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with explorer(*DATA[kind], ascii_only=True, light=True) as pilot:
        main = pilot.app.main
        await pilot.press("x", "]")
        await until(pilot, lambda: main.workspace.dataset.excluded)
        for entry in main.workspace.views:
            await go_to(pilot, entry.name)
            job = main.workspace.start(entry.analysis.name).job
            await until(pilot, lambda job=job: job.result is not None or not job.active)
            main.jobs.cancel(job)
            await pilot.press("[", "]")
            assert "fault in wmtui" not in job.cause, entry.name
            assert screen_text(pilot).isascii(), entry.name
            if isinstance(page := pilot.app.focused, Page):
                for width, height in SIZES:
                    for _ in page._sheets:
                        page._sheet = (page._sheet + 1) % len(page._sheets)
                        page.draw(width, height)
                assert len(screen_text(pilot).split()) > 40, entry.name
