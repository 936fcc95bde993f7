"""The report of the capacity analysis."""

from dataclasses import replace

from wmtui.engine.capacity.equality import FEWEST_SUBJECTS
from wmtui.tui.analyses.capacity import pages, prose, tables
from wmtui.tui.analyses.capacity.comparison import paper_section
from wmtui.tui.analyses.capacity.fits import fits_section
from wmtui.tui.analyses.capacity.paper import BAYS_2018, ZHANG_LUCK_2008
from wmtui.tui.analyses.capacity.scatter import scatter
from wmtui.tui.analyses.capacity.two_capacities import KEY, g_chart, two_capacities_table
from wmtui.tui.document.report import Report, Section
from wmtui.tui.document.wording import column_listing

TITLE = "Do the two capacity estimates agree?"


def capacity_report(outcome: pages.CapacityOutcome) -> Report:
    result = outcome.result
    estimates = result.estimates
    sections = [
        _tests_section(outcome),
        paper_section(outcome.data, result),
        fits_section(estimates),
        pages.other_tests_section(result),
        Section(
            "Each subject's capacities",
            tables=[tables.capacities_table(estimates), *tables.machine_tables(result)],
            details=list(prose.flag_glossary(estimates)),
            appendix=True,
        ),
    ]
    if found := result.two_capacities:
        table = two_capacities_table(result, found)
        sections.append(
            Section(
                "Each subject's trials, fitted with one capacity and two",
                tables=[table],
                details=[KEY],
                appendix=True,
            )
        )
    if len(estimates.design) < FEWEST_SUBJECTS:
        fits = [pages.subject_page(outcome, subject) for subject in estimates.design.subjects]
        sections += [replace(section, tables=()) for section in fits]
    notes = [prose.UNITS, *prose.estimate_notes(estimates), *prose.calibration_notes(result)]
    if conditions := outcome.data.circular.conditions:
        pooled = column_listing(conditions)
        notes.append(f"The capacity analyses pool trials over the levels of {pooled}.")
    return Report(
        TITLE,
        [section for section in sections if section],
        notes=notes,
        citations=[BAYS_2018, ZHANG_LUCK_2008],
        methods=prose.methods_paragraph(result),
        results=prose.results_paragraph(result),
        answer=[next(prose.summary(result))],
    )


def _tests_section(outcome: pages.CapacityOutcome) -> Section:
    result = outcome.result
    scope, test = result.standard.overall_scope, result.standard.overall
    # CSV holds the first table, while readers want the tests before a long list of subjects.
    for_csv = replace(tables.capacities_table(result.estimates), columns={})
    shown = tables.equality_tables(result)
    if test.n < FEWEST_SUBJECTS:
        unshown = [replace(table, columns={}) for table in shown]
        return Section(
            TITLE, list(prose.summary(result)), g_chart(result, scope), [for_csv, *unshown]
        )
    figure = scatter(result.estimates.design, result.standard, scope)
    return Section(
        TITLE,
        list(prose.summary(result)),
        [figure, *g_chart(result, scope), *pages.calibration_charts(result, scope)],
        [for_csv, *shown],
        [prose.VERDICT_KEY, prose.F_TEST_CAVEAT],
        panels=pages.study_panels(result)[:-1] if scope is None else [],
    )
