"""What a contrast found, and how, in sentences."""

from collections.abc import Iterator

import numpy as np

from wmtui.engine.inference.conditions import ENOUGH_TRIALS
from wmtui.engine.inference.contrast import ALPHA, Contrast, Effect, Pair
from wmtui.engine.inference.factors import Factor
from wmtui.engine.inference.significance import FTest
from wmtui.tui.analyses.modelling.phrases import (
    FULL_CIRCLE,
    change,
    change_spec,
    factor_name,
    level_name,
    model_phrase,
    named,
    opening,
)
from wmtui.tui.analyses.modelling.wording import amount, flat_peak_rule
from wmtui.tui.document.wording import (
    column_listing,
    column_name,
    count,
    interval,
    listing,
    number,
    p_value,
    set_size_phrase,
)

_PAIRS_SPELLED_OUT = 3


def effect_size_name(factor: Factor) -> str:
    return "dz" if factor.paired else "d"


def headline(effect: Effect, factor: Factor) -> str:
    """One line for the screen."""
    label = opening(effect.quantity.label)
    if not effect.tested:
        return _untested(effect)
    if len(effect.pairs) > 1:
        overall = ""
        if test := _omnibus(effect):
            overall = (
                _f_test(test) + (f", n = {test.n}" if test.n < len(factor.people) else "") + "; "
            )
        differing = f"{effect.differing} of {count(effect.tested, 'pair')} differ"
        return f"{label}: {overall}{differing}{_untested_pairs(effect)}."
    (pair,) = effect.pairs
    verdict = ("not reliably different", "higher", "lower")[pair.direction]
    ends = interval(*pair.test.interval(), change_spec(effect.quantity))
    return (
        f"{label}: {verdict} in {level_name(factor, 1)}, "
        f"{change(effect.quantity, pair.test.difference, '+')} {ends}, {p_value(pair.p_holm)}."
    )


def results(contrast: Contrast) -> str:
    return " ".join(
        sentence
        for effect in contrast.effects
        for sentence in (*_findings(effect, contrast.factor), robustness(contrast, effect))
        if sentence
    )


def _untested(effect: Effect) -> str:
    estimated = sum(level.n > 1 for level in effect.levels) > 1
    cause = (
        "its differences do not vary between subjects"
        if estimated
        else "too few subjects have estimates of it"
    )
    return f"{opening(named(effect.quantity))} could not be tested, as {cause}."


def _untested_pairs(effect: Effect) -> str:
    untested = len(effect.pairs) - effect.tested
    return f"; {untested} more could not be tested" if untested else ""


def _omnibus(effect: Effect) -> FTest | None:
    return effect.omnibus if effect.omnibus and not np.isnan(effect.omnibus.p) else None


def _findings(effect: Effect, factor: Factor) -> Iterator[str]:
    subject = opening(named(effect.quantity))
    if not effect.tested:
        yield _untested(effect)
        return
    if len(effect.pairs) == 1:
        yield f"{subject} {_comparison(effect, effect.pairs[0], factor)}."
        return
    if overall := _omnibus(effect):
        verb = "varied" if overall.p < ALPHA else "did not vary significantly"
        eta = f"{'partial ' if factor.paired else ''}η² = {number(overall.eta_squared)}"
        yield (
            f"{subject} {verb} with {factor_name(factor)}, {_f_test(overall)}, {eta}, n = "
            f"{overall.n}."
        )
        subject = "It"
    tested = [pair for pair in effect.pairs if pair.tested]
    if len(tested) > _PAIRS_SPELLED_OUT:
        differing = [
            f"{'higher' if pair.direction > 0 else 'lower'} {_place(factor, pair.second)} than "
            f"{_place(factor, pair.first)}"
            for pair in tested
            if pair.direction
        ]
        which = f": {named(effect.quantity)} was {listing(differing, 8)}" if differing else ""
        yield (
            f"Of {len(tested)} pairs tested, {len(differing) or 'none'} differed after Holm's "
            f"correction{which}."
        )
        return
    for pair in tested:
        yield f"{subject} {_comparison(effect, pair, factor)}."
        subject = "It"


