import json

import pytest

from tests.driving import explorer, go_to, screen_text, settled
from tests.engine.capacity.hierarchical.simulated import trials_of
from wmtui.datasets.dataset import Dataset
from wmtui.engine.capacity.hierarchical.posterior import HierarchicalSettings
from wmtui.engine.work import Runner, finish
from wmtui.tui.analyses.hierarchical.analysis import ANALYSIS
from wmtui.tui.cli.main import main
from wmtui.tui.running.declaration import Outcome


def run(capsys, *options):
    assert main(["hierarchical", "demo-slots", "--format", "json", *options]) == 0
    return json.loads(capsys.readouterr().out)


def outcome_of(dataset, **changes):
    settings = HierarchicalSettings(**changes)
    return Outcome(finish(ANALYSIS.run(dataset, settings, Runner())), settings, dataset)


def test_the_posterior_table_is_the_same_with_any_jobs(capsys, monkeypatch, tmp_path):
    rows = run(capsys, "--jobs", "1")["tables"]["posterior"]
    names = [row["parameter"] for row in rows]
    assert names[:5] == ["mu_sd", "mu_pm", "sigma_sd", "sigma_pm", "rho"]
    for row in rows:
        assert row["hdi_low"] < row["mean"] < row["hdi_high"]
        assert row["sd"] > 0 and row["ess"] >= 1000 and row["r_hat"] < 1.01 and row["converged"]
    monkeypatch.setenv("WMTUI_RESULTS", str(tmp_path))
    assert run(capsys, "--jobs", "2")["tables"]["posterior"] == rows


def test_failed_diagnostics_replace_the_conclusion(capsys, bays2018):
    assert any("No conclusion" in note for note in run(capsys, "--max-draws", "100")["notes"])
    report = ANALYSIS.report(outcome_of(bays2018, max_draws=100))
    assert "No conclusion" in report.results and "paper's hierarchical" not in report.results
    assert report.tables["paper_hierarchical"].frame["here"][0] == "no conclusion"


def test_the_papers_correlation_stands_beside_ours(bays2018):
    report = ANALYSIS.report(outcome_of(bays2018))
    row, from_trials = report.tables["paper_hierarchical"].frame.itertuples()
    assert (
        f"Estimated from the trials, the two capacities correlated at {from_trials.here}."
        in report.results
    )
    assert row.paper == "0.14 [-0.33, 0.61]"
    assert float(row.here.split()[0]) == pytest.approx(0.54, abs=0.02)
    assert "excludes zero" in report.results


def test_a_subject_who_only_guesses_is_left_out_and_counted():
    dataset = Dataset("made", trials_of([2, 3, 4, 5, 3, 4], [3, 3, 4, 4, 2, 0]))
    outcome = outcome_of(dataset)
    report = ANALYSIS.report(outcome)
    assert "paper_hierarchical" not in report.tables
    assert len(report.tables["shrinkage"].frame) == 5
    assert any("leaves out 1 subject" in note for note in report.notes)
    page = ANALYSIS.views[2].page(outcome, dataset.trials.subjects[-1])
    assert "not in the model" in page.summary[0]


def test_the_results_say_when_the_prior_sets_k_sd():
    report = ANALYSIS.report(outcome_of(Dataset("made", trials_of([20] * 6, [20] * 6))))
    assert "depends on the prior" in report.results


def test_pages_draw_no_conclusion_from_a_partial_result():
    dataset, settings = Dataset("made", trials_of([2, 3, 4, 5, 3], [3] * 5)), HierarchicalSettings()
    step = next(step for step in ANALYSIS.run(dataset, settings, Runner()) if step.result)
    outcome = Outcome(step.result(), settings, dataset, finished=False)
    for view in ANALYSIS.views:
        page = view.page(outcome, dataset.trials.subjects[0])
        assert page.figures
        assert page.summary[0].startswith("Sampling")


async def test_the_explorer_shows_posteriors_traces_and_shrinkage():
    async with explorer("demo-slots", view="People: Posterior") as pilot:
        await settled(pilot)
        assert "Correlation of K_SD and K_Pm" in screen_text(pilot)
        await go_to(pilot, "People: Traces")
        await settled(pilot)
        assert "passed their diagnostics" in screen_text(pilot)
        await go_to(pilot, "People: Shrinkage")
        await pilot.press("]")
        await settled(pilot)
        assert "Subject 2: the model moves K_SD" in screen_text(pilot)
