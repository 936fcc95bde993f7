"""The compiled log-likelihood of any model, with the additions applied around its shape."""

import functools
import math
from typing import Any, NamedTuple, cast

import numpy as np
from numba import types

from wmtui.engine.models.model import Model, Shape
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel

LEAST_DENSITY = 1e-300

_INNER = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inner_kernel = kernel(**_INNER)
"""For a kernel that only kernels call. It compiles faster without entry points for Python."""
step_kernel = kernel(inline="always")
"""For one with a single caller that calls the likelihood, which it would compile yet again."""


class Sample(NamedTuple):
    """The trials of one fit, laid out for one model."""

    blocks: Ints
    """A row for each run of like trials: set size, non-targets m, trials n, and first position."""
    angles: Floats
    """For each block, its n errors and then its m runs of n non-target errors."""
    versines: Floats
    """Of the angles less the bias."""
    densities: Floats
    """Scratch space."""
    table: Floats
    bias: int
    """Its position among the values, or −1. So for the two below."""
    swap_share: int
    swap_rate: int


def sample_of(
    model: Model, errors: Floats, set_sizes: Ints, non_target_errors: Floats | None
) -> Sample:
    if non_target_errors is None or not model.uses_non_targets:
        non_target_errors = np.empty((len(errors), 0))
    non_target_errors = np.require(non_target_errors, np.float64, ["C", "W"])
    width = non_target_errors.shape[1] + 1
    kinds = np.asarray(set_sizes, np.int64) * width + (~np.isnan(non_target_errors)).sum(axis=1)
    order = np.argsort(kinds, kind="stable")
    blocks, angles = _lay_out(
        np.require(errors, np.float64, ["C", "W"]), non_target_errors, kinds, order
    )
    positions = (model.roles.get(role, -1) for role in ("bias", "swap_share", "swap_rate"))
    versines = 2 * np.sin(angles / 2) ** 2
    return Sample(blocks, angles, versines, np.empty_like(angles), model.table(), *positions)


@kernel(no_cfunc_wrapper=True)
def _lay_out(errors: Floats, others: Floats, kinds: Ints, order: Ints) -> tuple[Ints, Floats]:
    width = others.shape[1] + 1
    blocks, angles = np.empty((len(order), 4), np.int64), np.empty(len(order) * width)
    count = first = position = 0
    while first < len(order):
        kind, n = kinds[order[first]], 1
        while first + n < len(order) and kinds[order[first + n]] == kind:
            n += 1
        for trial in range(n):
            row, place = order[first + trial], position + trial
            angles[place] = errors[row]
            for column in range(width - 1):
                if not math.isnan(others[row, column]):
                    place += n
                    angles[place] = others[row, column]
        blocks[count, 0], blocks[count, 1] = kind // width, kind % width
        blocks[count, 2], blocks[count, 3] = n, position
        count, first, position = count + 1, first + n, position + n * (1 + kind % width)
    return blocks[:count], angles[:position]


@functools.cache
def pointer_to(shape: Shape) -> Shape:
    """The shape as a function pointer.

    Kernels then see one type for every model, so they compile once and can be cached. Passed as
    it is, each shape would compile its own copy of the optimiser in every process.
    """
    vector = types.float64[::1]
    arguments = (vector, types.float64, vector, types.float64[:, ::1], vector)
    dispatcher: Any = shape
    dispatcher.compile(arguments)
    return cast(Shape, types.CompileResultWAP(dispatcher.overloads[arguments]))


@kernel(no_cfunc_wrapper=True)
def log_likelihood(shape: Shape, sample: Sample, values: Floats) -> float:
    """`shape` comes from `pointer_to`."""
    if sample.bias >= 0:
        _centre(sample.angles, math.radians(values[sample.bias]), sample.versines)
    total = 0.0
    for block in range(len(sample.blocks)):
        set_size, m = sample.blocks[block, 0], sample.blocks[block, 1]
        n, first = sample.blocks[block, 2], sample.blocks[block, 3]
        last = first + n * (1 + m)
        densities = sample.densities[first:last]
        shape(values, float(set_size), sample.versines[first:last], sample.table, densities)
        if m and sample.swap_share >= 0:
            _mix_in_swaps(densities, n, values[sample.swap_share])
        elif m:
            _mix_in_swaps(densities, n, min(1.0, m * values[sample.swap_rate]))
        total += _sum_of_logs(densities[:n])
    return total


@kernel(**_INNER, fastmath={"contract"})
def _centre(angles: Floats, bias: float, versines: Floats) -> None:
    for index in range(len(angles)):
        versines[index] = fastmath.versine(angles[index] - bias)


@kernel(**_INNER, fastmath={"contract"})
def _mix_in_swaps(densities: Floats, n: int, p_swap: float) -> None:
    """Leaves each trial's likelihood in the first n places."""
    m = len(densities) // n - 1
    for trial in range(n):
        densities[trial] *= 1 - p_swap
    for item in range(1, m + 1):
        about_item = densities[item * n :]
        for trial in range(n):
            densities[trial] += p_swap / m * about_item[trial]


@kernel(**_INNER, fastmath=fastmath.SUMS)
def _sum_of_logs(densities: Floats) -> float:
    total = 0.0
    for index in range(len(densities)):
        total += fastmath.log(densities[index] + LEAST_DENSITY)
    return total
