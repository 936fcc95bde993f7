"""What a power analysis assumed, and how it was made."""

from collections.abc import Iterator

from wmtui.engine.inference.power import Power
from wmtui.tui.analyses.modelling.phrases import (
    FULL_CIRCLE,
    at_each,
    change,
    change_spec,
    crossed,
    difference_name,
    level_name,
    model_phrase,
    named,
)
from wmtui.tui.analyses.modelling.wording import amount
from wmtui.tui.document.wording import column_listing, count, interval, listing

_SPREADS = {
    "stated": "",
    "pilot": ", as the pilot suggests once its noise is removed",
    "assumed": ", assumed to be half its size",
}
# By the numbers of factors within and between subjects: the design, and its test.
_DESIGNS = {
    (0, 0): ("correlating one score a subject with an outside variable", "test of Pearson's r"),
    (1, 0): ("comparing two conditions within subjects", "paired t test"),
    (0, 1): ("comparing two conditions between two equal groups", "Welch t test"),
    (2, 0): ("in a 2 × 2 design within subjects", "test of the interaction by ANOVA"),
    (1, 1): ("with two conditions in each of two equal groups", "test of the interaction by ANOVA"),
    (0, 2): ("in a 2 × 2 design of four equal groups", "test of the interaction by ANOVA"),
}


def cautions(power: Power) -> Iterator[str]:
    effect, quantity, pilot = power.change, power.quantity, power.pilot
    if effect.mean_source == "assumed":
        yield (
            f"The effect is an example, a tenth of the mean {named(quantity)}. State the smallest "
            f"that would matter to you, as in --effect {effect.name}={effect.mean:g}."
        )
    if pilot and pilot.factorial and effect.mean_source == "pilot":
        levels = difference_name(pilot.factorial.factors)
        ends = interval(*pilot.effects[effect.name].difference.interval(), change_spec(quantity))
        chosen = (
            " It is also the largest of the parameters' effects, which flatters it."
            if len(pilot.effects) > 1
            else ""
        )
        yield (
            f"The effect is the pilot's, {levels}, whose 95% interval is {ends}.{chosen} The true "
            "one may be smaller: plan for the smallest that matters with --effect "
            f"{effect.name}=CHANGE."
        )
    if abs(power.realised - effect.mean) > 0.05 * abs(effect.mean) + 1e-6:
        yield (
            f"Many subjects meet a limit of {named(quantity)}, so the mean true effect is "
            f"{change(quantity, power.realised, '+')}, not {change(quantity, effect.mean, '+')}."
        )
    if power.plan.within and effect.spread and effect.spread_source == "assumed":
        yield (
            f"The effect's SD across subjects, {change(quantity, effect.spread)}, is an "
            "assumption, and power depends on it. State it with --effect-spread."
        )
    spread = f"The SD of {named(quantity)} across subjects, {amount(quantity, power.baseline[1])},"
    if power.population.spread_assumed and not power.plan.within:
        yield (
            f"{spread} is an assumption, and power depends on it. State it with --parameter and "
            "--spread."
        )
    elif pilot and power.plan.outside:
        yield (
            f"{spread} is the pilot's less its noise, and power depends on it. It is rough where "
            f"noise is most of the variance: see `wmtui reliability --parameter {effect.name}`."
        )
    if power.plan.outside and power.plan.outside.reliability == 1:
        yield "The outside variable is assumed to have no noise. --outside-reliability adds some."
    if pilot and pilot.factorial and pilot.factorial.other_trials:
        yield (
            f"{count(pilot.factorial.other_trials, 'pilot trial')} left out, with neither level of "
            f"{crossed(pilot.factorial.names)}."
        )
    if pilot and pilot.pooled:
        remedy = "--across and two of --level take an effect from a condition"
        if power.plan.outside:
            remedy = "--where selects a level"
        yield f"The pilot's trials are pooled over {column_listing(pilot.pooled)}. {remedy}."
    if pilot and pilot.left_out:
        yield (
            f"{count(pilot.left_out, 'pilot subject')} left out, for lack of a set size or of an "
            "estimate."
        )
    if pilot and pilot.mixed_periods:
        yield FULL_CIRCLE


def methods(power: Power) -> Iterator[str]:
    plan, population = power.plan, power.population
    design, test = _DESIGNS[plan.within, plan.between]
    yield (
        f"We estimated power from {count(power.experiments, 'experiment')} simulated from "
        f"{model_phrase(population.choice)}, {design}, with {listing(plan.trials)} trials "
        f"{'' if plan.outside else 'a condition '}{at_each(population.set_sizes)}."
    )
    yield from _people(power)
    yield from _effect(power)
    is_fitted = power.change.name in population.choice.model.quantities
    how = "was refitted by maximum likelihood" if is_fitted else "was scored without a model"
    is_per_cell = population.values.shape[1] > 1 if is_fitted else len(population.set_sizes) > 1
    averaged = ", averaged over set sizes," if is_per_cell else ""
    yield (
        f"Each simulated subject {how}, and the estimates{averaged} entered a two-sided {test} "
        f"at α = {plan.alpha:g}."
    )


def _people(power: Power) -> Iterator[str]:
    population, pilot = power.population, power.pilot
    if pilot and population.spread_assumed:
        yield "Subjects varied about the fit of one pilot subject."
    elif pilot:
        factors = pilot.factorial.factors if pilot.factorial else ()
        cell = f" in {', '.join(level_name(each, 0) for each in factors)}" if factors else ""
        yield (
            "Subjects were drawn from the fits of "
            f"{count(len(population.values), 'pilot subject')}{cell}, less the variance of "
            f"{named(power.quantity)} that is due to measurement."
        )
    elif others := [each for each in population.choice.model.leading if each != power.quantity]:
        typical = (
            f"{named(each)} {amount(each, population.quantity(population.values, each.name)[0])}"
            + (f" (SD {amount(each, sd)})" if (sd := population.spreads.get(each.name)) else "")
            for each in others
        )
        averaged = ", on average over set sizes" if population.values.shape[1] > 1 else ""
        yield f"Subjects had {listing(typical)}{averaged}."


def _effect(power: Power) -> Iterator[str]:
    plan, effect, quantity = power.plan, power.change, power.quantity
    mean, spread = (amount(quantity, each) for each in power.baseline)
    baseline = f"{named(quantity)} had a mean of {mean} and an SD of {spread} across subjects"
    size = change(quantity, effect.mean, "+")
    if plan.outside:
        yield (
            f"The true {baseline}, and correlated at {plan.outside.r:g} with the true values of a "
            f"variable whose reliability was {plan.outside.reliability:g}."
        )
    elif plan.is_interaction:
        yield (
            f"In three cells, {baseline}; the fourth changed it by {size}, which is the "
            "difference of differences."
        )
    else:
        yield f"In the first condition, {baseline}; the second changed it by {size}."
    if plan.within:
        what = "The difference between the conditions" if plan.between else "That change"
        yield (
            f"{what} varied across subjects with an SD of "
            f"{change(quantity, effect.spread)}{_SPREADS[effect.spread_source]}."
        )
