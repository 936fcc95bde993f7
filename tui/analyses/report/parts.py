"""The analyses that a data set's design calls for, the main one first."""

from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.inference.biases.angles import has_history
from wmtui.engine.inference.conditions import likely_conditions
from wmtui.engine.inference.crossing import Crossing, choose_design
from wmtui.engine.trials import Trials
from wmtui.tui.analyses.modelling.support import has_capacities, has_subjects
from wmtui.tui.running.declaration import MODELLED, has_angles

Parts = dict[str, dict[str, Any]]
"""Each analysis, with the settings that follow from the design."""
_known: WeakKeyDictionary[Trials, Parts] = WeakKeyDictionary()


def standard_parts(dataset: Dataset) -> Parts:
    if dataset.trials not in _known:
        _known[dataset.trials] = _choose(dataset)
    return _known[dataset.trials]


def _choose(dataset: Dataset) -> Parts:
    if dataset.kind not in MODELLED:
        return _plain("contexts", "sweep", "budget", "learning")
    across = _factors(dataset)
    parts: Parts = {"contrast": {"across": across}} if across else {}
    if has_capacities(dataset):
        return _plain("capacity", "montecarlo", "reliability", "hierarchical") | parts
    if not has_angles(dataset):
        return parts | _plain("fit", "compare", "reliability")
    # Beside a manipulation, a test of history would be a search for anything significant.
    if not across and dataset.signed and has_history(dataset.circular):
        parts |= _plain("biases")
    parts["fit"] = {"by": across}
    return parts | _plain("reliability") if has_subjects(dataset) else parts


def _plain(*names: str) -> Parts:
    return {name: {} for name in names}


def _factors(dataset: Dataset) -> tuple[str, ...]:
    """The two likeliest conditions if they cross, or else the likeliest."""
    likely = tuple(likely_conditions(dataset.modelled))
    for across in dict.fromkeys([likely[:2], likely[:1]] if likely else []):
        with suppress(InputError):
            choose_design(dataset.modelled, Crossing(across))
            return across
    return ()
