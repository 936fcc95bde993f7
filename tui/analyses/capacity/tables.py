"""The tables of the capacity analysis."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from wmtui.engine.capacity.agreement import Agreement
from wmtui.engine.capacity.analysis import CapacityResult
from wmtui.engine.capacity.equality import FEWEST_SUBJECTS, Equality
from wmtui.engine.capacity.estimates import Estimates
from wmtui.engine.trials import SUBJECT
from wmtui.tui.analyses.capacity.prose import why_untested
from wmtui.tui.analyses.capacity.scatter import POOLED, scope_name
from wmtui.tui.document.report import Column, Table, subject_columns

METHOD_NAMES = {
    "standard": "the paper's estimates",
    "bilinear-sd": "K_SD from SD = a + b·min(N, K)",
    "bilinear-items": "K_Pm from N·Pm = c·min(N, K)",
}
_CHECKS = {
    "z-scored": "z-scored within study",
    "without-ceiling": "no estimate at the largest N",
    "without-flagged": "no flagged subject",
    "difference-against-rmse": "|K_Pm − K_SD| against RMSE",
    "averaged-fits": "across studies, averaged fits",
    "mean-capacities": "across studies, mean K",
}
_STATISTICS = {
    "n": Column("n"),
    "r": Column("r", ".2f"),
    "r_p": Column("p(r)", "p"),
    "f": Column("F", ".2f"),
    "p": Column("p(F)", "p"),
    "delta_bic": Column("ΔBIC", ".1f"),
}
_VERDICT = {
    "g": Column("G", ".1f"),
    "g_p_calibrated": Column("p(G)", "p"),
    "verdict": Column("verdict"),
}
_CALIBRATED = {"p_calibrated": Column("cal. p(F)", "p"), "r_p_calibrated": Column("cal. p(r)", "p")}


def capacities_table(estimates: Estimates) -> Table:
    columns = {
        **subject_columns(estimates.design.studies),
        "k_pm": Column("K_Pm", ".2f"),
        "k_sd": Column("K_SD", ".2f"),
        "sd1_full_circle": Column("SD1 (°)", ".1f"),
        "rmse": Column("RMSE", ".1f"),
        "flags": Column("flags"),
    }
    return Table("capacities", "Each subject's estimates", estimates.subjects, columns)


def tests_table(result: CapacityResult) -> Table:
    """The paper's tests. The frame holds the calibrated ones too."""
    rows = []
    for scope, test in result.standard.tests.items():
        calibrated, verdict, g = result.calibrated(scope), result.verdict(scope), result.test(scope)
        rows.append(
            {
                "study": scope_name(scope),
                **_statistics(test),
                "p_calibrated": calibrated.p if calibrated else np.nan,
                "r_p_calibrated": calibrated.r_p if calibrated else np.nan,
                "verdict": verdict.value if verdict else None,
                "slope": test.slope,
                "intercept": test.intercept,
                "note": why_untested(test),
                "g": g.g if g else np.nan,
                "g_p_calibrated": g.p if g else np.nan,
            }
        )
    title = "The paper's tests of correlation and of equality"
    return _with_notes("tests", title, rows, {"study": Column("study"), **_STATISTICS})


def overview_table(result: CapacityResult) -> Table:
    """Both kinds of test in one table, to stand under a figure."""
    tests = tests_table(result)
    if not result.planned_simulations:
        return tests
    columns = {"study": Column("study"), "n": Column("n"), **_VERDICT}
    columns |= {name: tests.columns[name] for name in ("r", "f", "p")} | _CALIBRATED
    return Table("tests", "The verdict, and the paper's test", tests.frame, columns)


def equality_tables(result: CapacityResult) -> list[Table]:
    tests = tests_table(result)
    return [_verdicts_table(tests), tests] if result.planned_simulations else [tests]


def _verdicts_table(tests: Table) -> Table:
    columns = {"study": Column("study"), **_VERDICT, **_CALIBRATED}
    return Table(
        "verdicts",
        "The verdict, and the paper's tests, calibrated by simulation",
        tests.frame[list(columns)],
        columns,
    )


def alternative_tables(result: CapacityResult) -> list[Table]:
    tables, columns = [], {"study": Column("study"), **_STATISTICS}
    for name, agreement in result.methods.items():
        rows = [
            {"study": scope_name(scope), **_statistics(test), "note": why_untested(test)}
            for scope, test in agreement.tests.items()
        ]
        title = f"The paper's tests, with {METHOD_NAMES[name]}"
        if name != "standard":
            tables.append(_with_notes(_table_name("tests", name), title, rows, columns))
    return tables


def other_tests_table(name: str, agreement: Agreement) -> Table:
    rows: list[dict[str, object]] = []
    for check, (n, r, p) in agreement.correlations.items():
        reason = f"needs {FEWEST_SUBJECTS} subjects" if n < FEWEST_SUBJECTS else "no variation"
        note = reason if np.isnan(r) else ""
        rows.append({"test": check, "n": n, "r": r, "r_p": p, "note": note})
    for check, test in agreement.across_studies.items():
        rows.append({"test": check, **_statistics(test), "note": why_untested(test, "studies")})
    rows = [{**row, "description": _CHECKS[str(row["test"])]} for row in rows]
    shown = list(_STATISTICS)[: None if agreement.across_studies else 3]
    columns = {"description": Column("test"), **{key: _STATISTICS[key] for key in shown}}
    title = f"Other tests, with {METHOD_NAMES[name]}"
    return _with_notes(_table_name("other_tests", name), title, rows, columns)


def machine_tables(result: CapacityResult) -> list[Table]:
    """For CSV and JSON only."""
    estimates = result.estimates
    subjects = estimates.subjects[list(SUBJECT)]
    bilinear = subjects.assign(
        k_pm=result.methods["bilinear-items"].capacities.k_pm,
        k_sd=result.methods["bilinear-sd"].capacities.k_sd,
    )
    tables = [
        *_with_the_pool(result),
        Table("capacities_bilinear", "The bilinear estimates", bilinear),
        Table("mixture_fits", "The mixture fit of each cell", estimates.cells),
    ]
    if result.calibration:
        k, sd1, log_likelihood = result.calibration.null
        null = subjects[estimates.complete].reset_index(drop=True)
        null = null.assign(capacity=k, sd1_full_circle=sd1, log_likelihood=log_likelihood)
        tables.append(Table("slots_fits", "The slots model behind F and r", null))
    return tables


def _with_the_pool(result: CapacityResult) -> list[Table]:
    """A single study is its own pool, so that a script finds that row whatever the data."""
    if result.standard.overall_scope is None:
        return []
    return [
        Table(
            table.name,
            table.title,
            pd.concat([table.frame, table.frame.assign(study=POOLED)], ignore_index=True),
        )
        for table in (*equality_tables(result), *alternative_tables(result))
    ]


def _statistics(test: Equality) -> dict[str, object]:
    return {name: getattr(test, name).item() for name in _STATISTICS}


def _table_name(stem: str, method: str) -> str:
    return stem if method == "standard" else f"{stem}_{method.replace('-', '_')}"


def _with_notes(
    name: str, title: str, rows: Iterable[dict[str, object]], columns: dict[str, Column]
) -> Table:
    frame = pd.DataFrame(list(rows))
    note = {"note": Column("why not")} if frame["note"].any() else {}
    return Table(name, title, frame, {**columns, **note})
