"""Any member of the family, built from its factors.

On each trial a number K is drawn, and n = min(K, N) of the N items are stored. K is endless (`a`),
fixed (`f`), Poisson (`p`) or uniform from 0 (`u`). A stored item has the precision

    fp    J = ∞
    ep    J = J1·n^−α
    vp    J ~ gamma, with that mean and the scale τ
    sa    J = S·J1, for the S = floor(K/N) slots that it holds, or one more

and the response adds von Mises noise of concentration κ_r. With `nt`, non-targets are reported too.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from wmtui.engine.models import variable_precision
from wmtui.engine.models.components import set_mixture
from wmtui.engine.models.density import symmetric
from wmtui.engine.models.factorial.convolution import (
    HIGHEST_RESPONSE_KAPPA,
    coefficient_table,
    set_convolved,
)
from wmtui.engine.models.factorial.members import NUMBERS, PRECISIONS, Member
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import LOWEST_KAPPA, Parameter, capacity
from wmtui.engine.models.swaps import with_swap_rate
from wmtui.engine.models.variable_precision import NODES, gamma_mixture
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import precision_to_kappa
from wmtui.engine.numerics.kernel import INNER, kernel
from wmtui.engine.trials.design import Design

_FP, _SA, _EP, _VP = range(4)
"""Each is also the number of parameters between κ_r and K."""
_ALL, _FIXED, _POISSON, _UNIFORM = range(4)
_RARE = 1e-15


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    """The table's last row holds the levels, so that one kernel serves every member."""
    precision, number, items = int(table[-1, 0]), int(table[-1, 1]), int(set_size)
    k = math.inf if number == _ALL else values[1 + precision]
    if precision == _SA:
        precisions, weights = _slots(values[1], number, k, items)
    else:
        precisions, weights = _resources(values, precision, _numbers(number, k, items))
    if precision == _FP:
        set_mixture(values[0], 1 - weights[0], versines, out)
    else:
        set_convolved(precisions, weights, values[0], versines, table, out)


@kernel(**INNER)
def _numbers(number: int, k: float, most: int) -> Floats:
    """The probability that min(K, most) is 0, 1, and so on.

    Between whole numbers a fixed or uniform K is interpolated, so that a search can climb in it.
    """
    shares, poisson, total = np.empty(most + 1), math.exp(-k), 0.0
    for n in range(most):
        if number == _POISSON:
            shares[n], poisson = poisson, poisson * k / (n + 1)
        elif number == _UNIFORM:
            shares[n] = min(max(k + 1 - n, 0.0), 1.0) / (k + 1)
        else:
            shares[n] = max(1 - abs(k - n), 0.0)
        total += shares[n]
    shares[most] = max(1 - total, 0.0)
    return shares


