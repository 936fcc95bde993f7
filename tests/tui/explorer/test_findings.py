"""The mapping screen's questions."""

import numpy as np
import pandas as pd
import pytest

from tests.driving import explorer, screen_text, until
from tests.experiments import assert_holds, colours, opened
from tests.tui.explorer.test_opening import current, mapping, result
from wmtui.datasets.checks.findings import Finding, Refusal, Remedy
from wmtui.datasets.opening import Opened
from wmtui.datasets.options import FileOptions
from wmtui.engine.settings import fields_of
from wmtui.tui.explorer.mapping.choices import OFFERED, for_other_files, with_words
from wmtui.tui.explorer.mapping.pictures import picture_chart

FRAME = colours(900)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


async def answer(pilot, option):
    """Presses the number that is shown beside the option."""
    (line, *_) = (line for line in screen_text(pilot).splitlines() if f": {option}" in line)
    await pilot.press(line.split()[0])
    await current(pilot)


async def test_each_answer_brings_the_next_finding_and_can_be_taken_back():
    frame = FRAME.copy()
    is_mirrored = frame["subject"] == "s2"
    frame.loc[is_mirrored, "response"] = (360 - frame["response"]) % 360
    pd.concat([frame, frame[:100]]).to_csv("a.csv", index=False)
    async with explorer("a.csv") as pilot:
        await current(pilot)
        screen, first = pilot.app.screen, screen_text(pilot)
        await answer(pilot, "--drop-repeats")
        assert "The values in question  ↑ response" in screen_text(pilot)
        await pilot.press("u")
        await current(pilot)
        assert screen_text(pilot) == first
        await answer(pilot, "--drop-repeats")
        await answer(pilot, "--recode")
        assert "Errors (mean size" in screen_text(pilot)
        assert "1-9" not in screen_text(pilot)
        command = screen.command
        await pilot.press("1", "o")
        await until(pilot, lambda: pilot.app.main.workspace)
        dataset = pilot.app.main.workspace.whole
    assert_holds(dataset, FRAME)
    assert opened("a.csv", command.partition("a.csv")[2]).trials.digest == dataset.trials.digest


async def test_a_finding_without_a_picture_shows_the_rows_and_a_click_answers_it():
    frame = FRAME.copy()
    frame.loc[:99, "subject"] = "S1"
    frame.to_csv("a.csv", index=False)
    async with mapping("a.csv") as pilot:
        lines = screen_text(pilot).splitlines()
        assert any(str(FRAME["target"][0]) in line for line in lines)
        await pilot.click(offset=(9, next(y for y, s in enumerate(lines) if "--merge-labels" in s)))
        await current(pilot)
        assert len((await result(pilot, "o")).trials.subjects) == 3


async def test_a_finding_s_text_is_text_and_only_its_numbers_answer_it(monkeypatch):
    def refuse(*_):
        remedy = Remedy("If [b]so", ["--missing", "[/x]"])
        raise Refusal("a.csv", Finding("pile", "In [red]s\x1b[2J1.", [remedy]))

    monkeypatch.setattr(Opened, "mapped", refuse)
    FRAME.to_csv("a.csv", index=False)
    async with mapping("a.csv") as pilot:
        text, screen = screen_text(pilot), pilot.app.screen
        assert "In [red]s" in text and "If [b]so: --missing '[/x]'" in text and "\x1b" not in text
        await pilot.press("3", "u", "o")
        assert screen.command == "wmtui check a.csv" and screen.is_active
        screen.action_answer(1)
        screen.draft.job = object()  # the next finding is not yet on the screen
        screen.action_answer(2)
        assert screen.draft.options == FileOptions(missing=("[/x]",))


@pytest.mark.parametrize(
    ("before", "words", "after"),
    [
        ("--missing 999", "--missing 0 --missing 999", "--missing 999 --missing 0"),
        ("--accept pile", "--accept range", "--accept pile --accept range"),
        ("--unit degrees --period 360", "--steps 512", "--period 360 --steps 512"),
        ("--period 360", "--period 180 --doubled", "--period 180 --doubled"),
        ("--period 180 --doubled", "--period 360", "--period 360"),
        ("--subject id", "--subject-pattern {subject}_*", "--subject-pattern {subject}_*"),
        ("--center 1,2 --ring 13", "--center 3,4 --ring 360", "--center 3,4"),
    ],
)
def test_a_remedy_adds_to_lists_and_replaces_what_it_contradicts(before, words, after):
    options = with_words(FileOptions.from_arguments(before.split()), words.split())
    assert options == FileOptions.from_arguments(after.split())


def test_answers_do_not_pass_to_other_files():
    answered = FileOptions(period=360, accept=("pile",), recode=("response=mirror",))
    assert for_other_files(answered) == FileOptions(period=360)


def test_every_option_is_offered():
    names = {field.name for field in fields_of(FileOptions)}
    assert set().union(*OFFERED.values()) == names - {"mapping"}


def test_a_picture_skips_what_cannot_be_drawn():
    x, y = np.array([[1, np.nan, 3, 4], [1, 2, np.inf, 4]])
    assert picture_chart({"x": x, "y": y}).layers[0].x.tolist() == [1, 4]
    assert picture_chart({"x": x}).layers[0].heights.sum() == pytest.approx(100)
    assert picture_chart({}) is picture_chart({"x": x[1:2]}) is None


def test_a_histogram_picks_out_a_pile():
    errors = np.arange(-90.0, 90)
    assert len(picture_chart({"error": errors}).layers) == 1
    _, pile = picture_chart({"error": np.append(errors, np.zeros(20))}).layers
    assert (pile.label, pile.heights.sum()) == ("exactly 0", 10.5)
