import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from tests.driving import explorer, go_to, screen_text, settled, until
from wmtui.datasets.load import load
from wmtui.engine.contexts.analysis import analyse
from wmtui.engine.contexts.settings import SweepSettings
from wmtui.engine.contexts.simulate import simulate_locations
from wmtui.engine.work import Runner, finish
from wmtui.tui.analyses.contexts import live
from wmtui.tui.analyses.contexts.dials import DIALS
from wmtui.tui.analyses.contexts.live import LiveView
from wmtui.tui.analyses.contexts.probes import ProbeView

DEMO = "demo-clear-clusters"


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Playback's time stands still until a test moves it."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(live, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


async def opened(pilot):
    await settled(pilot)
    view = pilot.app.screen.query_one(LiveView)
    await until(pilot, lambda: view.frame)
    return view


async def recomputed(pilot, view):
    await until(
        pilot, lambda: pilot.app.main.workspace.current_run().request.settings == view.settings
    )
    await settled(pilot)


async def test_playing_follows_the_clock_and_drops_frames_on_a_slow_link(clock, monkeypatch):
    async with explorer(DEMO) as pilot:
        view = await opened(pilot)
        assert view.playing
        monkeypatch.setattr(live.link, "is_clear", lambda _: False)
        clock.now = 10
        await until(pilot, lambda: view.trial > 1)
        assert view.frame.trial == 1
        monkeypatch.setattr(live.link, "is_clear", lambda _: True)
        await until(pilot, lambda: view.frame.trial > 1)
        assert "Trial 31 of 200" in screen_text(pilot)
        await pilot.press("space")
        assert not view.playing
        await pilot.press("full_stop", "space")
        clock.now = 12
        await until(pilot, lambda: view.trial > 31)
        assert view.trial == 41
        clock.now = 1_000
        await until(pilot, lambda: not view.playing)
        assert "finished" in screen_text(pilot)
        await pilot.press("space")
        assert (view.trial, view.playing) == (1, True)


async def test_stepping_scrubbing_and_changing_subject():
    async with explorer(DEMO) as pilot:
        view = await opened(pilot)
        await pilot.press("left", "right", "right", "pagedown", "left")
        assert (view.frame.trial, view.playing) == (22, False)
        await pilot.press("right_square_bracket")
        await until(pilot, lambda: view.frame.stream.subject.subject == "2")
        assert view.frame.trial == 22
        await pilot.click(view.panel, offset=(view.panel.size.width, 1))
        assert view.frame.trial == 200
        text = screen_text(pilot)
        for words in (
            "Clusters",
            "Context just changed",
            "Effective sample",
            "Resampled",
            "M model",
        ):
            assert words in text
        fit = pilot.app.main.workspace.current_run().outcome.result.fits[view.frame.stream.subject]
        assert np.array_equal(view.frame.recalled, fit.stream.points[-1] + fit.picture.pull[-1])


async def test_the_dot_and_both_recalls_always_show():
    async with explorer(DEMO) as pilot:
        view = await opened(pilot)
        await pilot.press("home")
        for size in ((140, 40), (81, 30), (80, 24)):
            await pilot.resize_terminal(*size)
            await pilot.pause()
            for _ in range(25):
                arena = "".join(view.arena.drawing.lines).partition("M model")[0]
                assert [arena.count(glyph) for glyph in "◉MS"] == [1, 1, 1], (size, view.trial)
                view.action_step(1)


async def test_dials_recompute_keep_the_position_and_reach_the_analysis():
    async with explorer(DEMO, size=(140, 40)) as pilot:
        view = await opened(pilot)
        await pilot.press(*["pagedown"] * 4)
        before, scores = view.frame, view.added
        await pilot.press("plus", "plus", "down", "minus", "down", "plus", "down", "minus")
        await recomputed(pilot, view)
        settings = view.settings
        assert (settings.alpha, settings.rho, settings.sigma, settings.particles) == (
            0.1,
            0.8,
            0.2,
            30,
        )
        assert view.frame.trial == 81
        alone = finish(analyse(load([DEMO]).locations, replace(settings, runs=1), Runner()))
        expected = alone.accounts.subjects.iloc[0]
        assert view.added == pytest.approx(expected[list(scores)].to_dict())
        assert view.added != pytest.approx(scores)
        assert re.search(
            rf"over flexible +\+{expected['added_to_flexible']:.1f}", screen_text(pilot)
        )
        assert view.frame.steps["ess"].max() == pytest.approx(30)
        assert (view.frame.identities == before.identities).mean() > 0.9
        await pilot.press("u")
        await recomputed(pilot, view)
        assert "shuffled" in screen_text(pilot)
        assert view.frame.steps["log_evidence"].sum() < before.steps["log_evidence"].sum() - 50


async def test_a_dial_turned_just_before_leaving_is_kept():
    async with explorer(DEMO) as pilot:
        view = await opened(pilot)
        view.action_turn(1)
        pilot.app.main.action_view(1)
        await until(pilot, lambda: pilot.app.main.workspace.chosen.get("contexts"))
        assert pilot.app.main.workspace.chosen["contexts"].alpha == 0.03


def test_a_dial_steps_from_values_between_and_beyond_its_steps():
    alpha = DIALS[0]
    assert [alpha.turned(0.02, by) for by in (-1, 1)] == [0.01, 0.03]
    assert [alpha.turned(500, by) for by in (-1, 1)] == [100, 500]


async def test_every_view_shows_and_probes_step():
    grid = SweepSettings(alpha=(0.01, 1), rho=(0.9,), particles=(3,), runs=1)
    async with explorer(DEMO, settings=[grid]) as pilot:
        await go_to(pilot, "Prediction: Probes")
        await settled(pilot)
        await pilot.press("left")
        await settled(pilot)
        text = screen_text(pilot)
        assert "Probe 66 of 66. Radii from the last dot" in text
        assert "10 ahead of trial 198" in text
        assert pilot.app.screen.query_one(ProbeView).density.figure.shading.max() == 1
        for view, words in {
            "Contexts: Clusters": "5 true blocks",
            "Contexts: Similarity": "Inferred similarity",
            "Recall: Recall": "did better than",
            "Recall: Accounts": "+ particles",
            "Recall: Arrows": "Behaviour of subject 1",
            "Prediction: Prediction": "Single probes",
            "Contexts: Subjects": "log evidence",
            "Sweeps: Sweep fit": "held-out subjects, clusters added",
            "Sweeps: Learning": "Stickiness",
        }.items():
            await go_to(pilot, view)
            await settled(pilot)
            assert words in screen_text(pilot)


async def test_a_bare_file_hides_what_it_lacks_and_fits_any_screen(tmp_path):
    frame = simulate_locations("clear", "s", 1, 3).frame[["subject", "trial", "x", "y"]]
    frame.to_csv(tmp_path / "bare.csv", index=False)
    async with explorer(tmp_path / "bare.csv") as pilot:
        view = await opened(pilot)
        await pilot.press("end")
        text = screen_text(pilot)
        assert "Trial 3 of 3" in text
        assert not any(
            words in text for words in ("Recall", "Probes", "block", "S subject", "Log-lik")
        )
        for size in ((20, 8), (5, 5), (250, 70)):
            await pilot.resize_terminal(*size)
            await pilot.press("left")
        assert view.frame.trial == 1
