"""The report and pages of `reliability`, from those of its two parts."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from wmtui.engine.inference.conditions import likely_conditions, pooled_conditions
from wmtui.engine.trials import Subject
from wmtui.tui.analyses.modelling.phrases import FULL_CIRCLE
from wmtui.tui.analyses.modelling.wording import pooling_note
from wmtui.tui.analyses.reliability import capacities, halves
from wmtui.tui.analyses.reliability.settings import ReliabilityOutcome
from wmtui.tui.document.report import Report, Section
from wmtui.tui.document.wording import column_listing

Page = Callable[[ReliabilityOutcome, Subject], Section]


def reliability_report(outcome: ReliabilityOutcome) -> Report:
    """The capacities lead where there are any, and the table `reliability` is then theirs."""
    result = outcome.result
    own = halves.halves_report(result.halves, list(_cautions(outcome)))
    if not result.capacities:
        tables = [halves.overall_table(result.halves), *own.sections[0].tables]
        return replace(own, sections=[replace(own.sections[0], tables=tables)])
    first = capacities.reliability_report(_of_capacities(outcome))
    return Report(
        "Reliability",
        [first.sections[0], *own.sections, *first.sections[1:]],
        [*first.notes, *own.notes],
        [*first.citations, *own.citations],
        f"{first.methods} {own.methods}",
        f"{first.results} {own.results}",
    )


def halves_page(outcome: ReliabilityOutcome, subject: Subject) -> Section:
    if not (outcome.finished or outcome.result.halves.estimates):
        return Section(halves.TITLE, ["Splitting each subject's trials."])
    report = halves.halves_report(outcome.result.halves, ())
    return replace(
        report.sections[0], details=[report.results, *_cautions(outcome), report.methods]
    )


def capacity_page(page: Callable[[capacities.CapacityOutcome, Subject], Section]) -> Page:
    def shown(outcome: ReliabilityOutcome, subject: Subject) -> Section:
        if outcome.result.capacities:
            return page(_of_capacities(outcome), subject)
        return Section(
            "", ["This view is of K_Pm and K_SD. Press s and clear parameter to see it."]
        )

    return shown


def _of_capacities(outcome: ReliabilityOutcome) -> capacities.CapacityOutcome:
    assert outcome.result.capacities
    return capacities.CapacityOutcome(outcome.result.capacities, outcome.settings, outcome.dataset)


def _cautions(outcome: ReliabilityOutcome) -> Iterator[str]:
    trials, by = outcome.data.modelled, outcome.settings.by
    yield from pooling_note(trials, by)
    within = pooled_conditions(trials, ())
    if groups := [name for name in likely_conditions(trials) if name not in (*within, *by)]:
        yield (
            f"Differences between the levels of {column_listing(groups)} count as differences "
            f"between subjects. --by {groups[0]} gives the reliability within groups."
        )
    if trials.has_mixed_periods:
        yield FULL_CIRCLE
