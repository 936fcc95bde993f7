import json
import re

import pytest

import wmtui
from tests.driving import explorer, go_to, screen_text, settled, until
from wmtui.tui.analyses import analysis_named
from wmtui.tui.explorer.session import Session


def settings_of(name, **values):
    return analysis_named(name).settings(**values)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


async def test_a_newcomer_sees_fitted_subjects_with_their_own_numbers():
    estimates = wmtui.capacity("demo-slots", calibration=0)["capacities"]
    async with explorer() as pilot:
        await until(pilot, lambda: "K_Pm" in screen_text(pilot))
        for key, index in [("1", 0), ("]", 1), ("[", 0), ("[", 11)]:
            await pilot.press(key)
            text = screen_text(pilot)
            assert f"SIMULATED  demo-slots · subject {index + 1} of 12" in text
            assert f"K_Pm = {estimates['k_pm'][index]:.2f}" in text


async def test_a_row_or_a_point_leads_to_its_subject():
    async with explorer("demo-slots", size=(140, 40), view="Capacity: Subjects") as pilot:
        await settled(pilot)
        await pilot.press("down", "down", "enter")
        workspace = pilot.app.main.workspace
        assert (workspace.subject.subject, workspace.current.view.tab) == ("3", "Fits")
        await go_to(pilot, "Capacity: Study")
        lines = screen_text(pilot).split("\n")
        marks = ((re.search("[▘▝▖▗]", line), y) for y, line in enumerate(lines))
        await pilot.click(offset=next((mark.start(), y) for mark, y in marks if mark))
        await pilot.pause()
        highest = wmtui.capacity("demo-slots", calibration=0)["capacities"].nlargest(3, "k_pm")
        assert workspace.current.view.tab == "Fits"
        assert workspace.subject.subject in set(highest["subject"])


async def test_settings_and_exclusions_reach_the_export(tmp_path):
    async with explorer("demo-slots") as pilot:
        await pilot.press("x")
        await until(pilot, lambda: pilot.app.main.workspace.dataset.excluded)
        assert "Subject 1 is excluded" in screen_text(pilot)
        await pilot.press("s", "x")
        assert "--calibration must be a whole number" in screen_text(pilot)
        await pilot.press("enter", "backspace", "3", "9")
        assert "wmtui capacity demo-slots --exclude 1 --calibration 39" in screen_text(pilot)
        await pilot.press("enter", "e", *"out.json", "enter")
        await until(pilot, (tmp_path / "out.json").exists)
        await settled(pilot)
    exported = json.loads((tmp_path / "out.json").read_text())["tables"]["tests"][0]
    expected = wmtui.capacity("demo-slots", exclude=1, calibration=39)["tests"].iloc[0]
    assert (exported["n"], exported["p_calibrated"]) == (11, expected["p_calibrated"])


@pytest.mark.parametrize(("answer", "kept"), [("n", True), ("y", False)])
async def test_export_asks_before_replacing(tmp_path, answer, kept):
    path = tmp_path / "demo-slots-capacity.txt"
    path.write_text("mine")
    async with explorer("demo-slots") as pilot:
        await pilot.press("e", "enter")
        await until(pilot, lambda: "Replace?" in screen_text(pilot))
        await pilot.press(answer)
        await settled(pilot)
    assert (path.read_text() == "mine") is kept


async def test_an_unfinished_result_is_marked_and_never_exported(tmp_path):
    endless = settings_of("capacity", calibration=99_999)
    async with explorer("demo-slots") as pilot:
        pilot.app.main.workspace.change_settings(endless)
        await pilot.press("1")
        await until(pilot, lambda: "K_Pm" in screen_text(pilot))
        await pilot.press("e", "enter", "c")
        await settled(pilot)
        assert "unfinished: r resumes" in screen_text(pilot)
        assert "Nothing was exported" in screen_text(pilot)
        await pilot.press("r")
        assert pilot.app.main.jobs.active
    assert not list(tmp_path.iterdir())


