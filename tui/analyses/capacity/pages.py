"""The explorer's pages of the capacity analysis."""

import math

import numpy as np

from wmtui.engine.capacity.agreement import Scope
from wmtui.engine.capacity.analysis import CapacityResult, CapacitySettings
from wmtui.engine.capacity.equality import FEWEST_SUBJECTS
from wmtui.engine.capacity.montecarlo import R_EDGES
from wmtui.engine.trials import Subject
from wmtui.tui.analyses.capacity import prose, tables
from wmtui.tui.analyses.capacity.comparison import paper_section
from wmtui.tui.analyses.capacity.scatter import scatter, scope_name
from wmtui.tui.analyses.capacity.simulated import R_AXIS, log_axis, simulated_chart
from wmtui.tui.analyses.capacity.subject import subject_section
from wmtui.tui.analyses.capacity.two_capacities import g_chart, surface_section
from wmtui.tui.document.report import Section
from wmtui.tui.document.wording import number
from wmtui.tui.plots.figures import Chart
from wmtui.tui.running.declaration import Outcome

CapacityOutcome = Outcome[CapacitySettings, CapacityResult]


def subject_page(outcome: CapacityOutcome, subject: Subject) -> Section:
    return subject_section(outcome.result.estimates, outcome.data.circular, subject)


def study_page(outcome: CapacityOutcome, subject: Subject) -> Section:
    result = outcome.result
    design, shown = result.estimates.design, _scopes_of(result, subject)
    current = subject if subject in design.rows else None
    figures = [
        scatter(design, result.standard, scope, current)
        for scope in shown
        if result.standard.tests[scope].n
    ]
    return Section(
        "Do the two estimates agree?",
        _verdicts(result, shown),
        figures,
        [tables.overview_table(result)],
        list(prose.estimate_notes(result.estimates)),
    )


def surface_page(outcome: CapacityOutcome, subject: Subject) -> Section:
    return surface_section(outcome.result, subject)


def studies_page(outcome: CapacityOutcome, subject: Subject) -> Section:
    result = outcome.result
    current = subject if subject in result.estimates.design.rows else None
    summary = [prose.verdict_sentence(result, result.standard.overall_scope)]
    return Section("Every study", summary, panels=study_panels(result, current))


def subjects_page(outcome: CapacityOutcome, subject: Subject) -> Section:
    estimates = outcome.result.estimates
    flagged = f"{estimates.flagged.sum():,} of {len(estimates.design):,} subjects are flagged."
    return Section(
        "Subjects",
        [f"{flagged} SD1 and the plateau's RMSE are in degrees on the full circle."],
        tables=[tables.capacities_table(estimates)],
        details=list(prose.flag_glossary(estimates)),
    )


def tests_page(outcome: CapacityOutcome, subject: Subject) -> Section:
    result = outcome.result
    paper = paper_section(outcome.data, result)
    other = other_tests_section(result)
    return Section(
        "Tests",
        _verdicts(result, [result.standard.overall_scope]),
        tables=[*tables.equality_tables(result), *other.tables, *(paper.tables if paper else ())],
        details=[
            prose.VERDICT_KEY,
            prose.F_TEST_CAVEAT,
            *other.details,
            *(paper.details if paper else ()),
        ],
    )


def calibration_page(outcome: CapacityOutcome, subject: Subject) -> Section:
    result = outcome.result
    shown = _scopes_of(result, subject)
    return Section(
        "Calibration",
        _verdicts(result, shown),
        [
            *(chart for scope in shown for chart in g_chart(result, scope)),
            *(chart for scope in shown for chart in calibration_charts(result, scope)),
        ],
        details=[prose.VERDICT_KEY, prose.F_TEST_CAVEAT],
    )


def other_tests_section(result: CapacityResult) -> Section:
    if result.standard.overall.n < FEWEST_SUBJECTS:
        return Section("Other tests")
    standard, *others = (tables.other_tests_table(*each) for each in result.methods.items())
    pairs = zip(tables.alternative_tables(result), others, strict=True)
    shown = [standard, *(table for pair in pairs for table in pair)]
    caveat = (
        "The other tests and those of the bilinear alternatives are not calibrated. The exact "
        "forms of the alternatives are wmtui's."
    )
    return Section("Other tests", tables=shown, details=[caveat])


def study_panels(result: CapacityResult, current: Subject | None = None) -> list[Chart]:
    design, tests = result.estimates.design, result.standard.tests
    return [
        scatter(design, result.standard, scope, current, small=True)
        for scope, test in tests.items()
        if test.n
    ]


def calibration_charts(result: CapacityResult, scope: Scope) -> list[Chart]:
    test, calibrated = result.standard.tests[scope], result.calibrated(scope)
    if not result.planned_simulations or np.isnan(test.f):
        return []
    f, r = (calibrated.f, calibrated.r) if calibrated else np.empty((2, 0))
    log_f = math.log10(max(test.f, 0.1))
    top = max(2, math.ceil(max(log_f + 0.1, math.log10(2 * test.n))))
    edges = np.linspace(-1, top, 41)
    counts = np.histogram(np.log10(np.clip(f, 0.1, 10.0**top)), edges)[0]
    done, name = result.simulations / result.planned_simulations, scope_name(scope)
    f_axis, r_counts = log_axis("F", -1, top), np.histogram(r, R_EDGES)[0]
    f_label, r_label = f"observed {test.f:.1f}", f"observed {number(test.r)}"
    return [
        simulated_chart(f"F under slots: {name}", f_axis, edges, counts, log_f, f_label, done),
        simulated_chart(f"r under slots: {name}", R_AXIS, R_EDGES, r_counts, test.r, r_label, done),
    ]


def _scopes_of(result: CapacityResult, subject: Subject) -> list[Scope]:
    """The subject's study and the pool. An excluded subject's study may be gone."""
    tests = result.standard.tests
    return [scope for scope in (subject.study, None) if scope in tests] or list(tests)


def _verdicts(result: CapacityResult, scopes: list[Scope]) -> list[str]:
    return [prose.verdict_sentence(result, s) for s in scopes]
