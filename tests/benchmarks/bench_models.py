"""Model fits against biased-memory-toolbox's time for one mixture cell, and the comparison."""

import time
import warnings

import biased_memory_toolbox
import numpy as np

import wmtui
from tests.benchmarks.measure import Row, best_of, command
from wmtui.datasets.load import load
from wmtui.engine.fitting.table import fit_trials
from wmtui.engine.models.registry import NAMES, ModelChoice
from wmtui.engine.trials import CELL
from wmtui.engine.work import finish

SPEEDUPS = {"swap": 10, "slots": 1 / 3, "slots-averaging": 1 / 3}


def peer_seconds_a_cell(trials):
    groups = trials.groups(CELL)
    cells = [np.degrees(trials.error[groups.rows(index)]) for index in range(len(groups))]

    def fit_all():
        for errors in cells:
            biased_memory_toolbox.fit_mixture_model(errors, include_bias=False)

    with warnings.catch_warnings(action="ignore"):
        return best_of(fit_all, repeats=3) / len(cells)


def family():
    """Other trials warm it up, since a fit that was made once is remembered."""
    wmtui.compare(wmtui.load("bays2009", where="subject=1"), family="factorial")
    data, start = wmtui.load("zhang2008"), time.process_time()
    wmtui.compare(data, family="factorial")
    return (time.process_time() - start) / len(data.trials.subjects)


def rows():
    trials = load(["bays2009"]).circular
    peer = peer_seconds_a_cell(trials)
    for choice in map(ModelChoice, NAMES):
        study = "oberauer2017" if choice.model.needs.distances else "bays2009"

        def fit(choice=choice, trials=load([study]).circular):  # noqa: B008
            return finish(fit_trials(trials, choice)).frame

        yield Row(
            f"{choice.name} on {study}, a {'subject' if choice.model.spans_set_sizes else 'cell'}",
            best_of(fit) / len(fit()),
            "biased-memory-toolbox, a mixture cell",
            peer,
            SPEEDUPS.get(choice.name),
        )
    yield Row("The factorial family on zhang2008, CPU time a subject", family(), seconds_target=1)
    command("compare", "demo-change-detection")
    for words, target in {
        "compare bays2018": 30,
        "compare bays2018 --cross-validate": None,
        "compare rouder2008": None,
    }.items():
        seconds, megabytes = command(*words.split())
        yield Row(f"wmtui {words}", seconds, seconds_target=target, megabytes=megabytes)