def _place(factor: Factor, level: int) -> str:
    return f"{'at' if factor.name == 'set_size' else 'in'} {level_name(factor, level)}"


def _comparison(effect: Effect, pair: Pair, factor: Factor) -> str:
    quantity, test, alone = effect.quantity, pair.test, len(effect.pairs) == 1

    def described(index: int) -> str:
        level = effect.levels[index]
        n = "" if factor.paired else f", n = {level.n}"
        return (
            f" (M = {amount(quantity, level.mean)}, SD = {amount(quantity, level.sd)}{n})"
            if alone
            else ""
        )

    if pair.direction:
        second, first = (_place(factor, i) + described(i) for i in (pair.second, pair.first))
        verdict = f"was {'higher' if pair.direction > 0 else 'lower'} {second} than {first}"
    else:
        second, first = (level_name(factor, i) + described(i) for i in (pair.second, pair.first))
        verdict = f"did not differ significantly between {second} and {first}"
    return (
        f"{verdict}: difference {change(quantity, test.difference)}, 95% CI "
        f"{interval(*test.interval(), change_spec(quantity))}, "
        f"t({_freedom(test.df)}) = {number(test.t)}, "
        f"{p_value(pair.p_holm, 'p' if alone else 'Holm p')}, "
        f"{effect_size_name(factor)} = {number(test.effect_size)} "
        f"{interval(*test.effect_size_interval())}"
    )


def _freedom(df: float) -> str:
    return number(df, ".2f").rstrip("0").rstrip(".")


def _f_test(test: FTest) -> str:
    return f"F({_freedom(test.df1)}, {_freedom(test.df2)}) = {number(test.f)}, {p_value(test.p)}"


def robustness(contrast: Contrast, effect: Effect) -> str:
    """Empty where no other model could test the quantity."""
    rivals = contrast.rivals_of(effect)
    agreeing = [rival.choice.name for rival in rivals if rival.agrees_with(effect)]
    differing = [_dissent(rival, effect) for rival in rivals if rival.agrees_with(effect) is False]
    start = f"The conclusion about {named(effect.quantity)}"
    if not differing:
        return f"{start} was the same under {_models(agreeing)}." if agreeing else ""
    fully = " in full" if len(effect.pairs) > 1 else ""
    held = f"held under {_models(agreeing)}, but not" if agreeing else "did not hold"
    return f"{start} {held}{fully} under {listing(differing)}."


def _models(names: list[str]) -> str:
    return f"the {listing(names)} model{'s' if len(names) > 1 else ''}"


def _dissent(rival: Effect, effect: Effect) -> str:
    if len(rival.pairs) > 1:
        same = rival.agreements(effect)
        return f"{rival.choice.name} (the same for {sum(same)} of {count(len(same), 'pair')})"
    (pair,) = rival.pairs
    difference = change(rival.quantity, pair.test.difference)
    return f"{rival.choice.name} (difference {difference}, {p_value(pair.p_holm)})"


def methods(contrast: Contrast) -> str:
    return " ".join(_method_sentences(contrast))


