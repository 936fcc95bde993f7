"""A model's density as a compiled kernel: what it receives, and the helper for symmetric ones."""

from collections.abc import Callable
from typing import NamedTuple

from numba import types

from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import INNER, kernel
from wmtui.engine.numerics.pointers import MATRIX, VECTOR, Pointer, caller


class Block(NamedTuple):
    """Trials with the same parameter values, set size and number of non-targets.

    With n trials, the first n entries of each array are about their targets. The next n are about
    their first non-targets, and so on.
    """

    set_size: float
    errors: Floats
    """Radians from the item to the response."""
    versines: Floats
    """1 − cos of the errors."""
    distances: Floats
    """Of the item from the target, if the model needs them."""
    covariates: Floats
    """A column for each covariate that the model needs."""
    table: Floats
    """The model's constants."""
    inner: Ints
    """The addresses of the kernels that this one wraps, the outermost first."""


Density = Callable[[Floats, Block, Floats], None]
"""A kernel `(values, trials, out)` that writes the density of the first `len(out)` errors."""
Shape = Callable[[Floats, float, Floats, Floats, Floats], None]
"""A kernel `(values, set_size, versines, table, out)`, for a density symmetric about zero."""

_BLOCK = types.NamedTuple(
    [types.float64, VECTOR, VECTOR, VECTOR, MATRIX, MATRIX, types.int64[::1]], Block
)
_DENSITY = (VECTOR, _BLOCK, VECTOR)
_SHAPE = (VECTOR, types.float64, VECTOR, MATRIX, VECTOR)
call_density, call_shape = caller(_DENSITY), caller(_SHAPE)


def per_trial(density: Density) -> tuple[Pointer, ...]:
    """The kernels of a model whose density may depend on anything that a trial has."""
    return (Pointer(density, _DENSITY),)


def symmetric(shape: Shape) -> tuple[Pointer, ...]:
    """The kernels of a model whose density depends only on set size and the error's size."""
    return SYMMETRIC, Pointer(shape, _SHAPE)


@kernel(**INNER)
def _symmetric_density(values: Floats, trials: Block, out: Floats) -> None:
    versines = trials.versines[: len(out)]
    call_shape(trials.inner[0], (values, trials.set_size, versines, trials.table, out))


SYMMETRIC = Pointer(_symmetric_density, _DENSITY)


@kernel(inline="always")
def call_inner(
    position: int, values: Floats, trials: Block, errors: Floats, versines: Floats, out: Floats
) -> None:
    """For a wrapper: the density at this position of `trials.inner`, on these errors."""
    rest = trials.inner[position + 1 :]
    block = Block(
        trials.set_size, errors, versines, trials.distances, trials.covariates, trials.table, rest
    )
    call_density(trials.inner[position], (values, block, out))
