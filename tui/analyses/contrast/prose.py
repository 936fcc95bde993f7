"""What a contrast found, in sentences."""

from collections.abc import Iterator

from wmtui.engine.inference.anova import ALPHA, Pair
from wmtui.engine.inference.contrast import Contrast, Effect
from wmtui.engine.inference.factors import Factorial
from wmtui.tui.analyses.contrast import terms
from wmtui.tui.analyses.contrast.statistics import estimate, f_test, pair_test, place
from wmtui.tui.analyses.modelling.phrases import (
    change,
    change_spec,
    factor_name,
    level_name,
    named,
    opening,
)
from wmtui.tui.analyses.modelling.wording import amount
from wmtui.tui.document.wording import count, interval, listing, number, p_value

_PAIRS_SPELLED_OUT = 3


def headline(effect: Effect, design: Factorial) -> str:
    """One line for the screen."""
    label = opening(effect.quantity.label)
    if not effect.tested:
        return _untested(effect)
    fewer = f", n = {n}" if (n := effect.terms[0].test.n) < len(design.people) else ""
    if not design.is_one_way:
        return f"{label}{fewer}: {terms.verdicts(effect)}."
    if len(effect.pairs) > 1:
        (term,), untested = effect.terms, len(effect.pairs) - effect.tested
        overall = f"{f_test(term.test)}{fewer}; " if term.tested else ""
        rest = f"; {untested} more could not be tested" if untested else ""
        return (
            f"{label}: {overall}{effect.differing} of {count(effect.tested, 'pair')} differ{rest}."
        )
    (pair,) = effect.pairs
    verdict = ("not reliably different", "higher", "lower")[pair.direction]
    ends = interval(*pair.test.interval(), change_spec(effect.quantity))
    return (
        f"{label}: {verdict} in {level_name(pair.factor, 1)}, "
        f"{change(effect.quantity, pair.test.difference, '+')} {ends}, {p_value(pair.p_holm)}."
    )


def results(contrast: Contrast) -> str:
    """A paragraph for each quantity where there are many terms, and otherwise one for all."""
    each = (
        " ".join(filter(None, (*_findings(effect), robustness(contrast, effect))))
        for effect in contrast.effects
    )
    return (" " if contrast.design.is_one_way else "\n\n").join(each)


def _untested(effect: Effect) -> str:
    estimated = sum(level.n > 1 for level in effect.levels) >= (
        2 if effect.is_one_way else len(effect.levels)
    )
    cause = (
        "its differences do not vary between subjects"
        if estimated
        else "too few subjects have estimates of it"
    )
    return f"{opening(named(effect.quantity))} could not be tested, as {cause}."


def _findings(effect: Effect) -> Iterator[str]:
    if not effect.tested:
        yield _untested(effect)
    elif effect.is_one_way:
        yield from _one_way_findings(effect)
    else:
        yield from terms.findings(effect)


def _one_way_findings(effect: Effect) -> Iterator[str]:
    subject, (term,) = opening(named(effect.quantity)), effect.terms
    (factor,), overall = term.factors, term.test
    if len(effect.pairs) > 1 and term.tested:
        verb = "varied" if overall.p < ALPHA else "did not vary significantly"
        eta = f"{'partial ' if factor.paired else ''}η² = {number(overall.eta_squared)}"
        test = f"{f_test(overall)}, {eta}, n = {overall.n}"
        yield f"{subject} {verb} with {factor_name(factor)}, {test}."
        subject = "It"
    tested = [pair for pair in effect.pairs if pair.tested]
    if len(tested) > _PAIRS_SPELLED_OUT:
        yield terms.tally(effect, tested)
        return
    for pair in tested:
        yield f"{subject} {_comparison(effect, pair)}."
        subject = "It"


def _comparison(effect: Effect, pair: Pair) -> str:
    quantity, factor, alone = effect.quantity, pair.factor, len(effect.pairs) == 1

    def described(index: int) -> str:
        level = effect.levels[index]
        n = "" if factor.paired else f", n = {level.n}"
        mean, sd = amount(quantity, level.mean), amount(quantity, level.sd)
        return f" (M = {mean}, SD = {sd}{n})" if alone else ""

    if pair.direction:
        second, first = (place(factor, i) + described(i) for i in (pair.second, pair.first))
        verdict = f"was {'higher' if pair.direction > 0 else 'lower'} {second} than {first}"
    else:
        second, first = (level_name(factor, i) + described(i) for i in (pair.second, pair.first))
        verdict = f"did not differ significantly between {second} and {first}"
    return f"{verdict}: difference {estimate(quantity, pair.test)}, {pair_test(pair, alone)}"


def robustness(contrast: Contrast, effect: Effect) -> str:
    """Empty where no other model could test the quantity."""
    rivals = contrast.rivals_of(effect)
    agreeing = [rival.estimator.name for rival in rivals if rival.agrees_with(effect)]
    differing = [_dissent(rival, effect) for rival in rivals if rival.agrees_with(effect) is False]
    start = f"The conclusion about {named(effect.quantity)}"
    if not differing:
        return f"{start} was the same under {models(agreeing)}." if agreeing else ""
    fully = " in full" if len(effect.verdicts) > 1 else ""
    held = f"held under {models(agreeing)}, but not" if agreeing else "did not hold"
    return f"{start} {held}{fully} under {listing(differing)}."


def models(names: list[str]) -> str:
    return f"the {listing(names)} model{'s' if len(names) > 1 else ''}"


def _dissent(rival: Effect, effect: Effect) -> str:
    if not rival.is_one_way:
        detail = terms.dissent(rival, effect)
    elif len(rival.pairs) > 1:
        same = rival.agreements(effect)
        detail = f"the same for {sum(same)} of {count(len(same), 'pair')}"
    else:
        (pair,) = rival.pairs
        detail = (
            f"difference {change(rival.quantity, pair.test.difference)}, {p_value(pair.p_holm)}"
        )
    return f"{rival.estimator.name} ({detail})"
