"""The report and page of a power analysis."""

from dataclasses import replace

import pandas as pd

from wmtui.engine.inference.power import Power, PowerCurve
from wmtui.tui.analyses.modelling.phrases import (
    change,
    change_spec,
    named,
    opening,
)
from wmtui.tui.analyses.modelling.wording import similarity_note
from wmtui.tui.analyses.power.methods import cautions, methods
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import count, listing, number
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points, Rule

_SOURCES = {"stated": "as stated", "pilot": "as in the pilot", "assumed": "an example"}
_DESIGNS = {
    (1, 0): "paired",
    (0, 1): "two groups",
    (2, 0): "2 × 2 interaction within subjects",
    (1, 1): "mixed 2 × 2 interaction",
    (0, 2): "2 × 2 interaction between groups",
}


def power_report(power: Power, goal: float) -> Report:
    choice = power.population.choice
    section = power_section(power, goal)
    return Report(
        section.title,
        [replace(section, tables=[*section.tables, curve_table(power)], details=())],
        notes=[*cautions(power), *similarity_note([choice])],
        citations=[choice.model.citation],
        methods=" ".join(methods(power)),
        results=_results(power, goal),
    )


def power_section(power: Power, goal: float) -> Section:
    plan, experiments = power.plan, count(power.experiments, "experiment")
    if plan.outside:
        lead = (
            f"{opening(power.quantity.label)} with an outside variable, true r = {plan.outside.r:g}"
        )
    else:
        size = change(power.quantity, power.change.mean, "+")
        lead = (
            f"{opening(power.quantity.label)} {size} ({_SOURCES[power.change.mean_source]}), "
            f"{_DESIGNS[plan.within, plan.between]}"
        )
    return Section(
        "Power",
        [f"{lead}, {experiments}.", _answer(power, goal), *_attenuation(power)],
        [_chart(power, goal)],
        [_grid(power), _needs(power, goal)],
        [*cautions(power), " ".join(methods(power))],
    )


def curve_table(power: PowerCurve) -> Table:
    return Table("curve", "Power at every sample size", power.curve)


def _at_most_subjects(power: PowerCurve) -> pd.DataFrame:
    return power.curve[power.curve["subjects"] == max(power.plan.subjects)]


def _answer(power: Power, goal: float) -> str:
    most, largest = max(power.plan.subjects), _at_most_subjects(power)
    if power.effect == 0:
        rates = listing(f"{row.power:.1%} with {row.trials} trials" for row in largest.itertuples())
        return f"With no effect, {most} {_subjects(power)} give false positives in {rates}."
    return answer(power, goal, _subjects(power))


def answer(power: PowerCurve, goal: float, subjects: str) -> str:
    most, largest, needed = (
        max(power.plan.subjects),
        _at_most_subjects(power),
        power.subjects_needed(goal),
    )
    if not any(needed.values()):
        return (
            f"No design reaches {goal:.0%} power: the best, with {most} {subjects}, has "
            f"{largest['power'].max():.0%}."
        )
    options = [f"{n or f'over {most}'} with {trials}" for trials, n in needed.items()]
    options[0] = options[0].replace(" with", f" {subjects} with") + " trials a cell"
    return f"{goal:.0%} power needs {'; '.join(options)}."


def _chart(power: Power, goal: float) -> Chart:
    level = power.plan.alpha if power.effect == 0 else goal
    return power_chart(power, f"Power for {_sought(power)}", level, _subjects(power))


def power_chart(power: PowerCurve, title: str, level: float, subjects: str) -> Chart:
    layers: list[Layer] = [Rule(y=100 * level, ink="muted", label=f"{100 * level:g}%")]
    for ink, (trials, rows) in enumerate(power.curve.groupby("trials")):
        asked = rows[rows["subjects"].isin(power.plan.subjects)]
        layers.append(
            Line(rows["subjects"], 100 * rows["power"], ink=ink, label=f"{trials} trials")
        )
        layers.append(Points(asked["subjects"], 100 * asked["power"], ink=ink))
    x = Axis(subjects, (0, max(power.plan.subjects)))
    return Chart(title, x, Axis("significant (%)", (0, 100)), layers)


def grid_table(power: PowerCurve, subjects: str, **design: str | float) -> Table:
    frame = power.curve[power.curve["subjects"].isin(power.plan.subjects)].reset_index(drop=True)
    columns = {"subjects": Column(subjects), "trials": Column("trials a cell")}
    columns |= {name: Column(name, ".1%") for name in ("power", "low", "high")}
    title = "Power, with the simulation's 95% interval"
    return Table("power", title, frame.assign(**design), columns)


def _grid(power: Power) -> Table:
    return grid_table(
        power,
        _subjects(power),
        parameter=power.change.name,
        effect=power.effect,
        paired=not power.plan.between,
        within=power.plan.within,
        between=power.plan.between,
    )


def _needs(power: Power, goal: float) -> Table:
    needed = pd.array(list(power.subjects_needed(goal).values()), "Int64")
    sizes = {
        "measured_effect": Column("measured effect", change_spec(power.quantity)),
        "effect_size": Column("d" if power.plan.between else "dz", ".2f"),
    }
    if power.plan.outside:
        sizes = {"measured_effect": Column("observed r", ".2f")}
    columns = {
        "trials": Column("trials a cell"),
        "subjects": Column(_subjects(power), "d"),
        **sizes,
        "no_estimate": Column("no estimate", ".1%"),
    }
    frame = power.measured().assign(subjects=needed, goal=goal)
    return Table("sample_sizes", f"What {goal:.0%} power needs", frame, columns)


def _subjects(power: Power) -> str:
    return "subjects a group" if power.plan.between else "subjects"


def _sought(power: Power) -> str:
    if power.plan.outside:
        return f"a true r of {power.effect:g} with {power.quantity.label}"
    kind = "an interaction of " if power.plan.is_interaction else ""
    return f"{kind}{change(power.quantity, power.effect, '+')} in {power.quantity.label}"


def _results(power: Power, goal: float) -> str:
    quantity, needed = power.quantity, power.subjects_needed(goal)
    if power.effect == 0:
        return _answer(power, goal)
    if power.plan.outside:
        sought = f"a true correlation of {power.effect:g} with {named(quantity)}"
    else:
        kind = "a difference of differences" if power.plan.is_interaction else "a change"
        sought = f"{kind} of {change(quantity, power.effect, '+')} in {named(quantity)}"
    options = [
        f"{n} {_subjects(power)} with {trials} trials a cell" for trials, n in needed.items() if n
    ]
    required = f"Detecting {sought} with {goal:.0%} power required about {', or '.join(options)}."
    return " ".join([required if options else _answer(power, goal), *_attenuation(power)])


def _attenuation(power: Power) -> list[str]:
    if not (power.plan.outside and power.effect):
        return []
    observed = listing(map(number, power.measured()["measured_effect"]))
    return [f"Noise left an observed r of {observed} with {listing(power.plan.trials)} trials."]
