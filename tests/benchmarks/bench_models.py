"""Model fits against biased-memory-toolbox's time for one mixture cell, and the comparison."""

import warnings

import biased_memory_toolbox
import numpy as np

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
    for options, target in (((), 30), (("--cross-validate",), None)):
        arguments = ("compare", "bays2018", *options)
        seconds, megabytes = command(*arguments)
        yield Row(
            f"wmtui {' '.join(arguments)}", seconds, seconds_target=target, megabytes=megabytes
        )
