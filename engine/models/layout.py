"""Trials sorted into blocks, so that a model's kernel runs once a block and can vectorise."""

import math
from typing import NamedTuple

import numpy as np

from wmtui.engine.models.density import Block, call_density
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.trials.design import Design, Needs

ROW, SET_SIZE, NON_TARGETS, TRIALS, FIRST_TRIAL, FIRST_ENTRY = range(6)
"""The columns of `Layout.blocks`."""
_NO_DISTANCES = np.empty(0)


class Layout(NamedTuple):
    """The arrays of every `Block`, end to end."""

    blocks: Ints
    order: Ints
    """The trials, block after block."""
    errors: Floats
    versines: Floats
    distances: Floats
    covariates: Floats
    table: Floats
    addresses: Ints

    @property
    def row_of_trial(self) -> Ints:
        rows = np.empty_like(self.order)
        rows[self.order] = self.blocks[:, ROW].repeat(self.blocks[:, TRIALS])
        return rows


def lay_out(
    design: Design,
    errors: Floats,
    row_of_trial: Ints | int,
    needs: Needs,
    table: Floats,
    addresses: Ints,
) -> Layout:
    """`row_of_trial` is the row of parameter values that each trial takes."""
    trials, width = len(design), 1 + (design.non_targets.shape[1] if needs.non_targets else 0)
    kinds, from_items = np.zeros((trials, 3), np.int64), np.empty((trials, width))
    kinds[:, ROW], kinds[:, SET_SIZE] = row_of_trial, design.set_sizes
    from_items[:, 0] = errors
    if needs.non_targets:
        kinds[:, NON_TARGETS] = design.non_target_counts
        np.subtract(from_items[:, :1], design.non_targets, out=from_items[:, 1:])
    order = np.lexsort(kinds.T[::-1])
    blocks, sources = _blocks(kinds, order, from_items)
    from_items = from_items.take(sources)
    distances, columns = _NO_DISTANCES, np.empty((len(sources), len(needs.covariates)))
    if needs.distances:
        distances = np.column_stack([np.zeros(trials), design.distances]).take(sources)
    for column, name in enumerate(needs.covariates):
        columns[:, column] = design.covariates[name][sources // width]
    versines = versines_of(from_items)
    return Layout(blocks, order, from_items, versines, distances, columns, table, addresses)


@kernel(no_cfunc_wrapper=True)
def _blocks(kinds: Ints, order: Ints, errors: Floats) -> tuple[Ints, Ints]:
    """A row for each run of trials of one kind, and each entry's place in `errors.ravel()`."""
    width = errors.shape[1]
    blocks, sources = np.empty((len(order), 6), np.int64), np.empty(errors.size, np.int64)
    count = first = entry = 0
    while first < len(order):
        n = 1
        while first + n < len(order) and _is_alike(kinds, order[first], order[first + n]):
            n += 1
        for trial in range(n):
            row, place = order[first + trial], entry + trial
            sources[place] = row * width
            for item in range(1, width):
                if not math.isnan(errors[row, item]):
                    place += n
                    sources[place] = row * width + item
        block = blocks[count]
        for column in range(3):
            block[column] = kinds[order[first], column]
        block[TRIALS], block[FIRST_TRIAL], block[FIRST_ENTRY] = n, first, entry
        count, first, entry = count + 1, first + n, entry + n * (1 + block[NON_TARGETS])
    return blocks[:count], sources[:entry]


@kernel(inline="always")
def _is_alike(kinds: Ints, one: int, other: int) -> bool:
    alike = True
    for column in range(3):
        alike &= kinds[one, column] == kinds[other, column]
    return alike


@kernel(no_cfunc_wrapper=True, fastmath={"contract"})
def versines_of(errors: Floats) -> Floats:
    """1 − cos of each error. An infinite error, from an item that is left out, stays infinite."""
    versines = np.empty(len(errors))
    for index in range(len(errors)):
        error = errors[index]
        versines[index] = fastmath.versine(error) if abs(error) < math.inf else math.inf
    return versines


@kernel(inline="always")
def block_densities(layout: Layout, index: int, values: Floats, out: Floats) -> Floats:
    """The densities of one block's trials, which are also written to their part of `out`."""
    n, first = layout.blocks[index, TRIALS], layout.blocks[index, FIRST_ENTRY]
    last = first + n * (1 + layout.blocks[index, NON_TARGETS])
    block = Block(
        float(layout.blocks[index, SET_SIZE]),
        layout.errors[first:last],
        layout.versines[first:last],
        layout.distances[first:last],
        layout.covariates[first:last],
        layout.table,
        layout.addresses[1:],
    )
    start = layout.blocks[index, FIRST_TRIAL]
    own = out[start : start + n]
    call_density(layout.addresses[0], (values, block, own))
    return own


def densities(layout: Layout, rows: Floats) -> Floats:
    """Each trial's density, in the order of the design. `rows` is (rows, parameters)."""
    found = np.empty(len(layout.order))
    found[layout.order] = _sorted_densities(layout, np.array(rows, np.float64, order="C"))
    return found


@kernel(no_cfunc_wrapper=True)
def _sorted_densities(layout: Layout, rows: Floats) -> Floats:
    out = np.empty(len(layout.order))
    for index in range(len(layout.blocks)):
        block_densities(layout, index, rows[layout.blocks[index, ROW]], out)
    return out
