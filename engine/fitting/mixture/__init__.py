"""The mixture of a von Mises and uniform guesses, for one cell of trials at a time."""

from wmtui.engine.fitting.mixture.fit import MixtureFits, fit_cells, mixture_density
from wmtui.engine.fitting.mixture.flags import Flag, flag_names
from wmtui.engine.simulation.mixture import simulate_cell, simulate_cells

__all__ = [
    "Flag",
    "MixtureFits",
    "fit_cells",
    "flag_names",
    "mixture_density",
    "simulate_cell",
    "simulate_cells",
]
