import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.engine.fitting.experiments import simulated_trials, write_csv
from tests.engine.models import plain
from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.fitting.mixture.fit import fit_cells
from wmtui.engine.models.registry import NAMES
from wmtui.engine.trials import CELL, as_labels
from wmtui.tui.analyses import analysis_named
from wmtui.tui.analyses.compare import diagnostics
from wmtui.tui.cli.main import main
from wmtui.tui.running.declaration import Outcome

pytestmark = pytest.mark.filterwarnings("error")
CUES = {"invalid": {"sd": 14, "p_swap": 0.25}, "valid": {"sd": 7, "p_swap": 0.05}}
ORIENTATIONS = ("--unit", "degrees", "--period", "180")


@pytest.fixture(scope="module")
def trials():
    return simulated_trials("swap", CUES, subjects=4, per_cell=400, period=180)


@pytest.fixture
def file(trials, tmp_path):
    return write_csv(trials, tmp_path / "cues.csv")


@pytest.fixture
def run(capsys):
    def tables(*arguments):
        assert main([*arguments, "--format", "json"]) == 0
        document = json.loads(capsys.readouterr().out)
        frames = {name: pd.DataFrame(rows) for name, rows in document["tables"].items()}
        return frames, " ".join(document["notes"])

    return tables


def test_fit_by_condition_gives_degrees_of_the_stimulus(run, file):
    tables, _ = run("fit", file, *ORIENTATIONS, "--model", "swap", "--by", "cue", "--intervals")
    fits = tables["fits"]
    assert list(fits)[:10] == [*CELL, "cue", "model", "n", "log_likelihood", "aic", "bic", "flags"]
    means = fits.query("set_size > 1").groupby("cue")[["sd", "p_swap"]].mean()
    assert means["sd"].tolist() == pytest.approx([14, 7], rel=0.1)
    assert means["p_swap"].tolist() == pytest.approx([0.25, 0.05], abs=0.04)
    assert fits.query("set_size == 1")[["p_swap", "p_swap_low"]].isna().all(axis=None)
    assert ((fits["sd_low"] < fits["sd"]) & (fits["sd"] < fits["sd_high"])).all()


def test_the_default_fit_is_the_capacity_analyses_mixture(run, file, trials):
    tables, notes = run("fit", file, *ORIENTATIONS, "--probabilities")
    assert "pooled over cue" in notes
    cells = trials.groups(CELL)
    expected = fit_cells(trials.error[cells.order], cells.offsets)
    assert tables["fits"]["kappa"].tolist() == pytest.approx(expected.kappa)
    assert len(tables["probabilities"]) == len(trials)


def test_compare_has_its_columns_and_leaves_out_swap_without_non_targets(run, trials, tmp_path):
    file = write_csv(trials, tmp_path / "blind.csv", non_targets=False)
    tables, notes = run("compare", file, *ORIENTATIONS)
    comparison = tables["comparison"]
    assert list(comparison)[:5] == ["model", "log_likelihood", "aic", "bic", "wins"]
    assert set(comparison["model"]) == set(NAMES) - {"swap", "imm", "interference"}
    assert comparison["wins"].sum() == 4
    assert "swap was left out" in notes
    assert "imm and interference were left out" in notes
    assert "similarity function is fitted to each subject" in notes


def test_a_measured_similarity_replaces_the_stand_in(run, file, tmp_path):
    path = tmp_path / "similarity.csv"
    # The stand-in of width 35°, in degrees of an orientation and on a rating scale.
    rows = [f"{x / 2};{1 + 6 * f}" for x, f in enumerate(plain.similarity(35, 0)[:181])]
    path.write_text("\n".join(["Distance;Similarity", *rows[::-1]]))
    fit = ("fit", file, *ORIENTATIONS, "--model", "tcc")
    measured, notes = run(*fit, "--similarity", str(path))
    stand_in, _ = run(*fit, "--similarity-width", "35")
    assert measured["fits"]["d_prime"].tolist() == pytest.approx(stand_in["fits"]["d_prime"], 1e-3)
    assert "stand-in" not in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("distance,rating\n0,1\n90,0.2\n180,0", "no column 'similarity'"),
        ("distance,similarity\n0,1\n90,low\n180,0", "row 3"),
        ("distance,similarity\n0,1\n1.5,0.2\n3.14,0", "in degrees"),
        ("distance,similarity\n0,1\n45,0.2\n90,0", "which is 180"),
        ("distance,similarity\n0,0\n90,0.8\n180,1", "highest at distance 0"),
    ],
)
def test_an_unusable_similarity_table_is_refused(tmp_path, text, message):
    (path := tmp_path / "similarity.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        wmtui.fit("demo-slots", model="tcc", similarity=path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "swap"}, "needs the values of the non-targets"),
        ({"model": "slots", "swaps": True}, "--swaps needs the values"),
        ({"swaps": True}, "is the swap model"),
        ({"bias": True}, "no signs"),
        ({"model": "sdm", "probabilities": True}, "no guesses"),
        ({"model": "tcc", "response_options": 35}, "even"),
        ({"by": "delay"}, "no condition 'delay'"),
    ],
)
def test_what_the_data_cannot_support_is_refused(trials, settings, message):
    blind = replace(trials, non_target_errors=np.empty((len(trials), 0)))
    with pytest.raises(InputError, match=message):
        wmtui.fit(Dataset("lab", blind, signed=False), **settings)


