"""Parameters that are fixed at a value, or shared among the fits of one person."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from wmtui.engine.errors import InputError
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Derived


def parameter_behind(model: Model, name: str) -> str:
    """The one parameter that decides a quantity, as κ decides the SD."""
    quantity = model.quantity(name)
    if not isinstance(quantity, Derived):
        return name
    if len(quantity.of) > 1:
        raise InputError(
            f"In {model.name}, {name} follows from {' and '.join(quantity.of)}, so it cannot be "
            "fixed or shared itself. Name one of those."
        )
    return quantity.of[0]


def fixed_values(model: Model, stated: Mapping[str, float], period: int) -> dict[str, float]:
    """The parameters and values that hold these quantities at what is stated."""
    names = [parameter_behind(model, name) for name in stated]
    values = model.values_of(stated, period)
    return {name: float(values[model.names.index(name)]) for name in names}


def constrained(model: Model, fixed: Mapping[str, float], shared: Collection[str]) -> Model:
    if both := [name for name in shared if name in fixed]:
        raise InputError(f"{both[0]} is both fixed and shared. Keep one.")
    parameters = []
    for parameter in model.parameters:
        if (value := fixed.get(parameter.name)) is not None:
            parameter = replace(parameter, low=value, high=value, typical=value, shared=False)
        elif parameter.name in shared:
            parameter = replace(parameter, shared=True)
        parameters.append(parameter)
    return replace(model, parameters=tuple(parameters), fitter=None)
