"""The Monte Carlo against drawing its trials with NumPy alone, and the other capacity commands."""

import time

import numpy as np

from tests.benchmarks.measure import Row, best_of, command
from wmtui.datasets.load import load
from wmtui.engine.capacity.analysis import CapacitySettings, analyse_capacity
from wmtui.engine.work import Runner, finish
from wmtui.tui.analyses.capacity.pages import subject_page
from wmtui.tui.running.declaration import Outcome


def numpy_draws():
    rng, start = np.random.default_rng(0), time.perf_counter()
    for _ in range(100):
        rng.vonmises(0, 5, 10**6)
    return time.perf_counter() - start


def rows():
    # Compiling is no part of any figure here.
    command("montecarlo", "--repetitions", 1)
    command("capacity", "bays2018", "--calibration", 1)
    command("reliability", "bays2018", "--repetitions", 10)

    seconds, megabytes = command("montecarlo", "--variant", "slots")
    yield Row(
        "wmtui montecarlo --variant slots",
        seconds,
        "NumPy drawing 10^8 von Mises values",
        numpy_draws(),
        speedup_target=1,
        megabytes=megabytes,
        megabytes_target=500,
    )
    for words in (
        "montecarlo --variant hybrid",
        "montecarlo --repetitions 50000",
        "capacity bays2018 --calibration 0",
        "capacity bays2018",
        "reliability bays2018",
    ):
        seconds, megabytes = command(*words.split())
        yield Row(f"wmtui {words}", seconds, megabytes=megabytes, megabytes_target=500)

    data, settings = load(["bays2018"]), CapacitySettings(calibration=0)
    outcome = Outcome(finish(analyse_capacity(data.circular, settings, Runner())), settings, data)
    subjects = data.trials.subjects
    seconds = best_of(lambda: [subject_page(outcome, subject) for subject in subjects])
    yield Row("build a subject's page", seconds / len(subjects), seconds_target=0.01)