def _method_sentences(contrast: Contrast) -> Iterator[str]:
    factor, first = contrast.factor, contrast.effects[0]
    per_cell = not first.choice.model.spans_set_sizes and factor.name != "set_size"
    averaged = [column_name(name) for name in factor.by]
    split = [factor_name(factor), *averaged]
    if per_cell and len(factor.set_sizes) > 1:
        split.append("set size")
        averaged.append(set_size_phrase(factor.set_sizes))
    averaging = f", and averaged the estimates over {listing(averaged)}" if averaged else ""
    yield (
        f"We fitted {model_phrase(first.choice)} by maximum likelihood to each of "
        f"{count(len(factor.people), 'subject')}, separately by {listing(split)}{averaging}."
    )
    if factor.pooled:
        yield f"Trials were pooled over {_pooled(factor)}."
    yield from flat_peak_rule(first.choice.model)
    if any(effect.quantity.is_direction for effect in contrast.effects):
        yield "Biases were averaged and subtracted the short way round the circle."
    quantities = listing(named(effect.quantity) for effect in contrast.effects)
    test = "paired t tests" if factor.paired else "Welch's t tests"
    size = "Cohen's dz" if factor.paired else "Cohen's d on the mean of the two variances"
    yield (
        f"We compared {quantities} by two-sided {test} at α = {ALPHA}. The effect size is {size}, "
        "with a 95% interval from the noncentral t distribution."
    )
    if len(factor.levels) > 2:
        anova = (
            "a repeated-measures ANOVA with the Greenhouse–Geisser correction, on the subjects "
            "with every level"
            if factor.paired
            else "Welch's ANOVA"
        )
        pairs = "neighbouring set sizes" if factor.name == "set_size" else "all pairs of levels"
        yield (
            f"The overall test was {anova}. The p-values of {pairs} were adjusted by Holm's "
            "method; the intervals were not."
        )
    if len(contrast.effects) > 1:
        yield "No correction was made for the number of parameters."
    if rivals := dict.fromkeys(rival.choice.name for rival in contrast.rivals):
        yield f"We repeated the tests under {_models(list(rivals))}, where they have the parameter."
    yield from omissions(contrast)


def _pooled(factor: Factor) -> str:
    if not factor.too_sparse:
        return column_listing(factor.pooled)
    which = "them" if len(factor.pooled) > 1 else "it"
    if factor.too_sparse != factor.pooled:
        which = column_listing(factor.too_sparse)
    return (
        f"{column_listing(factor.pooled)}, as splitting by {which} would leave cells empty or "
        f"under {ENOUGH_TRIALS} trials"
    )


def omissions(contrast: Contrast) -> Iterator[str]:
    factor = contrast.factor
    if factor.mixed_periods:
        yield FULL_CIRCLE
    if factor.other_trials:
        yield (
            f"We left out {count(factor.other_trials, 'trial')} that had none of these levels of "
            f"{factor_name(factor)}."
        )
    if factor.unpaired_subjects:
        yield f"We left out {count(factor.unpaired_subjects, 'subject')} with one level only."
    if factor.unmatched_trials:
        yield (
            f"We left out {count(factor.unmatched_trials, 'trial')} at set sizes that another "
            "level lacks."
        )
    for effect in contrast.effects:
        if 0 < effect.tested < len(effect.pairs):
            yield (
                f"Of {len(effect.pairs)} pairs of levels, {len(effect.pairs) - effect.tested} "
                f"could not be tested on {named(effect.quantity)}, for lack of estimates that vary."
            )
        if missing := int(np.isnan(effect.scores).all(axis=1).sum()):
            yield (
                f"We left {count(missing, 'subject')} out of the test of {named(effect.quantity)}, "
                "for lack of an estimate (too few trials in a cell, or responses like pure "
                "guesses)."
            )
        if effect.short_averages:
            yield (
                f"For {count(effect.short_averages, 'subject')}, {named(effect.quantity)} was "
                "averaged over fewer cells, the same at each level, as one gave no estimate."
            )


def design_note(factor: Factor) -> str:
    """What was decided from the data, and how to decide otherwise."""
    design = "within subjects" if factor.paired else "as independent groups"
    sentences = [f"The levels of {factor_name(factor)} are compared {design}."]
    if factor.paired and factor.name not in ("set_size", "study"):
        sentences.append(
            "If the same identifier names a different person at each, give --pairing independent."
        )
    if factor.by:
        sentences.append(
            f"Each level of {column_listing(factor.by)} is fitted apart, and the estimates are "
            "averaged."
        )
    if factor.pooled:
        sentences.append(f"Trials are pooled over {_pooled(factor)}; --by COLUMN fits one apart.")
    sentences += (
        f"The column {name} could not be compared; --across {name} says why."
        for name in factor.passed_over
    )
    if factor.alternatives:
        sentences.append(f"--across can also take {listing(factor.alternatives)}.")
    return " ".join(sentences)
