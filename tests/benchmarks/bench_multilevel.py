"""Multilevel fits: effective draws against bmm, whole commands, and growth with the trials."""

import asyncio
import tempfile
import time
from pathlib import Path

import numpy as np

import wmtui
from tests.benchmarks.measure import SHARED, Row, command
from tests.driving import explorer
from tests.engine.multilevel.simulated import blank_study, stated, with_effect
from wmtui.tui.analyses.multilevel.analysis import MultilevelSettings

AGEING = SHARED / "data" / "lab-files" / "ageing-retro-cue.csv"
FORMULAS = [f"{name} ~ 0 + set_size + (0 + set_size || subject)" for name in ("kappa", "p_target")]
PRIOR = "sd=student_t(3,0,2.5)"
BMM_DRAWS_A_SECOND = 0.85
"""Of its worst parameter, for this model of zhang2008. That takes 21 CPU minutes."""


def against_bmm():
    data, seconds, draws = wmtui.load("zhang2008"), 0, 0
    wmtui.multilevel(data)
    for seed in range(5):
        start = time.process_time()
        found = wmtui.multilevel(data, formula=FORMULAS, prior=PRIOR, seed=seed, jobs=1)
        seconds, draws = (
            seconds + time.process_time() - start,
            draws + found["coefficients"]["ess"].min(),
        )
    name = "zhang2008, CPU time for 1,000 effective draws"
    return Row(name, 1000 * seconds / draws, "bmm, as recorded", 1000 / BMM_DRAWS_A_SECOND, 250)


def timed(name, target, *arguments):
    seconds, megabytes = command("multilevel", *arguments, "--jobs", 2)
    return Row(name, seconds, seconds_target=target, megabytes=megabytes, megabytes_target=600)


def simulated(folder, subjects):
    rng, path = np.random.default_rng(1), Path(folder, f"{subjects}.csv")
    study = with_effect(blank_study(rng, subjects, 100), stated(by=["group", "cue"]), rng, {}, 0.3)
    study.frame.drop(columns="study").to_csv(path, index=False)
    return path, "--unit", "radians", "--period", 360, "--by", "group", "--by", "cue"


async def in_the_explorer():
    """Seconds to the approximation, of the longest freeze, and from a cancel to an idle CPU."""
    settings = MultilevelSettings(by=("group", "cue", "retention"), seed=time.time_ns())
    async with explorer(AGEING, size=(140, 40), settings=[settings]) as pilot:
        main = pilot.app.main
        await asyncio.sleep(2)
        main.workspace.go_to(next(e for e in main.workspace.views if e.view.title == "Multilevel"))
        start = last = time.perf_counter()
        job, first, frozen = main.workspace.start("multilevel").job, None, 0.0
        await main._update()
        while first is None or last - start < first + 3:
            await asyncio.sleep(0.002)
            frozen, last = max(frozen, time.perf_counter() - last), time.perf_counter()
            if first is None and not main.stage.notice.display:
                first = last - start
        main.jobs.cancel(job)
        while True:
            rested, used = time.perf_counter(), time.process_time()
            await asyncio.sleep(0.03)
            if time.process_time() - used < 0.01:
                return first, frozen, rested - last


def rows():
    yield against_bmm()
    as_in_bmm = [word for text in FORMULAS for word in ("--formula", text)]
    yield timed(
        "wmtui multilevel zhang2008, bmm's model", 4, "zhang2008", *as_in_bmm, "--prior", PRIOR
    )
    if AGEING.exists():
        crossed = AGEING, "--by", "group", "--by", "cue", "--by", "retention"
        command("multilevel", "demo-ageing", "--model", "swap", "--max-draws", 100)
        yield timed("The ageing study, 2 × 2 × 2", 15, *crossed)
        yield timed("The same with swap", 60, *crossed, "--model", "swap")
        first, frozen, cancelled = asyncio.run(in_the_explorer())
        yield Row("Its approximation on screen", first, seconds_target=1)
        yield Row("The longest wait for a key meanwhile", frozen, seconds_target=0.1)
        yield Row("Cancelling it, until the CPU rests", cancelled, seconds_target=0.2)
    with tempfile.TemporaryDirectory() as folder:
        large = timed("200 subjects of 200 trials", 20, *simulated(folder, 200))
        yield large
        small = timed("", 20, *simulated(folder, 50))
        yield Row(
            "The same", large.seconds, "50 subjects, to the power 1.3", small.seconds * 4**1.3, 1
        )
