"""What a multilevel fit found, in sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wmtui.engine.multilevel.analysis import Findings, MultilevelFit, Validated
from wmtui.engine.multilevel.bayes_factors import DECISIVE
from wmtui.engine.multilevel.diagnostics import CHAINS, R_HAT_LIMIT
from wmtui.engine.multilevel.loo import UNRELIABLE, total
from wmtui.engine.multilevel.predictive import FAR, MEAN_ABS_ERROR, MISFIT, NEAR, Checks
from wmtui.engine.multilevel.sampling import Sampling
from wmtui.tui.analyses.modelling.phrases import change, change_spec, named, opening
from wmtui.tui.analyses.modelling.wording import amount, spec
from wmtui.tui.analyses.multilevel import wording
from wmtui.tui.document.wording import count, interval, level_phrase, listing, number

_SPELLED_OUT = 4
_APART = 1.2
"""An R-hat that more draws seldom mend."""


def status(fit: MultilevelFit) -> str:
    """What the numbers on screen rest on, until they are final."""
    if not fit.drawn:
        return "Approximation (Laplace), until draws arrive: intervals may be too narrow."
    return f"Provisional, from {fit.drawn:,} draws. Bayes factors follow when the chains pass."


def headlines(fit: MultilevelFit, findings: Findings) -> Iterator[str]:
    """A line a parameter, for the screen."""
    if not findings.sampling.passes:
        yield convergence(findings.sampling)
        return
    for parameter, verdicts in _verdicts(fit, findings):
        found, unclear, absent = (
            [wording.crossed(map(str, row.variables)) for row in rows] for rows in verdicts
        )
        parts = [f"depends on {listing(found, 4)}"] if found else []
        parts += [f"unclear for {listing(unclear, 3)}"] if unclear else []
        parts += (
            [f"evidence against {'the rest' if parts else listing(absent, 3)}"] if absent else []
        )
        label = fit.multilevel.quantity_for(parameter).label
        yield f"{opening(label)}: {'; '.join(parts)}."


def _verdicts(fit: MultilevelFit, findings: Findings) -> Iterator[tuple[str, list[list[Any]]]]:
    """Each parameter's terms that the data favour, that they leave open, and that they do not."""
    effects, order = findings.effects, fit.multilevel.reported
    names = dict.fromkeys(effects["parameter"])
    for name in sorted(names, key=lambda name: order.index(fit.multilevel.quantity_for(name))):
        own = effects[effects["parameter"] == name]
        found, absent = own["bf10"] > DECISIVE, own["bf10"] < 1 / DECISIVE
        yield name, [list(own[rows].itertuples()) for rows in (found, ~found & ~absent, absent)]


def results(fit: MultilevelFit, findings: Findings) -> str:
    if not findings.sampling.passes:
        return convergence(findings.sampling)
    sentences = [*_means(fit)]
    for parameter, (found, unclear, absent) in _verdicts(fit, findings):
        scale = wording.link_scale(fit.multilevel, parameter)
        for row in found:
            term = f"{'a' if len(row.variables) > 1 else 'an'} {_term(row)}"
            sentences.append(f"There was {term} on {scale} ({_evidence(row)}){_changes(fit, row)}.")
        if terms := [f"the {_term(row)} ({_evidence(row)})" for row in unclear]:
            sentences.append(f"For {scale}, the data were inconclusive about {listing(terms, 99)}.")
        if terms := [f"no {_term(row)} ({_evidence(row)})" for row in absent]:
            sentences.append(f"For {scale}, the data favoured {listing(terms, 99)}.")
    return " ".join([*sentences, misfit(fit, findings), *comparison(findings.validated)])


def _means(fit: MultilevelFit) -> Iterator[str]:
    """Only where there is one condition, since the figure and the table give more."""
    means = fit.estimates.means.set_index("parameter")
    for quantity in fit.multilevel.reported if means.index.is_unique else ():
        median, low, high = means.loc[[quantity.name], ["median", "low", "high"]].to_numpy()[0]
        yield (
            f"The population mean of {named(quantity)} was {amount(quantity, median)}, 95% CrI "
            f"{interval(low, high, spec(quantity))}."
        )


def _term(row: Any) -> str:
    name = wording.crossed(map(str, row.variables))
    return f"{name} interaction" if len(row.variables) > 1 else f"effect of {name}"


def _evidence(row: Any) -> str:
    for_none = row.bf10 < 1 / DECISIVE
    text = wording.bayes_factor(row.bf10, for_none)
    if row.df == 1:
        text = f"b = {number(row.mean)} {interval(row.low, row.high)}, {text}"
    if for_none and row.bf10_half >= 1 / DECISIVE:
        text += f", but {wording.ratio(1 / row.bf10_half)} with a prior half as wide"
    elif row.bf10 > DECISIVE >= min(row.bf10_half, row.bf10_double):
        width = "half" if row.bf10_half < row.bf10_double else "twice"
        text += (
            f", but {wording.ratio(min(row.bf10_half, row.bf10_double))} with a prior {width} as "
            "wide"
        )
    return text


