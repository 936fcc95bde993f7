"""The tabs that a design gets, the variables that they follow, and a plot on the whole screen."""

import base64
import io
import re

import pytest
from PIL import Image
from rich.style import Style
from textual import events
from textual.command import CommandList

from tests.driving import explorer, go_to, screen_text, settled, until
from wmtui.engine.capacity.analysis import CapacitySettings
from wmtui.tui.explorer.graphics import QUESTIONS
from wmtui.tui.explorer.keyboard import Keyboard
from wmtui.tui.explorer.zoom import Zoom

QUICK = [CapacitySettings(calibration=0)]


@pytest.mark.parametrize(
    ("data", "has", "lacks"),
    [
        (["demo-slots", "demo-biases"], {"Capacity", "Biases"}, set()),
        (["demo-ageing"], {"Effects", "People"}, {"Capacity"}),
        (["demo-change-detection"], {"Fits"}, {"Capacity", "Biases"}),
        (["demo-clear-clusters"], {"Recall", "Prediction"}, {"Models"}),
    ],
)
async def test_tabs_follow_the_design_and_fit_80_columns(data, has, lacks):
    async with explorer(*data, settings=QUICK) as pilot:
        workspace = pilot.app.main.workspace
        await until(pilot, lambda: "Report" in screen_text(pilot).split("\n")[1])
        assert has <= set(workspace.tabs) and not lacks & set(workspace.tabs)
        assert all(tab in screen_text(pilot).split("\n")[1] for tab in workspace.tabs)
        for tab in workspace.tabs:
            assert sum(len(each.view.title) + 2 for each in workspace.views_in(tab)) <= 80


async def test_the_variables_are_set_once_and_remembered():
    async with explorer("demo-ageing", view="Data: Problems") as pilot:
        await pilot.press("v", "space", "right", "space", "down", "space", "enter")
        chosen = pilot.app.main.workspace.chosen
        await until(pilot, lambda: chosen["fit"].by)
        assert chosen["fit"].by == chosen["compare"].by == chosen["contrast"].across
        assert set(chosen["multilevel"].by) == {"group", "cue"} and chosen["contrast"].by == ()
        assert chosen["contrast"].covariates == chosen["multilevel"].covariates == ("span",)
        await go_to(pilot, "Models: Fit")
        await settled(pilot)
        assert "retro" in screen_text(pilot)
    async with explorer("demo-ageing") as pilot:
        assert pilot.app.main.workspace.design.covariates == ("span",)


async def test_any_plot_fills_the_screen_and_follows_the_subject():
    async with explorer("demo-slots", settings=QUICK) as pilot:
        await settled(pilot)
        await pilot.press("z", "right")
        await until(pilot, lambda: "plot 2 of 8" in screen_text(pilot))
        first = screen_text(pilot)
        assert "N = 2" in first and "N = 1" not in first
        await pilot.press("]")
        await until(pilot, lambda: "subject 2 of" in screen_text(pilot))
        assert screen_text(pilot).split("\n")[2:] != first.split("\n")[2:]
        await pilot.press("z")
        await until(pilot, lambda: "1 Fits" in screen_text(pilot))


@pytest.mark.parametrize(
    ("answers", "start"),
    [
        ("\x1bP>|XTerm(379)\x1b\\\x1b[6;16;8t\x1b[?63;1;4;6c", "\x1bP"),
        ("\x1bP>|kitty(0.40.1)\x1b\\\x1b[6;16;8t\x1b[?62;c", "\x1b_G"),
        ("\x1bP>|tmux 3.5\x1b\\\x1b[6;16;8t\x1b[?1;2;4c", None),
        ("\x1b[6;16;8t\x1b[?64;1;42c", None),
        ("", None),
    ],
)
async def test_a_picture_goes_only_to_a_terminal_that_said_it_could(answers, start, monkeypatch):
    sent = []
    monkeypatch.setattr(Zoom, "_write", lambda _, codes: codes and sent.append(codes))
    monkeypatch.setattr("wmtui.tui.explorer.zoom._STEADY_SECONDS", 0.01)
    async with explorer("demo-slots", view="Data: Subject") as pilot:
        await settled(pilot)
        await pilot.press("z")
        await until(pilot, lambda: "plot 1 of" in screen_text(pilot))
        for message in Keyboard().feed(answers.encode()):
            pilot.app.post_message(message)
        if start is None:
            await pilot.pause(0.1)
            await settled(pilot)
            assert sent == [QUESTIONS]
            return
        await until(pilot, lambda: len(sent[-1]) > 1000)
        assert start in sent[-1]
        if start == "\x1b_G":
            png = base64.b64decode("".join(re.findall(r"m=[01];([^\x1b]*)", sent[-1])))
            assert Image.open(io.BytesIO(png)).size == pytest.approx((78 * 8, 348), abs=1)
            await pilot.press("z")
            assert "a=d" in sent[-1]


async def test_a_click_on_a_command_that_has_gone_is_ignored_and_on_another_is_not():
    async with explorer("demo-slots", view="Data: Problems") as pilot:
        await pilot.press("ctrl+p")
        commands = pilot.app.screen.query_one(CommandList)
        await until(pilot, lambda: commands.option_count > 3)
        palette, (x, y) = pilot.app.screen, commands.region.offset
        for option, stays_open in ((999, True), (0, False)):
            style = Style(meta={"option": option})
            click = events.Click(commands, x, y, 0, 0, 1, False, False, False, style=style)
            commands.post_message(click)
            await pilot.pause(0.1)
            await until(pilot, lambda wanted=stays_open: (pilot.app.screen is palette) == wanted)
