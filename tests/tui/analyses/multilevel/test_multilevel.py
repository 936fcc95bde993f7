import json

import arviz
import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.driving import explorer, go_to, screen_text, settled, until
from tests.engine.multilevel.simulated import blank_study, stated, with_effect
from wmtui.datasets.dataset import Dataset
from wmtui.engine.trials import BLANK, as_labels
from wmtui.engine.work import Runner
from wmtui.tui.analyses.multilevel.analysis import ANALYSIS, MultilevelSettings
from wmtui.tui.cli.main import main
from wmtui.tui.running.declaration import Outcome

BMM = "{0} ~ 0 + set_size + (0 + set_size || subject)"


@pytest.fixture(scope="module")
def small():
    rng, specification = np.random.default_rng(1), stated(by=["group", "cue"], covariates=["span"])
    effects = {("p_target", "group:cue"): 1.5, ("kappa", "span"): 0.5}
    return Dataset("study", with_effect(blank_study(rng, 10, 40), specification, rng, effects))


@pytest.fixture(scope="module")
def results(small):
    return wmtui.multilevel(small, by=["group", "cue"], covariate="span", correlated=True, ess=400)


def assert_meets(coefficients, reference):
    both = reference.merge(coefficients, on=["kind", "parameter", "term"], suffixes=("", "_ours"))
    assert len(both) == len(reference) == len(coefficients)
    assert (abs(both["mean_ours"] - both["mean"]) < 0.25 * both["sd"]).all()
    assert (
        abs(both["sd_ours"] / both["sd"] - 1) < np.where(both["kind"] == "sd", 0.25, 0.15)
    ).all()


@pytest.mark.parametrize("study", ["zhang2008", "bays2009"])
def test_bmm_s_posteriors(shared, bays2018, study):
    data = bays2018.without([each for each in bays2018.trials.subjects if each.study != study])
    formulas = [BMM.format(name) for name in ("kappa", "p_target")]
    found = wmtui.multilevel(data, formula=formulas, prior="sd=student_t(3,0,2.5)")
    reference = pd.read_csv(shared / "reference" / f"multilevel_{study}.csv")
    assert found.value.findings.sampling.passes
    assert_meets(
        found["coefficients"],
        reference.assign(term=reference["set_size"].map("set_size[{}]".format)),
    )


def test_stan_s_posterior_for_the_ageing_study(shared):
    path = shared / "data" / "lab-files" / "ageing-retro-cue.csv"
    found = wmtui.multilevel(path, by=["group", "cue", "retention"], ess=400)
    reference = pd.read_csv(shared / "reference" / "multilevel_ageing.csv")
    assert_meets(found["coefficients"], reference)
    both = reference.dropna().merge(
        found["effects"], on=["parameter", "term"], suffixes=("", "_ours")
    )
    # Theirs take the posterior to be normal, which overstates the large ones.
    ratios = both["bf10_ours"] / both["bf10"].clip(upper=1000)
    assert len(both) == 14
    assert ratios.between(np.where(both["bf10"] < 10, 0.75, 0.3), 1.33).all()
    assert "no group × cue interaction" in found.report.results


def test_the_tables_have_their_columns(results):
    wanted = {
        "coefficients": "kind parameter term mean sd low high ess r_hat",
        "effects": "parameter term bf10",
        "means": "group cue set_size parameter median low high",
        "subjects": "subject group cue set_size parameter median low high",
    }
    assert all(set(names.split()) <= set(results[table]) for table, names in wanted.items())
    assert next(iter(results.tables)) == "coefficients"
    assert set(results["coefficients"]["kind"]) == {"effect", "sd", "correlation"}
    span = results["coefficients"].query("parameter == 'kappa' and term == 'span'").iloc[0]
    assert span["mean"] / span["per_unit"] == pytest.approx(
        results.value.multilevel.covariates["span"].sd
    )


def test_the_paragraphs_follow_the_numbers(results):
    said, methods = results.report.results, results.report.methods
    assert "There was a group × cue interaction on logit P(target)" in said
    assert "higher in retro than in none for group b" in said
    assert "lower in retro than in none for group a" in said
    assert "lower for each SD of span" in said
    assert "kappa ~ group * cue + span + (cue | subject)" in methods
    assert "lkj(2) for correlations" in methods
    assert "--" not in said + methods


