"""The mixture fit against biased-memory-toolbox, on the 324 cells of bays2018, on one core."""

import biased_memory_toolbox
import numpy as np

from tests.benchmarks.measure import Row, best_of
from wmtui.datasets.load import load
from wmtui.engine.fitting.mixture.fit import fit_cells
from wmtui.engine.trials import CELL


def rows():
    trials = load(["bays2018"]).circular
    cells = trials.groups(CELL)
    errors = trials.error[cells.order]
    degrees = np.split(np.degrees(errors), cells.offsets[1:-1])

    def peer():
        for cell in degrees:
            biased_memory_toolbox.fit_mixture_model(cell, include_bias=False)

    ours = best_of(lambda: fit_cells(errors, cells.offsets), 50)
    yield Row("Mixture fits of 324 cells", ours, "biased-memory-toolbox", best_of(peer, 2), 500)
