import json
import re
from dataclasses import replace

import numpy as np
import pytest

from tests.engine.capacity.studies import awkward_cells, guesses, slots_cells, trials_of
from wmtui.datasets.dataset import Dataset
from wmtui.engine.trials import Subject
from wmtui.engine.work import Runner, finish
from wmtui.tui.analyses import analysis_named
from wmtui.tui.analyses.capacity import pages
from wmtui.tui.analyses.report.combined import combined
from wmtui.tui.output.machine import json_text
from wmtui.tui.output.plain import plain_text
from wmtui.tui.plots.figures import Band, Line, Points, Rule
from wmtui.tui.plots.terminal import draw_plain
from wmtui.tui.running.declaration import Outcome

pytestmark = pytest.mark.filterwarnings("error")

QUICK = {
    "capacity": {"calibration": 39},
    "montecarlo": {"repetitions": 10},
    "reliability": {"repetitions": 10},
}
ONE = slots_cells([3])
CASES = {
    "ordinary": slots_cells([2, 3, 4, 5]),
    "awkward": awkward_cells(),
    "one subject": ONE,
    "one set size": slots_cells([2, 3, 4], set_sizes=[3]),
    "one trial": {("a", 1, 2): np.array([0.1])},
    "guessing": {("a", subject, size): guesses() for subject in "123" for size in (1, 2, 4)},
    "zeros": {("a", subject, size): np.zeros(40) for subject in "123" for size in (1, 2, 4)},
    "copies": {("a", subject, key[2]): errors for subject in "123" for key, errors in ONE.items()},
    "thin": slots_cells([1.5, 2, 3], set_sizes=(1, 2, 3), n=12),
    "studies of one": ONE | slots_cells([2], study="b") | slots_cells([4], study="pooled"),
}


def dataset(case):
    return Dataset("mine", trials_of(CASES[case]))


def outcome_of(name, data, **changes):
    analysis = analysis_named(name)
    settings = analysis.settings(**QUICK[name] | changes)
    return Outcome(finish(analysis.run(data, settings, Runner())), settings, data)


def report_of(name, data, **changes):
    return analysis_named(name).report(outcome_of(name, data, **changes))


def words(report):
    return " ".join(plain_text(report).split())


@pytest.mark.parametrize("name", QUICK)
@pytest.mark.parametrize("case", CASES)
def test_every_page_and_report_explains_rather_than_shows_nan(name, case):
    analysis, data = analysis_named(name), dataset(case)
    settings = analysis.settings(**QUICK[name])
    results = [step.result() for step in analysis.run(data, settings, Runner()) if step.result]
    for result in (results[0], results[-1]):
        outcome = Outcome(result, settings, data)
        for view in analysis.views:
            excluded = [] if view.per_subject else [Subject("gone", "1")]
            for subject in [*data.trials.subjects[:7:2], *excluded]:
                page = view.page(outcome, subject)
                assert page.summary or page.panels or page.tables
                assert not re.search(r"\bnan\b|\binf\b", " ".join([*page.summary, *page.details]))
            for figure in [*page.panels, *page.figures]:
                assert "nan" not in "".join(draw_plain(figure, 50, 16, False))
    report = analysis.report(outcome)
    assert not re.search(r"\bnan\b|\binf\b", plain_text(report))
    assert json.loads(json_text(report))["tables"]


@pytest.mark.parametrize(
    ("name", "case", "explanation"),
    [
        ("capacity", "one subject", "needs 3 subjects with both estimates, and has 1"),
        ("capacity", "one set size", "K_SD needs 3 usable set sizes"),
        ("capacity", "guessing", "9 cells are no better than pure guessing"),
        ("capacity", "copies", "K_SD is the same in all subjects"),
        ("capacity", "awkward", "Set sizes differ between the subjects of a"),
        ("capacity", "awkward", "falls short of the paper's"),
        ("montecarlo", "one subject", "no population to simulate"),
        ("montecarlo", "awkward", "Not simulated, for want of 3 subjects with both estimates: c"),
        ("montecarlo", "copies", "nothing to compare with"),
        ("reliability", "one subject", "It needs 3 with both estimates"),
        ("reliability", "copies", "No corrected r is given"),
    ],
)
def test_too_little_data_is_explained(name, case, explanation):
    assert explanation in words(report_of(name, dataset(case)))


def test_there_is_no_verdict_without_calibration():
    report = report_of("capacity", dataset("ordinary"), calibration=0)
    test, _ = json.loads(json_text(report))["tables"]["tests"]
    assert test["verdict"] is test["p_calibrated"] is None and test["p"] > 0
    assert "no verdict" in words(report) and "inconclusive" not in report.results
    assert "Raise --calibration" in words(report_of("capacity", dataset("ordinary"), calibration=9))


