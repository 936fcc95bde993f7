"""Parameter values that a user states, as in `sd=15` or `p_target=0.95,0.8,0.6`."""

import math
import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import DEGREES, Derived, Quantity
from wmtui.engine.numerics.arrays import Bools, Floats

SWAP_MEASURES = ("p_swap", "swap_share", "swap_rate")
_HALVINGS = 13


def quantity_of(model: Model, name: str) -> Quantity:
    if name not in model.quantities:
        known = ", ".join(model.quantities)
        raise InputError(f"{model.name} has no parameter {name!r}. It has {known}.")
    return model.quantities[name]


def parse(
    texts: Sequence[str], known: Collection[str], option: str, count: int | None = None
) -> dict[str, list[float]]:
    """Names with their numbers, of which each must have `count` if that is given."""
    stated: dict[str, list[float]] = {}
    numbers = None
    for word in re.findall(r"[^\s,]+", re.sub(r"\s*=\s*", "=", ",".join(texts))):
        if "=" in word:
            name, word = word.split("=", 1)
            if name not in known:
                raise InputError(
                    f"{option}: there is no parameter {name!r}. Choose from {', '.join(known)}."
                )
            if name in stated:
                raise InputError(f"{option} states {name} twice. Keep one.")
            numbers = stated[name] = []
        try:
            value = float(word)
        except ValueError:
            value = math.nan
        if numbers is None or not abs(value) < 1e9:
            example = f"{next(iter(known))}={'2,5' if count == 2 else '2'}"
            raise InputError(f"{option} takes NAME=NUMBER, as in {example}: {','.join(texts)!r}.")
        numbers.append(value)
    for name, numbers in stated.items():
        if count not in (None, len(numbers)):
            wanted = "one number, with a decimal point" if count == 1 else f"{count} numbers"
            raise InputError(f"{option} takes {wanted} for {name}, and has {len(numbers)}.")
    return stated


def parse_single(texts: Sequence[str], model: Model, option: str) -> dict[str, float]:
    return {name: value for name, (value,) in parse(texts, model.quantities, option, 1).items()}


def parse_spreads(texts: Sequence[str], model: Model) -> dict[str, float]:
    spreads = parse_single(texts, model, "--spread")
    if min(spreads.values(), default=0) < 0:
        raise InputError("--spread is an SD across subjects, so it cannot be negative.")
    return spreads


def stated_values(
    model: Model, stated: Mapping[str, Sequence[float]], set_sizes: int, period: int
) -> Floats:
    """(cells, parameters), with a cell for each set size if the model is fitted to each."""
    cells = set_sizes if model.scope == "cell" else 1
    for name, numbers in stated.items():
        if len(numbers) not in (1, cells):
            each = f", or one for each of the {cells} set sizes" * (cells > 1)
            raise InputError(
                f"In {model.name}, {name} takes one value{each}. It has {len(numbers)}."
            )
    columns = [{name: v[cell % len(v)] for name, v in stated.items()} for cell in range(cells)]
    return np.array([model.values_of(column, period) for column in columns])


def value_of(model: Model, values: Floats, name: str, period: int) -> Floats:
    """One quantity of (..., parameters)."""
    flat = values.reshape(-1, values.shape[-1])
    return model.estimates(flat, period)[name].reshape(values.shape[:-1])


def with_value(
    model: Model, values: Floats, name: str, wanted: Floats | float, period: int
) -> Floats:
    """`values` with one quantity set, or as near as its range allows.

    One parameter moves: the quantity's own, else the one that it follows, else the last that it
    is a function of. It must be monotonic in that one.
    """
    quantity = quantity_of(model, name)
    moved = (quantity.follows or quantity.of[-1]) if isinstance(quantity, Derived) else name
    index = model.names.index(moved)
    parameter, values = model.parameters[index], values.copy()
    if moved == name:
        on_circle = np.multiply(wanted, 360 / period if parameter.unit == DEGREES else 1)
        values[..., index] = np.clip(on_circle, parameter.low, parameter.high)
        return values

    def place(share: Floats) -> Floats:
        if parameter.log:
            values[..., index] = parameter.low * (parameter.high / parameter.low) ** share
        else:
            values[..., index] = parameter.low + (parameter.high - parameter.low) * share
        return value_of(model, values, name, period)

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
    return values


def shifted(model: Model, values: Floats, name: str, change: Floats | float, period: int) -> Floats:
    return with_value(model, values, name, value_of(model, values, name, period) + change, period)


def scattered(
    model: Model,
    values: Floats,
    spreads: Mapping[str, float],
    period: int,
    z_scores: Floats,
) -> Floats:
    """(subjects, cells, parameters), each moved by their `z_scores`, (spreads, subjects)."""
    for (name, spread), z in zip(spreads.items(), z_scores, strict=True):
        values = shifted(model, values, name, spread * z[:, None], period)
    return values


def without_swaps(model: Model, values: Floats, where: Bools) -> Floats:
    """No swap can happen without a non-target, so the true rate there is zero."""
    if model.scope == "subject":
        return values
    return np.where(where[:, None] & np.isin(model.names, SWAP_MEASURES), 0, values)
