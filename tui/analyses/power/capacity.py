"""The report and page of a plan for the test of two capacities."""

from dataclasses import replace

from wmtui.engine.capacity.likelihood.power import CapacityPower
from wmtui.engine.capacity.likelihood.subject import USUAL_SWAP_RATE
from wmtui.tui.analyses.modelling import wording
from wmtui.tui.analyses.power.report import answer, curve_table, grid_table, power_chart
from wmtui.tui.document.report import Report, Section
from wmtui.tui.document.wording import count, listing, set_size_phrase

_TITLE = "Power of the test of two capacities"


def capacity_report(power: CapacityPower, goal: float) -> Report:
    section = capacity_section(power, goal)
    return Report(
        _TITLE,
        [replace(section, tables=[*section.tables, curve_table(power)], details=())],
        citations=[power.population.choice.model.citation],
        methods=_methods(power),
        results=" ".join(section.summary),
    )


def capacity_section(power: CapacityPower, goal: float) -> Section:
    population, experiments = power.population, count(power.experiments, "experiment")
    lead = (
        f"Slots tested against the {population.choice.name} model, at "
        f"{set_size_phrase(population.set_sizes)}, in {experiments}."
    )
    chart = power_chart(power, "Studies that reject slots", goal, "subjects")
    grid = grid_table(power, "subjects")
    return Section(
        _TITLE, [lead, answer(power, goal, "subjects")], [chart], [grid], [_methods(power)]
    )


def _methods(power: CapacityPower) -> str:
    population, model = power.population, power.population.choice.model
    people = f"drawn from the fits to {count(power.pilot_subjects, 'pilot subject')}"
    if not power.pilot_subjects:
        values = model.estimates(population.values[0, 0], population.period)
        people = "with " + listing(
            f"{each.label} {wording.amount(each, float(values[each.name]))}"
            + (
                f" (SD {population.spreads[each.name]:g})"
                if each.name in population.spreads
                else ""
            )
            for each in model.leading
        )
    return (
        f"Subjects were simulated from {model.description}{wording.additions(population.choice)} "
        f"({model.source}), {people}. Each simulated study was fitted with one capacity and with "
        f"two, and rejected slots if G exceeded its {1 - power.plan.alpha:.1%} point among "
        f"studies simulated from such subjects' one-capacity fits, with {USUAL_SWAP_RATE:.1%} "
        "swaps to each non-target."
    )
