"""The report and pages of the two capacities' reliability."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wmtui.engine.capacity.equality import FEWEST_SUBJECTS
from wmtui.engine.capacity.montecarlo import R_EDGES
from wmtui.engine.capacity.reliability import (
    LEAST_RELIABILITY,
    Correction,
    ReliabilityResult,
    ReliabilitySettings,
)
from wmtui.engine.trials import SUBJECT, Subject
from wmtui.tui.analyses.capacity.paper import (
    BAYS_2018,
    has_paper_studies,
    paper_caveat,
    paper_table,
)
from wmtui.tui.analyses.capacity.prose import estimate_notes
from wmtui.tui.analyses.capacity.scatter import capacity_axis, neighbours, scope_name
from wmtui.tui.analyses.capacity.simulated import R_AXIS, simulated_chart
from wmtui.tui.document.report import Column, Report, Section, Table, subject_columns
from wmtui.tui.document.wording import count, interval, number
from wmtui.tui.plots.figures import Chart, Layer, Points, Segments
from wmtui.tui.running.declaration import Outcome

CapacityOutcome = Outcome[ReliabilitySettings, ReliabilityResult]

TITLE = "Reliability of the capacity estimates"
SPEARMAN_1904 = (
    "Spearman, C. (1904). The proof and measurement of association between two things. American "
    "Journal of Psychology, 15, 72–101."
)
_NAMES = ("K_Pm", "K_SD")
_PROBLEMS = {
    None: "",
    "undefined": f"it needs {FEWEST_SUBJECTS} subjects who have both estimates and differ in each",
    "unreliable": f"a reliability is under {LEAST_RELIABILITY}, so it would only magnify noise",
    "beyond-one": "it would lie beyond ±1, so r and the reliabilities are too noisy to combine",
}
_SHORT_PROBLEMS = {
    None: "",
    "undefined": "too few who differ",
    "unreliable": f"reliability < {LEAST_RELIABILITY}",
    "beyond-one": "beyond ±1",
}
_CAVEAT = (
    "Go by the split-half figures for what a second session would give. The bootstrap is the "
    "paper's method: both its resamples share the noise of the one real sample, so it gives 0.3 "
    "to 0.5 even if all subjects are alike."
)


def reliability_report(outcome: CapacityOutcome) -> Report:
    result, section = outcome.result, _section(outcome)
    intervals = Section(
        "Each subject's intervals", tables=[_intervals_table(result)], appendix=True
    )
    problems = [_corrected(result.correction(result.overall), "r")]
    return Report(
        TITLE,
        [section, intervals],
        notes=[
            *estimate_notes(result.estimates),
            *(problems if result.correction(result.overall).problem else []),
        ],
        citations=[BAYS_2018, SPEARMAN_1904],
        methods=(
            "An estimate's split-half reliability was its correlation across subjects between "
            f"random halves of each cell's trials, averaged over {result.pairs:,} splits, kept at "
            "0 or above and corrected by the Spearman–Brown formula. Its bootstrap reliability "
            "was the same correlation between two resamples of each cell's trials, averaged over "
            "as many pairs (Bays, 2018). The correlation between the estimates was divided by the "
            "square root of the product of their bootstrap reliabilities (Spearman, 1904). Each "
            "subject's intervals are 95% bootstrap percentile intervals."
        ),
        results=" ".join(section.summary),
    )


def reliability_page(outcome: CapacityOutcome, subject: Subject) -> Section:
    return _section(outcome)


def intervals_page(outcome: CapacityOutcome, subject: Subject) -> Section:
    result = outcome.result
    estimates, row = result.estimates, result.estimates.design.rows[subject]
    both = [
        f"no {name}" if np.isnan(k[row]) else f"{name} = {k[row]:.2f} {interval(*ends[:, row])}"
        for name, k, ends in zip(
            _NAMES, (estimates.k_pm, estimates.k_sd), result.intervals, strict=True
        )
    ]
    summary = f"Subject {subject.subject}, with 95% bootstrap intervals: {', '.join(both)}."
    figures = [_intervals_chart(result, subject, index) for index in range(2)]
    return Section("Intervals", [summary], figures, [_intervals_table(result)])


def _section(outcome: CapacityOutcome) -> Section:
    result, dataset = outcome.result, outcome.data
    defined = not np.isnan(result.correlations[result.overall]).all()
    tables, details = list(_tables(result)), [_CAVEAT] if defined else []
    if has_paper_studies(dataset):
        k_pm, k_sd = result.reliabilities(result.overall)
        rows = [
            ("Reliability of K_Pm", "0.63", number(k_pm)),
            ("Reliability of K_SD", "0.45", number(k_sd)),
            ("Mean r of the studies", "0.19", number(result.mean_correction.r)),
            ("The same, corrected", "0.34", number(result.mean_correction.corrected_r)),
        ]
        tables.append(paper_table("paper_reliability", rows))
        details.append(paper_caveat(dataset))
    figures = [_histogram(outcome, index) for index in range(2)] if defined else []
    return Section(TITLE, [" ".join(_findings(result))], figures, tables, details)


def _findings(result: ReliabilityResult) -> Iterator[str]:
    test, reliabilities = result.observed.overall, result.reliabilities(result.overall)
    if test.n < FEWEST_SUBJECTS:
        yield (
            f"Reliability is a correlation across subjects. It needs {FEWEST_SUBJECTS} with both "
            f"estimates, and these data have {test.n}."
        )
    elif not result.pairs:
        yield "Resampling each subject's trials."
    else:
        if result.halves:
            halves = _both(result.split_half(result.overall))
            yield f"In {count(test.n, 'subject')}, split-half reliability was {halves}."
        yield f"Bootstrap reliability, as in the paper, was {_both(reliabilities)}."
        overall, mean = result.correction(result.overall), result.mean_correction
        yield _corrected(overall, "r" if result.overall else "pooled r")
        if result.overall is None and result.observed.tested_studies:
            if overall.problem or mean.problem:
                yield _corrected(mean, "studies' mean r")
            else:
                yield f"The studies' mean r of {number(mean.r)} became {number(mean.corrected_r)}."


def _both(reliabilities: tuple[float, float]) -> str:
    k_pm, k_sd = ("undefined" if np.isnan(r) else number(r) for r in reliabilities)
    return f"{k_pm} for K_Pm and {k_sd} for K_SD"


def _corrected(correction: Correction, name: str) -> str:
    if correction.problem:
        return f"No corrected {name} is given: {_PROBLEMS[correction.problem]}."
    r, corrected = number(correction.r), number(correction.corrected_r)
    return f"Corrected for attenuation, the {name} of {r} became {corrected}."


def _tables(result: ReliabilityResult) -> Iterator[Table]:
    reliabilities, overall = result.reliabilities(result.overall), result.correction(result.overall)
    frame = pd.DataFrame({"estimate": ["k_pm", "k_sd"], "reliability": reliabilities})
    yield Table(
        "reliability",
        "Reliability",
        frame.assign(pairs=result.pairs, split_half=result.split_half(result.overall)),
    )
    attenuation = {
        "r": overall.r,
        "corrected_r": overall.corrected_r,
        "mean_r": result.mean_correction.r,
        "corrected_mean_r": result.mean_correction.corrected_r,
        "note": _PROBLEMS[overall.problem],
    }
    yield Table("attenuation", "Correction for attenuation", pd.DataFrame([attenuation]))
    rows = [
        (
            scope_name(scope),
            test.n,
            *result.split_half(scope),
            *result.reliabilities(scope),
            *result.correction(scope),
        )
        for scope, test in result.observed.tests.items()
    ]
    columns = {
        "study": Column("study"),
        "n": Column("n"),
        "k_pm_split_half": Column("split K_Pm", ".2f"),
        "k_sd_split_half": Column("K_SD", ".2f"),
        "k_pm": Column("boot K_Pm", ".2f"),
        "k_sd": Column("K_SD", ".2f"),
        "r": Column("r", ".2f"),
        "corrected_r": Column("corrected", ".2f"),
        "problem": Column("why not"),
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    frame["problem"] = [_SHORT_PROBLEMS[row[-1]] for row in rows]
    if not frame["problem"].any():
        del columns["problem"]
    title = f"Split-half and bootstrap reliabilities, each from {count(result.pairs, 'pair')}"
    yield Table("reliability_by_study", title, frame, columns)


def _intervals_table(result: ReliabilityResult) -> Table:
    subjects = result.estimates.subjects
    frame, columns = (
        subjects[list(SUBJECT)].copy(),
        subject_columns(result.estimates.design.studies),
    )
    for name, (low, high) in zip(_NAMES, result.intervals, strict=True):
        key = name.lower()
        frame[key], frame[f"{key}_low"], frame[f"{key}_high"] = subjects[key], low, high
        columns[key] = Column(name, ".2f")
        columns |= {f"{key}_low": Column("from", ".2f"), f"{key}_high": Column("to", ".2f")}
    return Table("intervals", "95% bootstrap intervals", frame, columns)


def _histogram(outcome: CapacityOutcome, index: int) -> Chart:
    result = outcome.result
    r, reliability = result.correlations[result.overall], result.reliabilities(result.overall)
    return simulated_chart(
        f"{_NAMES[index]} between resamples",
        R_AXIS,
        R_EDGES,
        np.histogram(r[index][~np.isnan(r[index])], R_EDGES)[0],
        reliability[index],
        f"mean {number(reliability[index])}",
        result.pairs / outcome.settings.repetitions,
        "pairs",
    )


def _intervals_chart(result: ReliabilityResult, subject: Subject, index: int) -> Chart:
    design = result.estimates.design
    (rows, axis), row = neighbours(design, subject), design.rows[subject]
    k = (result.estimates.k_pm, result.estimates.k_sd)[index]
    low, high = result.intervals[index][:, rows]
    x, subjects = np.arange(rows.start, rows.stop), design.subjects[rows]
    layers: list[Layer] = [
        Segments(x, low, x, high, label="95% interval"),
        Points(x, k[rows], subjects=subjects),
        Points([row], [k[row]], label=f"subject {subject.subject}", ink="highlight"),
    ]
    return Chart(f"{_NAMES[index]}: {subject.study}", axis, capacity_axis(design, "items"), layers)
