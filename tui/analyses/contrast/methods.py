"""How a contrast was made, and what it left out."""

from collections.abc import Iterator

import numpy as np

from wmtui.engine.inference.anova import ALPHA
from wmtui.engine.inference.conditions import ENOUGH_TRIALS
from wmtui.engine.inference.contrast import Contrast, Effect
from wmtui.engine.inference.covariates import confounded_covariates
from wmtui.engine.inference.factors import Factorial
from wmtui.tui.analyses.contrast.prose import models
from wmtui.tui.analyses.modelling.phrases import (
    FULL_CIRCLE,
    crossed,
    factor_name,
    level_name,
    model_phrase,
    named,
)
from wmtui.tui.analyses.modelling.wording import flat_peak_rule
from wmtui.tui.document.wording import column_listing, column_name, count, listing, set_size_phrase


def methods(contrast: Contrast) -> Iterator[str]:
    design, effects = contrast.design, contrast.effects
    yield from _scoring(contrast)
    if design.pooled:
        yield f"Trials were pooled over {_pooled(design)}."
    if any(effect.quantity.is_direction for effect in effects):
        yield "Biases were averaged and subtracted the short way round the circle."
    quantities = listing(named(effect.quantity) for effect in effects)
    yield from (_one_way if design.is_one_way else _factorial)(design, quantities)
    if len(effects) > 1:
        yield "No correction was made for the number of parameters."
    if rivals := dict.fromkeys(rival.estimator.name for rival in contrast.rivals):
        yield f"We repeated the tests under {models(list(rivals))}, where they have the parameter."
    yield from omissions(contrast)


def _scoring(contrast: Contrast) -> Iterator[str]:
    design = contrast.design
    for estimator in dict.fromkeys(effect.estimator for effect in contrast.effects):
        split, averaged = [*design.names, *design.by], [*map(column_name, design.by)]
        if not (estimator.spans_set_sizes or "set_size" in split) and len(design.set_sizes) > 1:
            split.append("set_size")
            averaged.append(set_size_phrase(design.set_sizes))
        whom = (
            f"each of {count(len(design.people), 'subject')}, separately by {column_listing(split)}"
        )
        averaging = f", and averaged the estimates over {listing(averaged)}" if averaged else ""
        if choice := estimator.choice:
            yield f"We fitted {model_phrase(choice)} by maximum likelihood to {whom}{averaging}."
            yield from flat_peak_rule(choice.model)
        else:
            own = (named(each.quantity) for each in contrast.effects if each.estimator == estimator)
            yield f"We computed the {listing(own)} for {whom}{averaging}."


def _one_way(design: Factorial, quantities: str) -> Iterator[str]:
    (factor,) = design.factors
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


def _factorial(design: Factorial, quantities: str) -> Iterator[str]:
    kind = "between-subjects"
    if design.within:
        kind = "mixed" if design.between else "repeated-measures"
    shape = " × ".join(f"{len(each.levels)} ({factor_name(each)})" for each in design.factors)
    article = "an" if design.shape[0] in (8, 11) else "a"
    covariates = [str(name) for name in design.covariates]
    yield (
        f"We analysed {quantities} by {article} {shape} {kind} "
        f"{'ANCOVA' if covariates else 'ANOVA'}"
        f"{f', with {kinds(design)}' if kind == 'mixed' else ''}, at α = {ALPHA}."
    )
    if covariates:
        yield (
            f"We adjusted for {column_listing(covariates)}, centred on the mean of the subjects "
            f"analysed{', with the same slope in every group' if design.between else ''}."
        )
    if design.between:
        yield (
            "Sums of squares were of type III, and each test was repeated without assuming equal "
            "variances in the groups (a Welch-type test; Johansen, 1980)."
        )
    if any(len(factor.levels) > 2 for factor in design.within):
        yield "Degrees of freedom within subjects had the Greenhouse–Geisser correction."
    separate = ", with a variance for each group (Welch–Satterthwaite)" if design.between else ""
    yield (
        f"Differences and simple effects weighted the cells equally, and had t tests and 95% "
        f"intervals of their own{separate}. Their p-values were adjusted by Holm's method within "
        "each effect that they followed up; the intervals and the F tests were not."
    )
    if covariates:
        yield "Their effect sizes are in SDs of the residuals."


