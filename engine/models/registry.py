"""Every response model by name. A model's module is imported when the model is first used."""

import functools
import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Self

from wmtui.engine.errors import InputError
from wmtui.engine.models.attraction import Attraction, with_attraction
from wmtui.engine.models.bias import with_bias
from wmtui.engine.models.constraints import constrained, fixed_values, parameter_behind
from wmtui.engine.models.detection import Task
from wmtui.engine.models.factorial.members import MEMBERS, Member
from wmtui.engine.models.model import Model
from wmtui.engine.models.similarity import Similarity
from wmtui.engine.models.swaps import with_swap_rate

NAMES = (
    "mixture",
    "swap",
    "slots",
    "slots-plateau",
    "slots-averaging",
    "variable-precision",
    "sampling",
    "sdm",
    "tcc",
    "imm",
    "interference",
)
"""The model `a-b` is `MODEL` in `a_b.py`."""
CAPACITY_NAMES = ("one-capacity", "two-capacities")
CHANGE_NAMES = ("slots-attention", "signal-detection")
ALL_NAMES = (*NAMES, *CHANGE_NAMES, *CAPACITY_NAMES, *MEMBERS)
"""With those of change detection, the capacity test's, and the factorial family."""


@dataclass(frozen=True)
class ModelChoice:
    """A model with its additions and constraints. Unlike a `Model` it pickles."""

    name: str
    bias: bool = False
    swaps: bool = False
    """Applies to the models that take swaps."""
    similarity: Similarity | None = None
    """Applies to the models that take a similarity function."""
    fixed: tuple[tuple[str, float], ...] = ()
    """Parameters with their values on the full circle."""
    shared: tuple[str, ...] = ()
    attraction: Attraction | None = None
    task: Task | None = None
    """For a model of change detection."""

    @property
    def model(self) -> Model:
        return _built(self)

    def with_constraints(
        self, stated: Mapping[str, float], shared: Sequence[str], period: int
    ) -> Self:
        """With those of the quantities that the model has fixed, or shared."""
        model = self.model
        fixed = fixed_values(
            model, {n: v for n, v in stated.items() if n in model.quantities}, period
        )
        names = (parameter_behind(model, name) for name in shared if name in model.quantities)
        return replace(self, fixed=tuple(fixed.items()), shared=tuple(dict.fromkeys(names)))


def get_model(
    name: str, bias: bool = False, swaps: bool = False, similarity: Similarity | None = None
) -> Model:
    return ModelChoice(name, bias, swaps, similarity).model


def takes_similarity(name: str) -> bool:
    return name not in MEMBERS and hasattr(_module(name), "with_similarity")


def _module(name: str) -> ModuleType:
    if name not in ALL_NAMES:
        raise InputError(f"There is no model {name!r}. Choose from {', '.join(ALL_NAMES)}.")
    return importlib.import_module(f"{__package__}.{name.replace('-', '_')}")


@functools.lru_cache(maxsize=256)
def _built(choice: ModelChoice) -> Model:
    if choice.name in MEMBERS:
        from wmtui.engine.models.factorial.model import model_of

        model = model_of(Member.named(choice.name))
    elif choice.task:
        model = _module(choice.name).for_task(choice.task)
    elif choice.similarity and takes_similarity(choice.name):
        model = _module(choice.name).with_similarity(choice.similarity)
    else:
        model = _module(choice.name).MODEL
    if choice.swaps and model.takes_swaps:
        model = with_swap_rate(model)
    if choice.bias:
        model = with_bias(model)
    if choice.attraction:
        model = with_attraction(model, choice.attraction)
    if choice.fixed or choice.shared:
        model = constrained(model, dict(choice.fixed), choice.shared)
    return model