@kernel(**INNER)
def _slots(j1: float, number: int, k: float, items: int) -> tuple[Floats, Floats]:
    """The precision that each number of slots gives, and its probability."""
    most = int(k + 9 * math.sqrt(k) + 12) if number == _POISSON else int(k) + 1
    precisions, weights = np.empty(most // items + 2), np.zeros(most // items + 2)
    for slots, share in enumerate(_numbers(number, k, most)):
        more = slots % items / items
        weights[slots // items] += share * (1 - more)
        weights[slots // items + 1] += share * more
    for held in range(len(precisions)):
        precisions[held] = held * j1
    return precisions, weights


@kernel(**INNER)
def _resources(values: Floats, precision: int, numbers: Floats) -> tuple[Floats, Floats]:
    """The precisions of the probed item and their probabilities, with that of a guess first."""
    items, count = len(numbers) - 1, 1
    precisions, weights = np.zeros(1 + NODES * items), np.zeros(1 + NODES * items)
    for n in range(items + 1):
        stored = numbers[n] * n / items
        weights[0] += numbers[n] * (items - n) / items
        if stored < _RARE or precision == _FP:
            continue
        mean = values[1] * n ** -values[2]
        if precision == _EP:
            precisions[count], weights[count], count = mean, stored, count + 1
            continue
        nodes, shares, below = gamma_mixture(mean, values[3])
        weights[0] += stored * below
        for node in range(NODES):
            precisions[count], weights[count], count = nodes[node], stored * shares[node], count + 1
    return precisions[:count], weights[:count]


def _draw(member: Member, values: Floats, design: Design, rng: np.random.Generator) -> Floats:
    precision, sizes, trials = _levels(member)[0], design.set_sizes, len(design)
    if member.number == "a":
        k = sizes
    elif member.number == "p":
        k = rng.poisson(values[1 + precision], trials)
    else:
        top, share = values[1 + precision], rng.random(trials)
        k = (top + share if member.number == "f" else (top + 1) * share).astype(np.int64)
    # An item's number of slots, which is at least 1 with the probability min(K, N)/N.
    held = np.floor(k / sizes + rng.random(trials))
    if precision == _FP:
        return rng.vonmises(0.0, np.where(held > 0, values[0], 0.0))
    if precision == _SA:
        j = held * values[1]
    else:
        j = (held > 0) * values[1] * k.clip(1, sizes) ** -values[2]
    if precision == _VP:
        j = rng.gamma(j / values[3], values[3])
    remembered: Floats = rng.vonmises(0.0, precision_to_kappa(j))
    return remembered + rng.vonmises(0.0, values[0], trials)


def _levels(member: Member) -> tuple[int, int]:
    return list(PRECISIONS).index(member.precision), list(NUMBERS).index(member.number)


def _table(member: Member) -> Floats:
    levels = np.zeros((1, coefficient_table().shape[1]))
    levels[0, :2] = _levels(member)
    return levels if member.precision == "fp" else np.vstack([coefficient_table(), levels])


def _parameters(member: Member) -> tuple[Parameter, ...]:
    is_fixed, is_slots = member.precision == "fp", member.precision == "sa"
    kappa_r = Parameter(
        "kappa_r",
        "response precision κ_r",
        low=LOWEST_KAPPA,
        high=HIGHEST_RESPONSE_KAPPA,
        typical=12 if is_fixed else 100,
        plausible=(5, 30) if is_fixed else (30, 300),
        starts=(2, 12, 70) if is_fixed else (10, 500),
        has_several_maxima=not is_fixed,
        log=True,
        describes_memory=True,
    )
    j1, alpha, tau = variable_precision.MODEL.parameters
    # Errors at small set sizes may be response noise, with a memory that is sharp and falls fast.
    # With a huge τ that memory is all or none, like slots.
    j1 = replace(j1, high=1e5, starts=(5, 30, 500, 2e4), switched_off=math.inf)
    alpha, tau = replace(alpha, starts=(0, 1.2, 3.5)), replace(tau, low=1e-4, starts=(4, 50, 5e3))
    if is_slots:
        j1 = replace(j1, label="precision of a slot J1", typical=6, plausible=(3, 12))
        j1 = replace(j1, starts=(2, 8, 40), is_particular=True)
    of_precision = (kappa_r, j1, alpha, tau)[: 1 + _levels(member)[0]]
    if member.number == "a":
        return of_precision
    k = replace(capacity(not is_slots), low=1, plausible=(2, 5), describes_memory=True)
    k = replace(k, switched_off=math.inf)
    if member.number == "f":
        return (*of_precision, replace(k, high=20 if is_slots else 100, is_whole=True))
    k = replace(k, high=100, log=True, has_kinks=False, flat_above_set_sizes=False)
    k = replace(k, starts=(2.5, 5, 12), is_particular=True)
    if member.number == "p":
        return (*of_precision, replace(k, label="mean capacity K", low=0.1))
    largest = replace(k, label="largest capacity K", typical=6, plausible=(4, 10), is_whole=True)
    return (*of_precision, largest)


def model_of(member: Member) -> Model:
    parameters = _parameters(member)
    noise = "non-target responses, " if member.swaps else ""
    model = Model(
        name=member.name,
        description=f"{PRECISIONS[member.precision]}, with {NUMBERS[member.number]}, {noise}and "
        "response noise",
        source="van den Berg, Awh & Ma, 2014",
        citation="van den Berg, R., Awh, E., & Ma, W. J. (2014). Factorial comparison of working "
        "memory models. Psychological Review, 121, 124–149.",
        spans_set_sizes=True,
        parameters=parameters,
        headline=tuple(parameter.name for parameter in (*parameters[1:], parameters[0])),
        kernels=symmetric(shape),
        draw=partial(_draw, member),
        table=partial(_table, member),
        contains=tuple(simpler.name for simpler in member.contained),
        with_swaps_is=None if member.swaps else member._replace(swaps=True).name,
    )
    return with_swap_rate(model) if member.swaps else model
