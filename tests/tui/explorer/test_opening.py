import shlex
from contextlib import asynccontextmanager

import numpy as np
import pytest
from textual import events
from textual.app import App

from tests.driving import explorer, go_to, screen_text, settled, until
from tests.experiments import LAB_FILES, assert_holds, assert_right_answer, colours, opened
from wmtui.datasets.load import load
from wmtui.datasets.saved_mappings import saved_names
from wmtui.tui.explorer.dialog import Confirm
from wmtui.tui.explorer.mapping import OpenScreen
from wmtui.tui.explorer.mapping.choices import asked_for

FRAME = colours()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "raw").mkdir()
    FRAME.rename(columns={"set_size": "[b]k"}).to_csv("raw/mine.csv", index=False)
    return tmp_path


@asynccontextmanager
async def mapping(*paths):
    """The screen by itself. What it hands back becomes the app's return value."""
    app = App()
    async with app.run_test(size=(80, 24), notifications=True) as pilot:
        await app.push_screen(OpenScreen(list(map(str, paths))), app.exit)
        await current(pilot)
        yield pilot


async def current(pilot):
    def is_current():
        screen = pilot.app.screen
        return isinstance(screen, OpenScreen) and screen.draft.paths and screen.draft.is_current

    await until(pilot, is_current)


async def type_in(pilot, text):
    await pilot.pause()
    pilot.app.focused.post_message(events.Paste(text))
    await pilot.pause()
    await pilot.press("enter")


async def set_option(pilot, option, text):
    pilot.app.screen.fields.go_to(*asked_for(option))
    await pilot.press("enter")
    await type_in(pilot, text)
    await current(pilot)


async def result(pilot, *keys):
    await pilot.press(*keys)
    await until(pilot, lambda: pilot.app.return_value)
    return pilot.app.return_value


@pytest.mark.parametrize("name", LAB_FILES)
async def test_each_lab_file_gives_its_right_answer(shared, name):
    words = LAB_FILES[name][0].split()
    async with mapping(shared / "data/lab-files" / name) as pilot:
        for option, text in zip(words[::2], words[1::2], strict=True):
            await set_option(pilot, option, text)
        assert "Errors (mean size" in screen_text(pilot)
        command = shlex.split(pilot.app.screen.command)
        dataset = await result(pilot, "o")
    assert_right_answer(dataset, name)
    assert opened(command[2], shlex.join(command[3:])).trials.digest == dataset.trials.digest


async def test_the_lab_s_locations(shared):
    async with mapping(shared / "data/lab-files/locations") as pilot:
        await set_option(pilot, "--where", "eventType=test1")
        frame = (await result(pilot, "o")).locations.frame
    distances = np.hypot(frame["x"] - frame["x_response"], frame["y"] - frame["y_response"])
    assert (len(frame), distances.count(), round(distances.mean(), 1)) == (648, 638, 136.0)


async def test_from_the_picker_to_the_check_and_an_exclusion(folder):
    async with explorer("demo-slots", view="Data: Problems") as pilot:
        await pilot.press("o", "r", "a", "enter")
        await until(pilot, lambda: "mine.csv" in screen_text(pilot))
        await pilot.press("down", "down", "enter")
        await current(pilot)
        assert "No column of set sizes" in screen_text(pilot)
        await pilot.press("enter", "k", "enter")
        await current(pilot)
        assert "wmtui check raw/mine.csv --set-size '[b]k'" in screen_text(pilot)
        await pilot.press("o")
        await until(pilot, lambda: pilot.app.main.workspace.whole.name == "mine")
        assert_holds(pilot.app.main.workspace.whole, FRAME)
        for view, words in [("Subject", "N = 3"), ("Subjects", "kurtosis"), ("Problems", "thin")]:
            await go_to(pilot, f"Data: {view}")
            await settled(pilot)
            assert words in screen_text(pilot)
        await pilot.press("x")
        await settled(pilot)
        assert "from 2 subjects" in screen_text(pilot)


async def test_the_histogram_follows_the_mapping(folder):
    FRAME.to_csv("tidy.csv", index=False)
    async with mapping("tidy.csv") as pilot:
        assert "(degrees)" in screen_text(pilot)
        right = pilot.app.screen.draft.preview.figure.layers[0].heights
        await set_option(pilot, "--target", "non_target_1")
        wrong = pilot.app.screen.draft.preview.figure.layers[0].heights
        assert right.max() > 15 > 8 > wrong.max()
        await pilot.press("backspace", "down", "down", "down", "right", "right")
        await current(pilot)
        assert "row 2: target is" in screen_text(pilot)
        await pilot.press("o")
        assert isinstance(pilot.app.screen, OpenScreen)
        assert_holds(await result(pilot, "left", "o"), FRAME)


async def test_a_mapping_is_saved_and_reused_and_an_import_asks_before_replacing(folder):
    async with mapping("raw/mine.csv") as pilot:
        await set_option(pilot, "--set-size", "2")
        await pilot.press("s")
        await type_in(pilot, "lab")
        await until(pilot, lambda: saved_names() == ["lab"])
        assert (await result(pilot, "i", "enter")).source == ("mine",)
    colours(seed=1).rename(columns={"set_size": "[b]k"}).to_csv("raw/mine.csv", index=False)
    async with mapping("raw/mine.csv") as pilot:
        await pilot.press("m", "down", "enter")
        await current(pilot)
        await pilot.press("i", "enter")
        await until(pilot, lambda: isinstance(pilot.app.screen, Confirm))
        assert_holds(load(["mine"]), FRAME)
        await result(pilot, "y")
    assert_holds(load(["mine"]), colours(seed=1))


async def test_an_unreadable_file_shows_its_cause_and_every_key_is_safe(folder):
    (folder / "bad.xlsx").write_bytes(b"PK no workbook")
    async with mapping("bad.xlsx") as pilot:
        assert "cannot be read as a workbook" in screen_text(pilot)
        await pilot.press("right", "o", "i", "s", ">", "up", "right", "?", "escape", "f", "escape")
        assert isinstance(pilot.app.screen, OpenScreen)