def test_a_single_study_is_also_the_pool_for_scripts_but_is_printed_once():
    report = report_of("capacity", dataset("ordinary"))
    for name in ("tests", "verdicts", "tests_bilinear_sd"):
        own, pooled = json.loads(json_text(report))["tables"][name]
        assert own["study"] == "a" and pooled == own | {"study": "pooled"}
    assert "pooled" not in words(report)


def test_mean_fits_leave_out_guessing_cells():
    tables = report_of("capacity", dataset("awkward"), calibration=0).tables
    cells, means = tables["mixture_fits"].frame, tables["mean_fits"].frame
    for row in means.itertuples():
        own = cells[(cells["study"] == row.study) & (cells["set_size"] == row.set_size)]
        own = own[~own["flags"].str.contains("guessing")]
        assert (row.n, row.p_target) == (len(own), pytest.approx(own["p_target"].mean()))
    assert list(means["n"][:4]) == [5, 5, 6, 3]


def test_a_whole_report_has_each_row_title_and_method_once():
    data = Dataset("mine", trials_of(CASES["ordinary"] | slots_cells([2, 3, 4], study="b")))
    runs = [("capacity", {}), ("montecarlo", {}), ("montecarlo", {"variant": "hybrid"})]
    runs += [("montecarlo", {"design": "paper"})]
    report = combined("", [(name, report_of(name, data, **changes)) for name, changes in runs])
    rows = {name: len(table.frame) for name, table in report.tables.items()}
    assert (rows["capacities"], rows["summary"], rows["designs"]) == (7, 5, 3)
    titles = [section.title for section in report.sections if section.title]
    assert len(set(titles)) == len(titles) and titles[-2] == "Each subject's capacities"
    for phrase in ("Monte Carlo simulations", "gamma variate", "The paper's design had", '"Low r"'):
        assert words(report).count(phrase) == 1


def test_a_corrected_r_beyond_one_is_not_a_finding():
    outcome = outcome_of("reliability", dataset("ordinary"))
    found = outcome.result.capacities
    correlations = {"a": np.full((2, 10), found.observed.overall.r / 1.1)}
    result = outcome.result._replace(capacities=replace(found, correlations=correlations))
    report = analysis_named("reliability").report(replace(outcome, result=result))
    assert np.isnan(report.tables["attenuation"].frame["corrected_r"][0])
    assert "beyond ±1" in report.results and "1.10" not in report.results


def test_the_subject_page_draws_that_subjects_estimates_on_shared_axes():
    outcome = outcome_of("capacity", dataset("ordinary"), calibration=0)
    estimates, axes = outcome.result.estimates, set()
    for row, subject in enumerate(estimates.design.subjects):
        page = pages.subject_page(outcome, subject)
        marks = [x.x for chart in page.figures for x in chart.layers if isinstance(x, Rule)]
        assert marks == [estimates.k_pm[row], estimates.k_sd[row]]
        axes.add(repr([(chart.x, chart.y) for chart in [*page.panels, *page.figures]]))
    assert len(axes) == 1


def test_the_scatter_shows_the_regression_and_marks_the_current_subject():
    outcome = outcome_of("capacity", dataset("awkward"), calibration=0)
    study, pooled = pages.study_page(outcome, Subject("b", "2")).figures
    band, equal, line, everyone, current = study.layers
    assert [type(x) for x in study.layers] == [Band, Line, Line, Points, Points]
    assert equal.x == equal.y
    np.testing.assert_allclose(line.y, np.polyval(np.polyfit(everyone.x, everyone.y, 1), line.x))
    np.testing.assert_allclose((band.low + band.high) / 2, line.y)
    assert current.x == [everyone.x[1]] and everyone.subjects[1] == current.subjects[0]
    assert pooled.layers[-1].y == current.y


def test_the_papers_figures_appear_only_for_its_studies_and_design(bays2018):
    assert "paper" not in report_of("capacity", dataset("awkward")).tables
    fewer = bays2018.without([Subject("bays2009", "3")])
    report = report_of("capacity", fewer, calibration=0)
    assert list(report.tables["paper"].frame.iloc[2])[:2] == ["Mean r", "0.19"]
    assert "1 subject is excluded here" in words(report)
    assert "paper_reliability" in report_of("reliability", bays2018).tables
    assert "paper_simulation" in report_of("montecarlo", bays2018, design="paper").tables
    assert (
        "paper_simulation" not in report_of("montecarlo", fewer, design="paper", trials=50).tables
    )