def kinds(design: Factorial) -> str:
    """As in "group between subjects and cue within"."""
    between, within = (listing(map(factor_name, own)) for own in (design.between, design.within))
    if between and within:
        return f"{between} between subjects and {within} within"
    return f"{between} between subjects" if between else f"{within} within subjects"


def _pooled(design: Factorial) -> str:
    if not design.too_sparse:
        return column_listing(design.pooled)
    which = "them" if len(design.pooled) > 1 else "it"
    if design.too_sparse != design.pooled:
        which = column_listing(design.too_sparse)
    return (
        f"{column_listing(design.pooled)}, as splitting by {which} would leave cells empty or "
        f"under {ENOUGH_TRIALS} trials"
    )


def omissions(contrast: Contrast) -> Iterator[str]:
    design = contrast.design
    if design.mixed_periods:
        yield FULL_CIRCLE
    if design.other_trials:
        yield (
            f"We left out {count(design.other_trials, 'trial')} that had none of these levels of "
            f"{crossed(design.names)}."
        )
    if design.unpaired_subjects:
        lack = "one level only" if design.is_one_way else "an empty cell"
        yield f"We left out {count(design.unpaired_subjects, 'subject')} with {lack}."
    if design.unmatched_trials:
        yield (
            f"We left out {count(design.unmatched_trials, 'trial')} at set sizes that another "
            "level lacks."
        )
    for effect in contrast.effects:
        yield from _missing_estimates(effect)


def _missing_estimates(effect: Effect) -> Iterator[str]:
    name = named(effect.quantity)
    if effect.is_one_way and 0 < effect.tested < len(effect.pairs):
        yield (
            f"Of {len(effect.pairs)} pairs of levels, {len(effect.pairs) - effect.tested} could "
            f"not be tested on {name}, for lack of estimates that vary."
        )
    if effect.unestimated:
        levels = listing(level_name(*each) for each in effect.unestimated)
        yield f"Overall tests of {name} leave out {levels}, where no subject has an estimate."
    if missing := int(np.isnan(effect.scores).all(axis=1).sum()):
        guesses = ", or responses like pure guesses" if effect.estimator.choice else ""
        yield (
            f"We left {count(missing, 'subject')} out of the test of {name}, for lack of an "
            f"estimate (too few trials in a cell{guesses})."
        )
    if effect.short_averages:
        yield (
            f"For {count(effect.short_averages, 'subject')}, {name} was averaged over fewer "
            "cells, the same at each level, as one gave no estimate."
        )


def design_notes(contrast: Contrast) -> Iterator[str]:
    """What was decided from the data, how to decide otherwise, and what to beware of."""
    design = contrast.design
    sentences = [f"The design has {kinds(design)}."]
    if any(factor.name not in ("set_size", "study") for factor in design.within):
        remedy = "--pairing independent" if len(design.factors) == 1 else "each their own"
        sentences.append(
            f"If one identifier names a different person at each level, give {remedy}."
        )
    if design.by:
        sentences.append(
            f"Each level of {column_listing(design.by)} is estimated apart, and the estimates are "
            "averaged."
        )
    if design.pooled:
        sentences.append(f"Trials are pooled over {_pooled(design)}; --by COLUMN fits one apart.")
    sentences += (
        f"The column {name} could not be compared; --across {name} says why."
        for name in design.passed_over
    )
    if design.alternatives:
        sentences.append(f"--across can also take {listing(design.alternatives)}, or several.")
    yield " ".join(sentences)
    unbiased = contrast.effects[0].estimator.measures.unbiased
    if design.has_uneven_cells and any(effect.name not in unbiased for effect in contrast.effects):
        fewest, most = design.trial_counts
        yield (
            f"Cells have from {fewest:.0f} to {most:.0f} trials. Estimates from few trials are "
            f"biased, which can pass for a small effect; check with --parameter {unbiased[0]}."
        )
    for name, share in confounded_covariates(design).items():
        yield (
            f"{share:.0%} of the variance of {column_name(name)} lies between the groups. The "
            "adjusted means are for a value that few subjects may have, so report the unadjusted "
            "analysis too."
        )
    if any(term.depends_on_variances for effect in contrast.effects for term in effect.terms):
        yield (
            "Where p and Welch p disagree, go by Welch p. The usual F assumes that the groups vary "
            "alike, and misleads if they differ in both size and variance."
        )