def test_arviz_reads_the_draws(results, tmp_path):
    results.save(tmp_path / "draws.nc")
    data = arviz.from_netcdf(tmp_path / "draws.nc")
    theirs = arviz.summary(data, var_names=["effect", "sd", "correlation"], round_to="none")
    np.testing.assert_allclose(theirs["mean"], results["coefficients"]["mean"])
    np.testing.assert_allclose(theirs["ess_bulk"], results["coefficients"]["ess"], rtol=0.02)
    assert theirs.index[1] == "effect[kappa: group]"
    assert data.posterior["subject_effect"].shape[2:] == (10, 4)
    assert data.sample_stats["diverging"].sum() == results.value.findings.sampling.divergences
    with pytest.raises(wmtui.InputError, match="have draws"):
        wmtui.check("demo-slots").save(tmp_path / "none.nc")
    assert not (tmp_path / "none.nc").exists()


def test_rivals_blanks_and_missing_slopes_are_reported(small):
    frame = small.trials.frame.assign(cue=as_labels([BLANK, *small.trials.frame["cue"][1:]]))
    data = Dataset(
        "study", type(small.trials)(frame, small.trials.non_target_errors, {"study": 180})
    )
    found = wmtui.multilevel(
        data, formula="kappa ~ cue + (1 | subject)", versus="kappa ~ span + (1 | subject)", ess=400
    )
    notes = " ".join(found.report.notes)
    assert "left out 1 trial" in notes
    assert "not to differ in cue on kappa" in notes
    assert "leaves out group" in notes
    assert list(found["loo"]["model"]) == ["mixture", "mixture with kappa ~ span + (1 | subject)"]
    assert found["means"].query("parameter == 'sd'")["median"].between(6, 13).all()


def test_short_chains_give_no_conclusion(capsys):
    assert (
        main(["multilevel", "demo-ageing", "--by", "cue", "--max-draws", "100", "--format", "json"])
        == 0
    )
    printed = json.loads(capsys.readouterr().out)
    assert printed["results"].startswith("No conclusion")
    assert any(note.startswith("No conclusion") for note in printed["notes"])
    assert {row["bf10"] for row in printed["tables"]["effects"]} == {None}


def test_bad_input_ends_with_one_message(capsys):
    assert main(["multilevel", "demo-ageing", "--by", "span"]) == 2
    assert (
        capsys.readouterr().err == "wmtui: span is a covariate. Name it with --covariate alone.\n"
    )


def test_an_approximation_comes_first_and_every_view_can_show_it(small):
    settings, labels = MultilevelSettings(by=("cue",), ess=400), []
    for step in ANALYSIS.run(small, settings, Runner()):
        if step.result and step.result().drawn not in [drawn for drawn, _ in labels]:
            outcome = Outcome(step.result(), settings, small, finished=False)
            pages = [view.page(outcome, small.trials.subjects[0]) for view in ANALYSIS.views]
            labels.append((outcome.result.drawn, pages[0].summary[0].split()[0]))
    assert [label for _, label in labels[:2]] == ["Approximation", "Provisional,"]


async def test_from_ticks_to_a_paragraph_and_a_figure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with explorer("demo-ageing", view="Effects: Multilevel") as pilot:
        await pilot.press("s")
        await pilot.press("space", "right", "space", "right", "space", "space", "down", "space")
        assert "--by group --by cue --covariate span" in screen_text(pilot)
        await pilot.press("enter")
        await settled(pilot)
        assert "P(target): depends on group, cue" in screen_text(pilot)
        await go_to(pilot, "Effects: Shrunken")
        await pilot.press("]")
        await until(pilot, lambda: "Subject 2: own fits" in screen_text(pilot))
        await pilot.press("e", "down", "down", "down", "right", "enter")
        await settled(pilot)
    assert "group × cue interaction" in (tmp_path / "demo-ageing-multilevel.txt").read_text()
    assert (tmp_path / "demo-ageing-multilevel-figures" / "01-multilevel-model.svg").exists()