async def test_a_report_goes_to_the_clipboard():
    async with explorer("demo-slots") as pilot:
        await pilot.press("y")
        await until(pilot, lambda: pilot.app.clipboard)
    assert pilot.app.clipboard == str(wmtui.capacity("demo-slots"))


async def test_jobs_queue_and_each_can_be_cancelled():
    async with explorer("demo-slots") as pilot:
        main = pilot.app.main
        main.workspace.change_settings(settings_of("capacity", calibration=99_999))
        main.workspace.change_settings(settings_of("montecarlo", repetitions=100_000))
        await pilot.press("1")
        main.workspace.start("montecarlo")
        await pilot.press("j")
        await until(
            pilot, lambda: re.search("Monte Carlo · demo-slots +queued", screen_text(pilot))
        )
        await pilot.press("down", "c")
        assert [job.title for job in main.jobs.active] == ["Capacity · demo-slots"]


async def test_the_next_launch_returns_to_the_same_place():
    async with explorer("demo-variable-precision") as pilot:
        pilot.app.main.workspace.change_settings(settings_of("capacity", calibration=39))
        await pilot.press("x", "]", "]", "2")
        await settled(pilot)
        before = screen_text(pilot)
    async with explorer() as pilot:
        await settled(pilot)
        assert screen_text(pilot) == before


async def test_a_lost_data_set_or_damaged_session_still_opens_the_demo(home):
    session = {"format": 1, "theme": "", "places": [{"source": ["/no/such/file.csv"]}]}
    for content in (json.dumps(session), "{"):
        (home / "session.json").write_text(content)
        async with explorer() as pilot:
            assert pilot.app.main.workspace.whole.name == "demo-slots"
    assert Session.read().places[-1].source == ["demo-slots"]


async def test_the_explorer_works_where_nothing_can_be_stored(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("WMTUI_HOME", str(tmp_path / "file" / "home"))
    async with explorer() as pilot:
        await until(pilot, lambda: "Your place cannot be kept" in screen_text(pilot))
        await until(pilot, lambda: "K_Pm" in screen_text(pilot))


async def test_the_browser_previews_and_opens_data():
    async with explorer() as pilot:
        await pilot.press("d", "down")
        await until(pilot, lambda: "Errors (mean size" in screen_text(pilot))
        assert "variable-precision model" in re.sub(r"[\s│]+", " ", screen_text(pilot))
        await pilot.press("enter")
        await until(pilot, lambda: "demo-variable-precision · subject 1" in screen_text(pilot))


async def test_the_browser_installs_a_published_study(shared):
    async with explorer() as pilot:
        await pilot.press("d", "home", "down", "down")
        await until(pilot, lambda: "Not installed" in screen_text(pilot))
        await pilot.press("F")
        pilot.app.screen.form.controls["folder"].value = str(shared / "data")
        await pilot.press("enter")
        await until(pilot, lambda: "zhang2008 · subject 1 of 8" in screen_text(pilot))


async def test_a_failure_shows_its_cause_and_the_app_lives_on():
    async with explorer("bays2018") as pilot:
        assert "bays2018" in screen_text(pilot)
        assert "not installed" in screen_text(pilot)
        await pilot.press("]", "e", "s", "d")
        assert "Data sets" in screen_text(pilot)


async def test_help_and_the_palette_follow_the_view():
    async with explorer("demo-slots") as pilot:
        await pilot.press("ctrl+p", *"Capacity: Tests")
        await settled(pilot)
        await pilot.press("enter")
        await until(pilot, lambda: pilot.app.main.workspace.current.name == "Capacity: Tests")
        await pilot.press("?")
        assert "Capacity: Tests" in screen_text(pilot)


async def test_the_report_follows_what_was_explored():
    chosen = [settings_of("capacity", calibration=39), settings_of("report", repetitions=100)]
    async with explorer("demo-slots", settings=chosen, view="Report: Preview") as pilot:
        await settled(pilot)
        assert "Report on demo-slots" in screen_text(pilot)
        lines = pilot.app.screen.query_one("Document").lines
    assert "--repetitions 100 --set capacity.calibration=39" in "".join(lines)
