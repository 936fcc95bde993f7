"""Driving the explorer with Textual's Pilot."""

import asyncio
import traceback
from contextlib import asynccontextmanager

from wmtui.datasets.options import DEFAULTS
from wmtui.tui.explorer.app import Explorer
from wmtui.tui.explorer.session import Launch

PATIENCE_SECONDS = 300


@asynccontextmanager
async def explorer(*data, size=(80, 24), files=DEFAULTS, view=None, settings=(), **options):
    """A Pilot on the opened data, at the view named like "People: Reliability" if given."""
    app = Explorer(Launch(tuple(map(str, data)), files), **options)
    async with app.run_test(size=size, notifications=True) as pilot:
        await until(pilot, lambda: app.main.jobs.listed and not app.main.jobs.listed[0].on_end)
        for each in settings:
            app.main.workspace.change_settings(each)
        if view:
            await go_to(pilot, view)
        try:
            yield pilot
        except Exception:
            traceback.print_exc()  # keys still queued at shutdown can hide this behind their own
            raise
        if app.main.stage.fault:
            raise app.main.stage.fault


async def go_to(pilot, view):
    main = pilot.app.main
    main.jobs.cancel(*main.jobs.active)
    main.workspace.runs = {
        n: r for n, r in main.workspace.runs.items() if r.job.state == "finished"
    }
    main.workspace.go_to({entry.name: entry for entry in main.workspace.views}[view])
    main.changed()
    await pilot.pause()


async def until(pilot, condition):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not condition():
            await pilot.pause(0.02)
        await laid_out(pilot)


async def laid_out(pilot):
    """A change of layout takes several messages, and on a busy machine one pause ends sooner."""
    steady = 0
    while steady < 2 and not pilot.app._exit:
        await pilot.pause(None if steady == 0 else 0)
        widgets = pilot.app.screen.walk_children(with_self=True)
        is_pending = any(each._layout_required and each.display for each in widgets)
        steady = 0 if is_pending else steady + 1


async def settled(pilot):
    """Waits until no job or worker is left, and all that they made is on screen."""
    app = pilot.app

    def idle():
        drafts = [screen.draft for screen in app.screen_stack if hasattr(screen, "draft")]
        jobs = [job for owner in (app.main, *drafts) for job in owner.jobs.listed]
        is_busy = any(job.active or job.on_end for job in jobs)
        return not is_busy and all(worker.is_finished for worker in app.workers)

    await pilot.pause()
    while True:
        await until(pilot, idle)
        if idle():
            return


def screen_text(pilot):
    strips = pilot.app.screen._compositor.render_strips()
    return "\n".join(strip.text.rstrip() for strip in strips)
