"""A parameter across conditions or groups, and whether other models agree."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.table import Fits
from wmtui.engine.inference.factors import Factor
from wmtui.engine.inference.significance import (
    FTest,
    TTest,
    holm,
    paired_t,
    repeated_measures_f,
    welch_f,
    welch_t,
)
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Quantity
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import standard_deviation, t_interval
from wmtui.engine.trials import CircularTrials
from wmtui.engine.work import Progress, Runner, Work, nested

ALPHA = 0.05


class Level(NamedTuple):
    n: int
    sd: float
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Pair:
    """The level `second` less the level `first`."""

    first: int
    second: int
    n_first: int
    n_second: int
    test: TTest
    p_holm: float

    @property
    def direction(self) -> int:
        """1 or −1 for a significant difference, and otherwise 0."""
        return int(np.sign(self.test.difference)) if self.p_holm < ALPHA else 0

    @property
    def tested(self) -> bool:
        return not np.isnan(self.p_holm)


@dataclass(frozen=True, eq=False)
class Effect:
    """One quantity of one model."""

    choice: ModelChoice
    name: str
    scores: Floats
    """(people, levels)."""
    pairs: tuple[Pair, ...]
    omnibus: FTest | None
    """For more than two levels."""
    short_averages: int
    """The people whose scores lack a cell, in which a fit gave no estimate."""

    @classmethod
    def of(cls, fits: Fits, name: str, factor: Factor) -> Self:
        scores, short = factor.scores(fits, name)
        if factor.paired and len(factor.levels) == 2:
            scores[np.isnan(scores).any(axis=1)] = np.nan
        estimated = np.flatnonzero(~np.isnan(scores).all(axis=0))
        omnibus = repeated_measures_f if factor.paired else welch_f
        overall = omnibus(scores[:, estimated]) if len(estimated) > 2 else None
        short &= ~np.isnan(scores).all(axis=1)
        return cls(fits.choice, name, scores, _pairs(scores, factor), overall, int(short.sum()))

    @property
    def quantity(self) -> Quantity:
        return self.choice.model.quantities[self.name]

    @property
    def tested(self) -> int:
        """The number of pairs that had enough estimates for a test."""
        return sum(pair.tested for pair in self.pairs)

    @property
    def differing(self) -> int:
        return sum(pair.direction != 0 for pair in self.pairs)

    @cached_property
    def levels(self) -> list[Level]:
        columns = [column[~np.isnan(column)] for column in self.scores.T]
        return [Level(len(each), standard_deviation(each), *t_interval(each)) for each in columns]

    def agreements(self, other: Self) -> list[bool]:
        """For each pair that both could test, whether it has the same verdict."""
        pairs = zip(self.pairs, other.pairs, strict=True)
        return [a.direction == b.direction for a, b in pairs if a.tested and b.tested]

    def agrees_with(self, other: Self) -> bool | None:
        """None if no pair was tested by both."""
        return all(same) if (same := self.agreements(other)) else None


@dataclass(frozen=True, eq=False)
class Contrast:
    factor: Factor
    effects: tuple[Effect, ...]
    rivals: tuple[Effect, ...] = ()
    """The same quantities under the other models that are fitted so far."""

    def rivals_of(self, effect: Effect) -> list[Effect]:
        return [rival for rival in self.rivals if rival.name == effect.name]


def _pairs(scores: Floats, factor: Factor) -> tuple[Pair, ...]:
    """Neighbouring set sizes, or every two levels of anything else."""
    levels = range(len(factor.levels))
    ordered = factor.name == "set_size"
    pairs = list(itertools.pairwise(levels) if ordered else itertools.combinations(levels, 2))
    test = paired_t if factor.paired else welch_t
    tests = [test(scores[:, first], scores[:, second]) for first, second in pairs]
    found = []
    for pair, each, p in zip(pairs, tests, holm([each.p for each in tests]), strict=True):
        defined = ~np.isnan(scores[:, pair])
        counts = [defined.all(axis=1).sum()] * 2 if factor.paired else defined.sum(axis=0)
        found.append(Pair(*pair, int(counts[0]), int(counts[1]), each, float(p)))
    return tuple(found)


def contrast(
    trials: CircularTrials,
    factor: Factor,
    choice: ModelChoice,
    names: Sequence[str],
    others: Sequence[ModelChoice] = (),
    runner: Runner | None = None,
) -> Work[Contrast]:
    """`trials` and `factor` come from `choose_factor`. Of `others`, those that apply are tried.

    With no `names`, the model's leading quantities are tested.
    """
    names = [choice.model.quantity(name).name for name in names]
    names = names or [quantity.name for quantity in choice.model.leading]
    if factor.name == "set_size" and choice.model.spans_set_sizes:
        raise InputError(
            f"{choice.name} spans the set sizes, so its parameters cannot differ between them.",
            "Choose a model that is fitted to each, or another column with {across}.",
        )
    shared = {
        other: common
        for other in others
        if other != choice and _suits(other.model, factor, trials)
        if (common := [name for name in names if _same_meaning(name, choice.model, other.model)])
    }
    edges = np.linspace(0, 1, len(shared) + 2).tolist()
    result = Contrast(factor, ())
    for (each, wanted), start, end in zip(
        [(choice, names), *shared.items()], edges, edges[1:], strict=False
    ):
        fits = yield from nested(factor.fit(trials, each, runner), start, end)
        effects = tuple(Effect.of(fits, name, factor) for name in wanted)
        if each == choice:
            result = replace(result, effects=effects)
        else:
            result = replace(result, rivals=(*result.rivals, *effects))
        yield Progress(end, f"Tested under {each.name}", partial(replace, result))


def _suits(model: Model, factor: Factor, trials: CircularTrials) -> bool:
    if model.spans_set_sizes and (factor.name == "set_size" or len(factor.set_sizes) < 2):
        return False
    return not model.needs.unmet_by(trials)


def _same_meaning(name: str, *models: Model) -> bool:
    return all(
        name in each.quantities and not each.quantities[name].is_particular for each in models
    )
