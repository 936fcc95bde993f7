"""Rows of parameter values that give the quantities which a user states."""

from collections.abc import Mapping, Sequence

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import DEGREES, Derived
from wmtui.engine.numerics.arrays import Bools, Floats

_HALVINGS = 13


def stated_values(
    model: Model, stated: Mapping[str, Sequence[float]], set_sizes: int, period: int
) -> Floats:
    """(cells, parameters), with a cell for each set size if the model is fitted to each."""
    cells = 1 if model.spans_set_sizes else set_sizes
    for name, numbers in stated.items():
        if len(numbers) not in (1, cells):
            each = f", or one for each of the {cells} set sizes" if cells > 1 else ""
            raise InputError(
                f"In {model.name}, {name} takes one value{each}. It has {len(numbers)}."
            )
    columns = [{name: v[cell % len(v)] for name, v in stated.items()} for cell in range(cells)]
    return np.array([model.values_of(column, period) for column in columns])


def with_value(
    model: Model, values: Floats, name: str, wanted: Floats | float, period: int
) -> Floats:
    """`values` with one quantity set, or as near as its range allows.

    One parameter moves: the quantity's own, else the one that it follows, else the last that it
    is a function of. It must be monotonic in that one.
    """
    quantity = model.quantity(name)
    moved = (quantity.follows or quantity.of[-1]) if isinstance(quantity, Derived) else name
    index = model.names.index(moved)
    parameter, before, values = model.parameters[index], values, values.copy()
    if moved == name:
        on_circle = np.multiply(wanted, 360 / period if parameter.unit == DEGREES else 1)
        on_circle = on_circle.round() if parameter.is_whole else on_circle
        values[..., index] = np.clip(on_circle, parameter.low, parameter.high)
        return values

    def place(share: Floats) -> Floats:
        if parameter.log:
            values[..., index] = parameter.low * (parameter.high / parameter.low) ** share
        else:
            values[..., index] = parameter.low + (parameter.high - parameter.low) * share
        return model.estimates(values, period)[name]

    low, high = np.zeros(values.shape[:-1]), np.ones(values.shape[:-1])
    at_low, at_high = place(low), place(high)
    rising = at_high > at_low
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        at_middle = place(middle)
        beyond = (at_middle > wanted) == rising
        low, at_low = np.where(beyond, low, middle), np.where(beyond, at_low, at_middle)
        high, at_high = np.where(beyond, middle, high), np.where(beyond, at_middle, at_high)
    # What is left of the range is as good as straight.
    gap = np.where(at_high == at_low, np.inf, at_high - at_low)
    place(low + (high - low) * ((wanted - at_low) / gap).clip(0, 1))
    # A quantity that a cell does not have is NaN, and leaves that cell as it was.
    return np.where(np.isnan(values), before, values)


def without_swaps(model: Model, values: Floats, where: Bools) -> Floats:
    """No swap can happen without a non-target, so the true rate in such a cell is zero."""
    if model.spans_set_sizes:
        return values
    return np.where(where[:, None] & [p.needs_non_targets for p in model.parameters], 0, values)
