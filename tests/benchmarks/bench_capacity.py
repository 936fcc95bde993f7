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
    command("report", "bays2009", "--repetitions", 100)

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
    for words, target in {
        "montecarlo --variant hybrid": None,
        "montecarlo --repetitions 50000": None,
        "capacity bays2018 --calibration 0": None,
        "capacity bays2018": 20,
        "reliability bays2018": None,
        "report bays2018": 40,
    }.items():
        seconds, peak = command(*words.split())
        yield Row(
            f"wmtui {words}", seconds, seconds_target=target, megabytes=peak, megabytes_target=500
        )

    data, settings = load(["bays2018"]), CapacitySettings(calibration=0)
    outcome = Outcome(finish(analyse_capacity(data.circular, settings, Runner())), settings, data)
    subjects = data.trials.subjects
    seconds = best_of(lambda: [subject_page(outcome, subject) for subject in subjects])
    yield Row("build a subject's page", seconds / len(subjects), seconds_target=0.01)
