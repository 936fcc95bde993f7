"""Every command, API function and view: on one subject, a published set, and ten times that."""

import asyncio
import gc
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import wmtui
from tests.benchmarks.measure import command, table_line
from tests.driving import explorer
from wmtui.tui.analyses import SUMMARIES, analysis_named

PUBLISHED = {"circular": "bays2018", "location": "robbins2014"}
OPTIONS = {"montecarlo": {"repetitions": 1000}}
SIZES = ("One subject", "Published", "Ten times")


def tidy(dataset, copies):
    """New subjects from the real ones: resampled trials, or the same dots turned about."""
    rng, trials, parts = np.random.default_rng(7), dataset.trials, []
    for copy in range(copies):
        for rows in trials.subject_rows.values():
            if dataset.kind == "circular":
                rows = rng.choice(rows, len(rows))
                part = trials.frame.iloc[rows][["set_size", "error"]]
                offsets = part["error"].to_numpy()[:, None] - trials.non_target_errors[rows]
                part = part.rename(columns={"error": "response"}).assign(target=0.0)
                part = part.assign(**{f"non_target_{n}": v for n, v in enumerate(offsets.T, 1)})
                angles = part.columns.drop("set_size")
                part[angles] = part[angles].add(rng.uniform(0, 7, len(rows)), axis=0) % (2 * np.pi)
            else:
                part = trials.frame.iloc[rows].drop(columns=["study", "subject"])
                for x, y in (("x", "y"), ("x_response", "y_response")):
                    turned = (part[x] + 1j * part[y]).to_numpy() * np.exp(1j * (copy + 1))
                    part[x], part[y] = turned.real, turned.imag
            parts.append(part.assign(subject=len(parts) + 1))
    return pd.concat(parts)


def sources(folder, kind):
    many = tidy(wmtui.load(PUBLISHED[kind]), 10)
    one, ten = Path(folder, f"one-{kind}.csv"), Path(folder, f"ten-{kind}.csv")
    many[many["subject"] == 1].to_csv(one, index=False)
    many.to_csv(ten, index=False)
    return str(one), PUBLISHED[kind], str(ten)


def timed_command(name, source):
    """Seconds as a command, again from the result cache, and as a function; and megabytes."""
    options = OPTIONS.get(name, {})
    words = [name, source, *(word for key in options for word in (f"--{key}", options[key]))]
    with tempfile.TemporaryDirectory() as results:
        try:
            cold, megabytes = command(*words, results=results)
        except RuntimeError as refusal:
            assert "Traceback" not in str(refusal)
            return "refused"
        warm, _ = command(*words, results=results)
    if name == "report":
        return f"{cold:.1f} / {warm:.1f} / – s, {megabytes:.0f} MB"
    data, start = wmtui.load(source), time.perf_counter()
    getattr(wmtui, name)(data, **options)
    return f"{cold:.1f} / {warm:.1f} / {time.perf_counter() - start:.2f} s, {megabytes:.0f} MB"


def first_use(name, source):
    with tempfile.TemporaryDirectory() as kernels:
        return command(name, source, *["--repetitions", 100] * (name in OPTIONS), kernels=kernels)[
            0
        ]


async def timed_views(source):
    """For each view: ms to its first picture, for a step to the next subject, and frozen."""
    Path(os.environ["WMTUI_HOME"], "session.json").unlink(missing_ok=True)
    cells = {}
    # As the `wmtui` command sets them.
    gc.set_threshold(50_000, 20, 100)
    sys.setswitchinterval(0.0005)
    async with explorer(source, size=(140, 40)) as pilot:
        main = pilot.app.main
        for entry in main.workspace.views:
            for run in main.workspace.runs.values():
                main.jobs.cancel(run.job)
            main.workspace.runs.clear()
            shutil.rmtree(os.environ["WMTUI_RESULTS"], ignore_errors=True)
            start = last = time.perf_counter()
            main.workspace.go_to(entry)
            job, first, frozen = main.workspace.start(entry.analysis.name).job, None, 0.0
            await main._update()
            while first is None or (job.active and last - start < first + 1):
                await asyncio.sleep(0.002)
                frozen, last = max(frozen, time.perf_counter() - last), time.perf_counter()
                if first is None and not (main.stage.notice.display and job.active):
                    first = last - start
            main.jobs.cancel(job)
            await asyncio.sleep(0.3)
            start = time.perf_counter()
            main.workspace.step_subject(1)
            await main._update()
            step = time.perf_counter() - start
            figures = " / ".join(f"{1000 * seconds:.0f}" for seconds in (first, step, frozen))
            cells[entry.name] = "refused" if job.state == "failed" else figures
    return cells


def view_rows(folder, data):
    heading = "View: first picture / next subject / longest freeze, ms"
    yield table_line(heading, *SIZES, heading=True)
    os.environ["WMTUI_RESULTS"] = str(Path(folder, "results"))
    for kind in PUBLISHED:
        columns = [asyncio.run(timed_views(source)) for source in data[kind]]
        for view in columns[1]:
            name = (
                f"{view}, locations" if kind == "location" and view[:4] in "Data Report" else view
            )
            yield table_line(name, *(column.get(view, "–") for column in columns))
    del os.environ["WMTUI_RESULTS"]


def rows():
    with tempfile.TemporaryDirectory() as folder:
        data = {kind: sources(folder, kind) for kind in PUBLISHED}
        yield table_line("Command / cached / API", *SIZES, "First use, on a demo", heading=True)
        for name in SUMMARIES:
            kind = "location" if analysis_named(name).kind == "location" else "circular"
            demo = "demo-slots" if kind == "circular" else "demo-clear-clusters"
            compiled = first_use(name, demo)
            getattr(wmtui, name)(demo, **OPTIONS.get(name, {}))
            cells = [timed_command(name, source) for source in data[kind]]
            yield table_line(name, *cells, f"{compiled:.1f} s")
        yield from view_rows(folder, data)