def test_prose_follows_the_numbers(trials):
    results = wmtui.compare(Dataset("lab", trials), model=["swap", "slots"], by="cue")
    gap = results["comparison"].iloc[1]
    assert "the swap model fitted best overall, and for 4 of 4" in results.report.results
    assert f"better than slots (mean ΔAIC = {gap.difference:.1f}" in results.report.results
    assert "each subject, set size and cue" in results.report.methods
    assert "cross-validation" not in results.report.methods
    assert ": evidence of swaps" in str(results).replace("\n", " ")

    slots = Dataset("lab", simulated_trials("slots", {"a": {"capacity": 4}}, set_sizes=(1, 2)))
    report = wmtui.compare(slots, model=["slots", "slots-plateau", "tcc"], criterion="cv").report
    assert report.results.startswith("By CV deviance, the slots model")
    assert "5-fold cross-validation" in report.methods

    fitted = wmtui.fit(Dataset("lab", trials), model="slots", by="cue")
    row = fitted["parameters"].query("cue == 'valid' and parameter == 'sd'").iloc[0]
    expected = f"{row['mean']:.1f}° [{row.mean_low:.1f}, {row.mean_high:.1f}] for valid"
    assert expected in fitted.report.results


def awkward(trials):
    frame = trials.frame
    first, one_item = (frame["subject"] == "1").to_numpy(), (frame["set_size"] == 1).to_numpy()
    studies = as_labels(np.where(first, "old", "lab"))
    return {
        "one subject": trials.select(first),
        "one item": trials.select(one_item),
        "a subject of four trials": trials.select(~first | (np.cumsum(first) <= 4)),
        "a cell of four trials": trials.select(~one_item | (np.cumsum(one_item) <= 4)),
        "all zero": replace(trials, frame=frame.assign(error=0.0)),
        "two studies, one without non-targets": replace(
            trials,
            frame=frame.assign(study=studies),
            non_target_errors=np.where(first[:, None], np.nan, trials.non_target_errors),
            periods={"lab": 180, "old": 360},
        ),
    }


@pytest.mark.parametrize("case", awkward(simulated_trials("swap", CUES)))
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("fit", {"by": "cue", "intervals": True, "probabilities": True}),
        ("fit", {"model": "slots", "by": ("set_size", "cue")}),
        ("fit", {"model": "sampling"}),
        ("compare", {"models": ("swap", "slots", "sdm"), "cross_validate": True}),
    ],
)
def test_awkward_data_give_whole_reports_and_pages(case, name, settings):
    dataset = Dataset("lab", awkward(simulated_trials("swap", CUES, per_cell=30))[case])
    results, analysis = getattr(wmtui, name)(dataset, **settings), analysis_named(name)
    assert "nan" not in str(results).replace("Provenance", "").lower()
    assert results.report.results and results.report.methods
    outcome = Outcome(results.value, analysis.settings(**settings), dataset)
    for subject in dataset.trials.subjects:
        sections = [view.page(outcome, subject) for view in analysis.views if view.page]
        if name == "compare":
            overlays = (diagnostics.curves_section, diagnostics.residuals_section)
            sections += [
                page(results.value, dataset, subject, n) for page in overlays for n in (0, 1)
            ]
        assert all(section.summary for section in sections)


def test_four_trials_alone_give_an_explanation(trials):
    results = wmtui.fit(Dataset("lab", trials.select(np.arange(4))))
    assert results["fits"]["sd"].isna().all()
    assert "too few to estimate" in results.report.results
    assert "under 10 trials" in str(results)