def _changes(fit: MultilevelFit, row: Any) -> str:
    """The differences behind a term, if they are few. For an interaction, the simple effects."""
    multilevel, phrases = fit.multilevel, list[str]()
    quantity, (*others, last) = (
        multilevel.quantity_for(row.parameter),
        multilevel.columns_of(row.variables),
    )
    for parameter, between, at, median, low, high, _ in fit.estimates.differences:
        if (parameter, [own[0] for own in between], {*dict(at)}) == (
            quantity.name,
            [last],
            {*others},
        ):
            _, later, earlier = between[0]
            low, high = (-high, -low) if median < 0 else (low, high)
            ends = interval(low, high, change_spec(quantity))
            size = f"{change(quantity, abs(median))} {ends} {'lower' if median < 0 else 'higher'}"
            if later:
                place = "at" if last == "set_size" else "in"
                size += (
                    f" {place} {level_phrase(last, later)} than {place} "
                    f"{level_phrase(last, earlier)}"
                )
            else:
                size += f" for each SD of {last}"
            phrases.append(f"{size} for {wording.at(at)}" if at else size)
    return f": {named(quantity)} was {listing(phrases)}" if 0 < len(phrases) <= _SPELLED_OUT else ""


def statistic_names(checks: Checks, period: int) -> dict[int, str]:
    if sizes := checks.set_sizes:
        return dict(
            enumerate(f"{each} rate at N = {n}" for each in ("hit", "false-alarm") for n in sizes)
        )
    return {
        MEAN_ABS_ERROR: "mean absolute error",
        NEAR: f"share within {period / 24:g}°",
        FAR: f"share beyond {period / 4:g}°",
    }


def misfit(fit: MultilevelFit, findings: Findings) -> str:
    checks, names = findings.checks, statistic_names(findings.checks, fit.multilevel.period)
    if not checks.misfits:
        what = "mean absolute error and its shares of small and large errors"
        return (
            "Simulations from the posterior reproduced each condition's "
            f"{'hit and false-alarm rates' if checks.set_sizes else what}, within {MISFIT:g} SDs."
        )
    cell, statistic = checks.misfits[0]
    z = checks.z[cell, statistic]
    return (
        f"The model misfit {len(checks.misfits)} of {len(names) * len(checks.z)} statistics of the "
        f"responses. The worst was the {names[statistic]} in "
        f"{wording.conditions(fit.multilevel)[cell]}, "
        f"{abs(z):.1f} SDs {'above' if z > 0 else 'below'} its prediction."
    )


def rival_name(validated: Sequence[Validated], index: int) -> str:
    """The model, with the formulas in which it differs from the first."""
    first, own = validated[0].multilevel, validated[index].multilevel
    changed = [text for text in own.stated_formulas if text not in first.stated_formulas]
    return own.choice.name + (f" with {listing(changed)}" if changed else "")


def comparison(validated: Sequence[Validated]) -> Iterator[str]:
    for index, (_, sampling, loo) in enumerate(validated[1:], 1):
        name = rival_name(validated, index)
        if not (sampling.passes and validated[0].sampling.passes):
            yield f"The comparison with {name} needs the chains of both models to pass."
            continue
        difference, error = total(loo.elpd - validated[0].loo.elpd)
        yield (
            f"In leave-one-out cross-validation, the expected log predictive density of {name} was "
            f"{abs(difference):.1f} {'higher' if difference > 0 else 'lower'} (SE {error:.1f})."
        )
    if len(validated) > 1 and (
        poor := int(np.any([v.loo.pareto_k > UNRELIABLE for v in validated], 0).sum())
    ):
        yield (
            f"Pareto k exceeded {UNRELIABLE} on {count(poor, 'trial')}, whose part in that is "
            "unreliable."
        )


def convergence(sampling: Sampling) -> str:
    ess, tail, r_hat = np.transpose(sampling.diagnostics)
    draws = CHAINS * sampling.length
    if sampling.passes:
        return (
            f"After {draws:,} draws, R-hat was at most {r_hat.max():.3f} and every effective "
            f"sample size at least {min(ess.min(), tail.min()):,.0f}, with "
            f"{count(sampling.divergences, 'divergent transition')}."
        )
    if sampling.diverges:
        cause = f"{sampling.divergences:,} of {draws:,} transitions diverged"
        return f"No conclusion: {cause}. Try fewer terms, narrower priors or another model."
    cause = (
        f"{count(len(sampling.failing), 'coefficient')} missed R-hat < {R_HAT_LIMIT} or "
        f"{sampling.needed_ess:,} effective draws"
        if sampling.failing
        else f"the chains disagree about some subject (R-hat {sampling.subjects_r_hat:.2f})"
    )
    remedy = "Raise --max-draws."
    if max(*r_hat, sampling.subjects_r_hat) > _APART:
        remedy = "The posterior may have several modes, so try fewer terms or another model."
    return f"No conclusion: after {draws:,} draws, {cause}. {remedy}"
