"""The particle filter beside a NumPy one, its growth, and the live view in a real terminal."""

import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import numpy as np

from tests.benchmarks.measure import WMTUI, Row, best_of, command
from tests.engine.contexts.oracles import numpy_filter, scipy_regression
from tests.terminal import Terminal
from wmtui.datasets.load import load
from wmtui.engine.contexts.filter import Filter, Observer
from wmtui.engine.contexts.model import fixed_moves, published_prior
from wmtui.engine.contexts.pulls import rival_pulls
from wmtui.engine.contexts.regression import regress
from wmtui.engine.contexts.settings import SweepSettings
from wmtui.engine.contexts.simulate import simulate_locations
from wmtui.engine.contexts.streams import streams_of
from wmtui.engine.home import data_folder

_PLAYBACK_BYTES_PER_SECOND = 25_000


def _filter_seconds(points, alpha, rho, particles):
    observer = Observer(fixed_moves(alpha, rho), published_prior(), particles)
    return best_of(lambda: Filter(observer, points, 1).finish())


def _filter_rows():
    grid = SweepSettings()
    points = streams_of(load(["robbins2014"]).locations, grid)[0].points
    cells = list(product(grid.alpha, grid.rho))
    rng = np.random.default_rng(1)
    yield Row(
        "Filter, 200 trials and 100 particles, mean over the sweep's grid",
        np.mean([_filter_seconds(points, *cell, 100) for cell in cells]),
        "NumPy vectorised over particles",
        np.mean([best_of(lambda c=cell: numpy_filter(points, *c, 100, rng), 3) for cell in cells]),
        speedup_target=20,
    )
    yield Row(
        "Filter, 10,000 particles",
        _filter_seconds(points, 1, 0.5, 10_000),
        "100 times the time of 100 particles",
        100 * _filter_seconds(points, 1, 0.5, 100),
        speedup_target=0.67,
    )


def _accounts_row():
    stream = streams_of(load(["robbins2014"]).locations, SweepSettings())[0]
    observer = Observer(fixed_moves(0.01, 0.9), published_prior())
    particles = Filter(observer, stream.points, 1).finish().trace.pull[0]
    pulls = np.array([*rival_pulls(stream)["flexible"], particles])
    errors = stream.responses - stream.points
    return Row(
        "Likelihood of the largest account of recall, 200 trials",
        best_of(lambda: regress(errors, pulls)),
        "SciPy's multivariate t and BFGS",
        best_of(lambda: scipy_regression(errors, pulls), 1),
    )


def _command_row(name, *arguments, **targets):
    command(*arguments)
    seconds, megabytes = command(*arguments)
    return Row(name, seconds, megabytes=megabytes, **targets)


def _command_rows():
    yield _command_row("wmtui sweep robbins2014", "sweep", "robbins2014", seconds_target=4)
    arguments = "sweep", "robbins2014", "--particles", "1,10,100"
    yield _command_row(f"wmtui {' '.join(arguments)}", *arguments)
    for name in ("contexts", "budget", "learning"):
        yield _command_row(f"wmtui {name} robbins2014", name, "robbins2014")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "long.csv"
        simulate_locations("overlapping", "long", 1, 10_000).frame.to_csv(path, index=False)
        name = "wmtui contexts, a stream of 10,000 points"
        yield _command_row(name, "contexts", path, megabytes_target=500)


@contextmanager
def _fresh_home():
    """With the data sets, but no results and no place to return to."""
    with tempfile.TemporaryDirectory() as home:
        shutil.copytree(data_folder() / "library", Path(home) / "library")
        yield home


def _live_rows(data, size):
    where = f"{data} at {size[0]}x{size[1]}"
    with _fresh_home() as home, Terminal([WMTUI, data], size, WMTUI_HOME=home) as terminal:
        terminal.wait_for("playing")
        terminal.type("\x1b[H" + "\x1b[6~" * 5)
        terminal.wait_for("Trial 101 ")
        terminal.wait_for_quiet()
        terminal.type(" ")
        sent = terminal.read(10)
        yield Row(
            f"Sending 10 s of playback at 25 kB/s, {where}",
            sent / _PLAYBACK_BYTES_PER_SECOND,
            seconds_target=10,
        )
        terminal.type(" " + "\x1b[B" * 3)
        delays, scored = [], []
        # The caption of the effective sample size names the particles of the frame on screen.
        for key, particles in [("+", 300), ("-", 100), ("-", 30), ("+", 100)] * 3:
            terminal.wait_for_quiet()
            start = time.perf_counter()
            terminal.type(key)
            delays.append(terminal.wait_for(rf"size +\d+ of {particles}\b") - start)
            # A change blanks the score before that frame is drawn.
            scored.append(terminal.wait_for(r"over flexible +(away, )?\+") - start)
        yield Row(f"Redraw after a change, {where}", statistics.median(delays), seconds_target=0.1)
        yield Row(f"Its likelihood, {where}", statistics.median(scored), seconds_target=0.1)


def rows():
    yield from _filter_rows()
    yield _accounts_row()
    yield from _command_rows()
    yield from _live_rows("robbins2014", (80, 24))
    yield from _live_rows("robbins2014", (140, 40))
    yield from _live_rows("demo-overlapping-clusters", (140, 40))
