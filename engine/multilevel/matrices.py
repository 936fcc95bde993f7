"""Small matrix kernels. BLAS would need SciPy inside a kernel, and is slower at these sizes."""

import math

import numpy as np

from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import INNER, kernel

_small = kernel(**INNER, fastmath=fastmath.SUMS, _nrt=False)


@_small
def times(matrix: Floats, vector: Floats, out: Floats) -> None:
    """out = M·v. Either vector may be longer than it needs to be."""
    for i in range(matrix.shape[0]):
        total = 0.0
        for j in range(matrix.shape[1]):
            total += matrix[i, j] * vector[j]
        out[i] = total


@_small
def times_transposed(matrix: Floats, vector: Floats, out: Floats) -> None:
    """out = Mᵀ·v."""
    for j in range(matrix.shape[1]):
        total = 0.0
        for i in range(matrix.shape[0]):
            total += matrix[i, j] * vector[i]
        out[j] = total


@kernel(**INNER)
def product(left: Floats, right: Floats, turn_left: bool, turn_right: bool) -> Floats:
    """Of two square matrices, either of which may be transposed. Zeros on the left cost nothing."""
    found = np.zeros(left.shape)
    for i in range(len(left)):
        for k in range(len(left)):
            if (factor := left[k, i] if turn_left else left[i, k]) != 0:
                for j in range(len(left)):
                    found[i, j] += factor * (right[j, k] if turn_right else right[k, j])
    return found


@_small
def inverse_root(matrix: Floats) -> None:
    """Replaces A by the inverse of its Cholesky factor. It reads only the lower triangle."""
    for i in range(len(matrix)):
        # The rows above hold the inverse so far, which turns this row into the factor's.
        rest = matrix[i, i]
        for j in range(i - 1, -1, -1):
            total = 0.0
            for k in range(j + 1):
                total += matrix[j, k] * matrix[i, k]
            matrix[i, j], rest = total, rest - total * total
        matrix[i, i] = diagonal = 1 / math.sqrt(rest)
        for j in range(i):
            total = 0.0
            for k in range(j, i):
                total += matrix[i, k] * matrix[k, j]
            matrix[i, j], matrix[j, i] = -total * diagonal, 0.0
