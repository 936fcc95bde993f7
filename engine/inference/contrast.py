"""Parameters or measures across conditions and groups, and whether other models agree."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.inference.anova import Anova, Level, Pair, Term
from wmtui.engine.inference.estimators import Estimator, by_estimator
from wmtui.engine.inference.factors import Factor, Factorial, Scores
from wmtui.engine.inference.significance import TTest
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Quantity
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.summaries import measures_for
from wmtui.engine.trials import ModelledTrials
from wmtui.engine.work import Progress, Runner, Work, nested


@dataclass(frozen=True, eq=False)
class Effect:
    """One quantity of one model, or one model-free measure."""

    estimator: Estimator
    name: str
    scores: Floats
    """(people, cells)."""
    levels: tuple[Level, ...]
    terms: tuple[Term, ...]
    pairs: tuple[Pair, ...]
    """Of each factor's levels, averaged over the other factors."""
    is_one_way: bool
    unestimated: tuple[tuple[Factor, int], ...]
    """The levels at which nobody has an estimate, which the terms leave out."""
    short_averages: int
    """The people whose scores lack a cell, in which there was no estimate."""
    simple_effects: tuple[Pair, ...] = ()

    @classmethod
    def of(cls, design: Factorial, estimator: Estimator, name: str, found: Scores) -> Self:
        scores = _complete(design, found.values)
        anova = Anova(design, scores)
        unestimated = [
            (factor, level)
            for factor, estimated in anova.estimated.items()
            for level in range(len(factor.levels))
            if estimated and level not in estimated
        ]
        return cls(
            estimator,
            name,
            scores,
            tuple(anova.levels()),
            tuple(anova.terms()),
            tuple(pair for factor in design.factors for pair in anova.pairs(factor)),
            design.is_one_way,
            tuple(unestimated),
            int((found.is_short & ~np.isnan(scores).all(axis=1)).sum()),
        )

    @property
    def quantity(self) -> Quantity:
        return self.estimator.quantities[self.name]

    @property
    def difference(self) -> TTest:
        """Where all the factors have two levels: the difference, of differences if several."""
        *_, highest = (term for term in self.terms if not term.covariate)
        assert highest.estimate is not None
        return highest.estimate

    @property
    def verdicts(self) -> Sequence[Pair | Term]:
        """What its conclusions rest on: the pairs of a single factor, or else the terms."""
        return self.pairs if self.is_one_way else self.terms

    @property
    def tested(self) -> int:
        """The number of those that had enough estimates for a test."""
        return sum(each.tested for each in self.verdicts)

    @property
    def differing(self) -> int:
        return sum(each.direction != 0 for each in self.verdicts)

    def agreements(self, other: Self) -> list[bool]:
        """For each verdict that both could reach, whether it is the same."""
        both = zip(self.verdicts, other.verdicts, strict=True)
        return [a.direction == b.direction for a, b in both if a.tested and b.tested]

    def agrees_with(self, other: Self) -> bool | None:
        """None if nothing was tested by both."""
        return all(same) if (same := self.agreements(other)) else None


def _complete(design: Factorial, scores: Floats) -> Floats:
    """Without the people who lack a score, so that all means and tests are of the same people.

    Each pair of a single factor's levels keeps whoever has those two.
    """
    if design.is_one_way and design.shape[0] > 2:
        return scores
    estimated = Anova(design, scores).estimated
    needed = np.zeros(design.shape)
    needed[np.ix_(*(estimated[f] if len(f.levels) > 2 else [0, 1] for f in design.factors))] = 1
    lacking = design.own_cells(np.isnan(scores) * needed.ravel()).any(axis=1, keepdims=True)
    return np.where(lacking, np.nan, scores)


@dataclass(frozen=True, eq=False)
class Contrast:
    design: Factorial
    effects: tuple[Effect, ...]
    rivals: tuple[Effect, ...] = ()
    """The same quantities under the other models that are fitted so far, without simple effects."""

    def rivals_of(self, effect: Effect) -> list[Effect]:
        is_fitted = effect.estimator.choice is not None
        return [rival for rival in self.rivals if is_fitted and rival.name == effect.name]


def contrast(
    trials: ModelledTrials,
    design: Factorial,
    choice: ModelChoice,
    names: Sequence[str],
    others: Sequence[ModelChoice],
    signed: bool,
    runner: Runner,
) -> Work[Contrast]:
    """`trials` and `design` come from `choose_design`. Of `others`, those that apply are tried.

    With no `names`, the model's leading quantities are tested.
    """
    # No model of change detection is fitted to each set size, so only a measure can compare them.
    usual = [measures_for(choice).usual] if choice.task and "set_size" in design.names else None
    names = names or usual or [quantity.name for quantity in choice.model.leading]
    wanted = by_estimator(names, choice, signed)
    fitted = wanted.get(Estimator(choice), [])
    if fitted and "set_size" in design.names and choice.model.spans_set_sizes:
        raise InputError(
            f"{choice.name} spans the set sizes, so its parameters cannot differ between them.",
            "Choose a model that is fitted to each, a model-free measure with {parameter}, or "
            "another column with {across}.",
        )
    shared = {
        Estimator(other): common
        for other in others
        if fitted and other != choice and _suits(other.model, design, trials)
        if (common := [name for name in fitted if _same_meaning(name, choice.model, other.model)])
    }
    steps, result = len(wanted) + len(shared), Contrast(design, ())
    for step, (estimator, own) in enumerate((wanted | shared).items(), 1):
        scoring = design.scores(trials, estimator, own, runner)
        for name, scores in (yield from nested(scoring, (step - 1) / steps, step / steps)).items():
            effect = Effect.of(design, estimator, name, scores)
            if estimator in shared:
                result = replace(result, rivals=(*result.rivals, effect))
            else:
                effects = [
                    *result.effects,
                    (yield from _with_simple_effects(design, effect, step / steps)),
                ]
                effects.sort(key=lambda each: names.index(each.name))
                result = replace(result, effects=tuple(effects))
        yield Progress(step / steps, f"Tested: {estimator.name}", partial(replace, result))


def _with_simple_effects(
    design: Factorial, effect: Effect, done: float
) -> Generator[Progress[Any], None, Effect]:
    anova, simple_effects = Anova(design, effect.scores), []
    for family in anova.simple_effects():
        simple_effects += family
        yield Progress(done, "Testing simple effects")
    return replace(effect, simple_effects=tuple(simple_effects))


def _suits(model: Model, design: Factorial, trials: ModelledTrials) -> bool:
    if model.spans_set_sizes and ("set_size" in design.names or len(design.set_sizes) < 2):
        return False
    return not model.needs.unmet_by(trials)


def _same_meaning(name: str, *models: Model) -> bool:
    return all(
        name in each.quantities and not each.quantities[name].is_particular for each in models
    )
