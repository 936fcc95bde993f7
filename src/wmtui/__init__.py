"""Visual working memory analyses: `load`, `fetch`, and one function for each command.

The names load on first use, so that the command line starts without NumPy.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wmtui.datasets.dataset import Dataset
    from wmtui.engine.capacity.analysis import CapacityResult
    from wmtui.engine.capacity.hierarchical.posterior import Posterior
    from wmtui.engine.capacity.montecarlo import MonteCarloResult
    from wmtui.engine.contexts.analysis import ContextResult
    from wmtui.engine.contexts.learning import LearningResult
    from wmtui.engine.contexts.sweep import SweepResult
    from wmtui.engine.errors import InputError
    from wmtui.engine.fitting.summary import FittedModel
    from wmtui.engine.inference.biases.analysis import Biases
    from wmtui.engine.inference.comparison import Comparison
    from wmtui.engine.inference.contrast import Contrast
    from wmtui.engine.inference.power import Power
    from wmtui.engine.inference.recovery import Recovery
    from wmtui.engine.multilevel.analysis import MultilevelFit
    from wmtui.engine.simulation.experiments import Simulation
    from wmtui.engine.summaries import Summaries
    from wmtui.tui.api import Function, Results, fetch, load

    # For type checkers and editors. At run time the registry supplies them.
    check: Function[Summaries]
    capacity: Function[CapacityResult]
    montecarlo: Function[MonteCarloResult]
    reliability: Function[Any]
    hierarchical: Function[Posterior]
    fit: Function[FittedModel]
    compare: Function[Comparison]
    contrast: Function[Contrast]
    multilevel: Function[MultilevelFit]
    biases: Function[Biases]
    power: Function[Power]
    recover: Function[Recovery]
    simulate: Function[Simulation]
    contexts: Function[ContextResult]
    sweep: Function[SweepResult]
    budget: Function[SweepResult]
    learning: Function[LearningResult]
    report: Function[Any]

__version__ = "0.1.0"
__all__ = ["Dataset", "InputError", "Results", "fetch", "load"]


def __getattr__(name: str) -> Any:
    if name not in __dir__():
        raise AttributeError(f"module 'wmtui' has no attribute {name!r}")
    api = importlib.import_module("wmtui.tui.api")
    return getattr(api, name) if name in __all__ else api.Function(name)


def __dir__() -> list[str]:
    return [*__all__, *importlib.import_module("wmtui.tui.analyses").SUMMARIES]
