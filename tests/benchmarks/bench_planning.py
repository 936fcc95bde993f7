"""The planning commands at their defaults, and the simulation behind power."""

import numpy as np

import wmtui
from tests.benchmarks.measure import Row, best_of, command


def rows():
    for words in (
        "contrast bays2018",
        "contrast demo-ageing --across group --across cue --covariate span",
        "reliability demo-ageing",
        "power",
        "power demo-ageing --interaction",
        "power demo-ageing --correlation 0.4 --effect mean_abs_error",
        "power bays2009",
        "recover",
        "recover bays2009",
        "simulate bays2018 --format csv",
    ):
        seconds, megabytes = command(*words.split())
        yield Row(f"wmtui {words}", seconds, seconds_target=10, megabytes=megabytes)
    trials = 200 * 40 * 2 * 100
    yield Row(
        "Simulate, fit and test 200 experiments of 40 subjects, on one core",
        best_of(lambda: wmtui.power(subjects=40, trials=100, repetitions=200, jobs=1), 3),
        "NumPy drawing their errors alone",
        best_of(lambda: np.random.default_rng(0).vonmises(0, 12, trials), 3),
    )
