"""The report and page of a power analysis."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from wmtui.engine.inference.power import Power
from wmtui.engine.models.parameters import Quantity
from wmtui.tui.analyses.modelling.phrases import (
    FULL_CIRCLE,
    at_each,
    change,
    change_spec,
    level_name,
    model_phrase,
    named,
    opening,
)
from wmtui.tui.analyses.modelling.wording import amount, similarity_note
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import column_listing, column_name, count, interval, listing
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points, Rule

_SOURCES = {"stated": "as stated", "pilot": "as in the pilot", "assumed": "an example"}
_SPREADS = {
    "stated": "",
    "pilot": ", as the pilot suggests once its noise is removed",
    "assumed": ", assumed to be half its size",
}


def power_report(power: Power, goal: float) -> Report:
    choice = power.population.choice
    section = power_section(power, goal)
    curve = Table("curve", "Power at every sample size", power.curve)
    return Report(
        section.title,
        [replace(section, tables=[*section.tables, curve], details=())],
        notes=[*_cautions(power), *similarity_note([choice])],
        citations=[choice.model.citation],
        methods=" ".join(_methods(power)),
        results=_results(power, goal),
    )


def power_section(power: Power, goal: float) -> Section:
    effect, quantity = power.change, _quantity(power)
    design = "paired" if power.plan.paired else "two groups"
    lead = (
        f"{opening(quantity.label)} {change(quantity, effect.mean, '+')} "
        f"({_SOURCES[effect.mean_source]}), {design}, {count(power.experiments, 'experiment')}."
    )
    return Section(
        "Power",
        [lead, _answer(power, goal)],
        [_chart(power, goal)],
        [_grid(power), _needs(power, goal)],
        [*_cautions(power), " ".join(_methods(power))],
    )


def _quantity(power: Power) -> Quantity:
    return power.population.choice.model.quantities[power.change.name]


def _subjects(power: Power) -> str:
    return "subjects" if power.plan.paired else "subjects a group"


def _at_most_subjects(power: Power) -> pd.DataFrame:
    return power.curve[power.curve["subjects"] == max(power.plan.subjects)]


def _answer(power: Power, goal: float) -> str:
    most, largest = max(power.plan.subjects), _at_most_subjects(power)
    if power.change.mean == 0:
        rates = listing(f"{row.power:.1%} with {row.trials} trials" for row in largest.itertuples())
        return f"With no effect, {most} {_subjects(power)} give false positives in {rates}."
    needed = power.subjects_needed(goal)
    if not any(needed.values()):
        return (
            f"No design reaches {goal:.0%} power: the best, with {most} {_subjects(power)}, has "
            f"{largest['power'].max():.0%}."
        )
    options = [f"{n or f'over {most}'} with {trials}" for trials, n in needed.items()]
    options[0] = options[0].replace(" with", f" {_subjects(power)} with") + " trials a cell"
    return f"{goal:.0%} power needs {'; '.join(options)}."


def _chart(power: Power, goal: float) -> Chart:
    null = power.change.mean == 0
    level = power.plan.alpha if null else goal
    layers: list[Layer] = [Rule(y=100 * level, ink="muted", label=f"{100 * level:g}%")]
    for ink, (trials, rows) in enumerate(power.curve.groupby("trials")):
        asked = rows[rows["subjects"].isin(power.plan.subjects)]
        layers.append(
            Line(rows["subjects"], 100 * rows["power"], ink=ink, label=f"{trials} trials")
        )
        layers.append(Points(asked["subjects"], 100 * asked["power"], ink=ink))
    title = (
        f"Power for {change(_quantity(power), power.change.mean, '+')} in {_quantity(power).label}"
    )
    x = Axis(_subjects(power), (0, max(power.plan.subjects)))
    return Chart(title, x, Axis("significant (%)", (0, 100)), layers)


def _grid(power: Power) -> Table:
    frame = power.curve[power.curve["subjects"].isin(power.plan.subjects)]
    columns = {"subjects": Column(_subjects(power)), "trials": Column("trials a cell")}
    columns |= {name: Column(name, ".1%") for name in ("power", "low", "high")}
    frame = frame.assign(
        parameter=power.change.name, effect=power.change.mean, paired=power.plan.paired
    )
    return Table(
        "power", "Power, with the simulation's 95% interval", frame.reset_index(drop=True), columns
    )


def _needs(power: Power, goal: float) -> Table:
    needed = pd.array(list(power.subjects_needed(goal).values()), "Int64")
    columns = {
        "trials": Column("trials a cell"),
        "subjects": Column(_subjects(power), "d"),
        "measured_effect": Column("measured effect", change_spec(_quantity(power))),
        "effect_size": Column("dz" if power.plan.paired else "d", ".2f"),
        "no_estimate": Column("no estimate", ".1%"),
    }
    frame = power.measured().assign(subjects=needed, goal=goal)
    return Table("sample_sizes", f"What {goal:.0%} power needs", frame, columns)


def _cautions(power: Power) -> Iterator[str]:
    effect, quantity, pilot = power.change, _quantity(power), power.pilot
    if effect.mean_source == "assumed":
        yield (
            f"The effect is an example, a tenth of the mean {named(quantity)}. State the smallest "
            f"that would matter to you, as in --effect {effect.name}={effect.mean:g}."
        )
    if pilot and pilot.factor and effect.mean_source == "pilot":
        levels = f"{level_name(pilot.factor, 1)} less {level_name(pilot.factor, 0)}"
        ends = interval(*pilot.effects[effect.name].pairs[0].test.interval(), change_spec(quantity))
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
    if power.plan.paired and effect.spread and effect.spread_source == "assumed":
        yield (
            f"The effect's SD across subjects, {change(quantity, effect.spread)}, is an "
            "assumption, and power depends on it. State it with --effect-spread."
        )
    if power.population.spread_assumed and not power.plan.paired:
        yield (
            f"The SD of {named(quantity)} across subjects, {amount(quantity, power.baseline[1])}, "
            "is an assumption, and power between groups depends on it. State it with --parameter "
            "and --spread."
        )
    if pilot and pilot.factor and pilot.factor.other_trials:
        yield (
            f"{count(pilot.factor.other_trials, 'pilot trial')} left out, with neither level of "
            f"{column_name(pilot.factor.name)}."
        )
    if pilot and pilot.pooled:
        yield (
            f"The pilot's trials are pooled over {column_listing(pilot.pooled)}. --across and "
            "two of --level take an effect from a condition."
        )
    if pilot and pilot.left_out:
        yield (
            f"{count(pilot.left_out, 'pilot subject')} left out, for lack of a set size or of an "
            "estimate."
        )
    if pilot and pilot.mixed_periods:
        yield FULL_CIRCLE


def _methods(power: Power) -> Iterator[str]:
    plan, population, effect, quantity = (
        power.plan,
        power.population,
        power.change,
        _quantity(power),
    )
    design = "within subjects" if plan.paired else "between two equal groups"
    yield (
        f"We estimated power from {count(power.experiments, 'experiment')} simulated from "
        f"{model_phrase(population.choice)}, comparing two conditions {design}, with "
        f"{listing(plan.trials)} trials a condition {at_each(population.set_sizes)}."
    )
    if power.pilot and population.spread_assumed:
        yield "Subjects varied about the fit of one pilot subject."
    elif pilot := power.pilot:
        level = f" in {level_name(pilot.factor, 0)}" if pilot.factor else ""
        yield (
            "Subjects were drawn from the fits of "
            f"{count(len(population.values), 'pilot subject')}{level}, less the variance of "
            f"{named(quantity)} that is due to measurement."
        )
    else:
        typical = [
            f"{named(each)} {amount(each, population.quantity(population.values, each.name)[0])}"
            for each in population.choice.model.leading
            if each != quantity
        ]
        if typical:
            averaged = ", on average over set sizes" if population.values.shape[1] > 1 else ""
            yield f"Subjects had {listing(typical)}{averaged}."
    mean, spread = power.baseline
    yield (
        f"In the first condition, {named(quantity)} had a mean of {amount(quantity, mean)} and an "
        "SD of "
        f"{amount(quantity, spread)} across subjects; the second changed it by "
        f"{change(quantity, effect.mean, '+')}."
    )
    if plan.paired:
        yield (
            "That change varied across subjects with an SD of "
            f"{change(quantity, effect.spread)}{_SPREADS[effect.spread_source]}."
        )
    test = "paired t test" if plan.paired else "Welch t test"
    averaged = ", averaged over set sizes," if population.values.shape[1] > 1 else ""
    yield (
        f"Each simulated subject was refitted by maximum likelihood, and the estimates{averaged} "
        f"entered a two-sided {test} at α = {plan.alpha:g}."
    )


def _results(power: Power, goal: float) -> str:
    quantity, needed = _quantity(power), power.subjects_needed(goal)
    if power.change.mean == 0 or not any(needed.values()):
        return _answer(power, goal)
    options = [
        f"{n} {_subjects(power)} with {trials} trials a cell" for trials, n in needed.items() if n
    ]
    return (
        f"Detecting a change of {change(quantity, power.change.mean, '+')} in {named(quantity)} "
        f"with {goal:.0%} power required about {', or '.join(options)}."
    )
