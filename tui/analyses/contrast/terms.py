"""Main effects, interactions and simple effects, in sentences."""

from collections.abc import Iterator, Sequence

from wmtui.engine.inference.anova import ALPHA, Pair, Term
from wmtui.engine.inference.contrast import Effect
from wmtui.tui.analyses.contrast.statistics import estimate, f_test, held_at, pair_test, place
from wmtui.tui.analyses.modelling.phrases import (
    crossed,
    difference_name,
    level_name,
    named,
    opening,
)
from wmtui.tui.document.wording import column_name, interval, listing, number, p_value

_SPELLED_OUT = 4


def verdicts(effect: Effect) -> str:
    """In a few words."""
    found = [crossed(term.columns) for term in effect.terms if term.direction]
    doubtful = [crossed(term.columns) for term in effect.terms if term.depends_on_variances]
    parts = [f"significant for {listing(found, 4)}"] if found else []
    if doubtful:
        parts.append(f"the two tests disagree on {listing(doubtful, 2)}")
    if untested := len(effect.terms) - effect.tested:
        parts.append(f"{untested} could not be tested")
    return "; ".join(parts) or "nothing is significant"


def findings(effect: Effect) -> Iterator[str]:
    start = f"For {named(effect.quantity)}, the"
    for term in effect.terms:
        yield f"{start} {_name(term)} {_outcome(effect, term)}."
        start = "The"
        if term.direction and not term.covariate:
            yield from _follow_up(effect, term)


def _name(term: Term) -> str:
    if len(term.columns) > 1:
        return f"{crossed(term.columns)} interaction"
    return f"{'' if term.covariate else 'main '}effect of {crossed(term.columns)}"


def _outcome(effect: Effect, term: Term) -> str:
    if not term.tested:
        return "could not be tested"
    test = f"{f_test(term.test)}, partial η² = {number(term.test.eta_squared)}"
    if not term.depends_on_variances:
        return f"was {'' if term.direction else 'not '}significant, {test}{_size(effect, term)}"
    assumed, otherwise = ("", "not") if term.test.p < ALPHA else ("not ", "it was")
    return (
        f"was {assumed}significant if the groups' variances are assumed equal, {test}, but "
        f"{otherwise} without that assumption, {f_test(term.welch)}{_size(effect, term)}"
    )


def _size(effect: Effect, term: Term) -> str:
    if not (test := term.estimate):
        return ""
    if not term.covariate:
        return f" ({_difference(term)}: {estimate(effect.quantity, test)})"
    of = f" of {difference_name(term.factors)}" if term.factors else ""
    unit = effect.quantity.unit if len(effect.quantity.unit) == 1 else ""
    return (
        f" (slope{of}: {number(test.difference, '.3g')}{unit} per unit of "
        f"{column_name(term.covariate)}, 95% CI {interval(*test.interval(), '.3g')})"
    )


def _difference(term: Term) -> str:
    if len(term.factors) != 2:
        return difference_name(term.factors)
    other, inner = sorted(term.factors, key=lambda factor: factor.paired)
    return f"{difference_name([inner])} {place(other, 1)}, less that {place(other, 0)}"


def _follow_up(effect: Effect, term: Term) -> Iterator[str]:
    """The pairs of one factor, within subjects if it can be, at the levels of the others."""
    *others, inner = sorted(term.factors, key=lambda factor: factor.paired)
    pairs = [
        pair
        for pair in (*effect.pairs, *effect.simple_effects)
        if pair.tested and pair.factor == inner and {factor for factor, _ in pair.held} == {*others}
    ]
    if len(pairs) > _SPELLED_OUT:
        yield tally(effect, pairs)
    elif len(pairs) > 1:
        for pair in pairs:
            where = ", ".join(place(*each) for each in pair.held)
            levels = f"{level_name(inner, pair.second)} − {level_name(inner, pair.first)}"
            yield (
                f"{f'{opening(where)}, the' if where else 'The'} difference {levels} was "
                f"{estimate(effect.quantity, pair.test)}, {pair_test(pair)}."
            )


def tally(effect: Effect, pairs: Sequence[Pair]) -> str:
    differing = [
        f"{'higher' if pair.direction > 0 else 'lower'} {place(pair.factor, pair.second)} than "
        f"{place(pair.factor, pair.first)}{f' ({held_at(pair.held)})' if pair.held else ''}"
        for pair in pairs
        if pair.direction
    ]
    which = f": {named(effect.quantity)} was {listing(differing, 8)}" if differing else ""
    return (
        f"Of {len(pairs)} pairs tested, {len(differing) or 'none'} differed after Holm's "
        f"correction{which}."
    )


def dissent(rival: Effect, effect: Effect) -> str:
    """The terms on which another model's verdict differs."""
    return "; ".join(
        f"{crossed(own.columns)}, {p_value(own.test.p)}"
        + (f" and {p_value(own.welch.p, 'Welch p')}" if own.depends_on_variances else "")
        + (", in the other direction" if own.direction and other.direction else "")
        for own, other in zip(rival.terms, effect.terms, strict=True)
        if own.tested and other.tested and own.direction != other.direction
    )
