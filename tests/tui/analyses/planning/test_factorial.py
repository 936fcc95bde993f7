import json

import numpy as np
import pytest
from scipy import stats

import wmtui
from tests.driving import explorer, screen_text, settled
from tests.effects import experiment
from wmtui.engine.inference import estimators
from wmtui.tui.analyses.contrast.analysis import ContrastSettings
from wmtui.tui.output.machine import json_text

pytestmark = pytest.mark.filterwarnings("error")
MEASURE = "mean_abs_error"


def mixed(subjects=12, trials=60, **columns):
    """The cue helps the young alone. Each of `columns` is a function of subject and cue."""
    return experiment(
        [
            {"subject": s, "group": ("old", "young")[s % 2], "cue": cue, "span": 3 + s**0.5}
            | {"p_target": 0.95 if s % 2 and cue == "retro" else 0.55}
            | {name: value(s, cue) for name, value in columns.items()}
            for s in range(subjects)
            for cue in ("none", "retro")
        ],
        trials,
    )


def contrast(frame, **options):
    usual = {"across": ["group", "cue"], "parameter": MEASURE, "other_models": False}
    return wmtui.contrast(frame, unit="degrees", period=360, **usual | options)


def test_the_ageing_study_has_the_f_values_of_aov(shared):
    path = shared / "data/lab-files/ageing-retro-cue.csv"
    table = wmtui.contrast(path, across=["group", "cue", "retention"], parameter=MEASURE)["omnibus"]
    assert table["term"].tolist()[2:5] == ["retention", "group:cue", "group:retention"]
    expected = [18.166, 31.978, 9.487, 0.266, 0.007, 6.753, 0.528]
    assert table["f"].tolist() == pytest.approx(expected, abs=5e-4)
    assert {*table["df1"], *table["df2"]} == {1, 46}


def test_an_interaction_is_followed_up_and_needs_no_fit(monkeypatch):
    monkeypatch.delattr(estimators, "fit_batch")
    frame = mixed()
    results = contrast(frame, other_models=True)
    means = frame["error"].abs().groupby([frame[n] for n in ("group", "subject", "cue")]).mean()
    benefits = means.unstack().diff(axis=1)["retro"]
    expected = stats.ttest_ind(benefits["young"], benefits["old"])
    term = results["omnibus"].set_index("term").loc["group:cue"]
    assert (term["f"], term["p"]) == pytest.approx((expected.statistic**2, expected.pvalue))
    simple = results["simple_effects"].set_index("at")["difference"]
    assert simple["young"] == pytest.approx(benefits["young"].mean())
    assert "The group × cue interaction was significant, F(1, 10)" in results.report.results
    assert "In young, the difference retro − none was" in results.report.results
    assert "2 (group) × 2 (cue) mixed ANOVA" in results.report.methods
    cells = results["levels"].set_index(["group", "cue"])["mean"]
    assert cells.to_dict() == pytest.approx(means.groupby(["group", "cue"]).mean().to_dict())


def test_the_measures_are_those_of_the_data_check():
    names = [MEASURE, "circular_sd", "bias", "kurtosis"]
    scores = wmtui.contrast("demo-slots", parameter=names)["scores"]
    cells = wmtui.check("demo-slots")["cells"]
    for name in names:
        assert scores.query("parameter == @name")["value"].tolist() == pytest.approx([*cells[name]])


def test_the_demos_span_predicts_p_target_under_both_models():
    results = wmtui.contrast("demo-ageing", across=["group", "cue"], covariate="span")
    terms = results["omnibus"].set_index(["parameter", "term"])
    assert terms.loc[("p_target", "span"), "low"] > 0
    assert terms.loc[("sd", "span"), "p"] > 0.05
    assert "P(target) was the same under the swap model" in results.report.results
    assert json.loads(json_text(results.report))["tables"]["agreement"][-1]["agrees"] is True


def test_a_test_that_rests_on_equal_variances_is_no_finding():
    errors = {s: 20 + s % 3 for s in range(4, 24)} | {0: 10, 1: 22, 2: 38, 3: 50}
    frame = mixed(24, group=lambda s, _: "old" if s < 4 else "young")
    frame["error"] = frame["subject"].map(errors) * np.random.default_rng(0).normal(size=len(frame))
    report = contrast(frame).report
    assert "significant if the groups' variances are assumed equal" in report.results
    assert "the two tests disagree on group" in report.sections[0].summary[1]


def test_subjects_who_lack_a_cell_or_an_estimate_leave_every_test():
    frame = mixed(p_target=lambda s, cue: 0 if (s, cue) == (1, "none") else 0.8)
    results = contrast(frame[(frame["subject"] != 0) | (frame["cue"] == "none")], parameter="sd")
    assert {*results["omnibus"]["n"], *results["contrasts"]["n"]} == {10}
    assert results["levels"]["n"].tolist() == [5] * 4
    assert "1 subject with an empty cell" in results.report.methods
    assert "1 subject out of the test of circular SD" in results.report.methods


def test_a_set_size_without_swaps_is_left_out_of_their_terms():
    stated = {"set_sizes": [1, 2, 4], "effect": "p_swap=0.2", "subjects": 6, "trials": 60}
    frame = wmtui.simulate(model="swap", **stated)["trials"]
    results = contrast(frame, across=["condition", "set_size"], model="swap", parameter="p_swap")
    assert results["omnibus"][["n", "df1"]].to_numpy().tolist() == [[6, 1]] * 3
    assert "leave out set size 1" in results.report.methods


def test_groups_numbered_from_one_can_be_declared_different_people():
    frame = mixed()
    reused = frame.assign(subject=frame["subject"] // 2)
    found = contrast(reused, across=["cue", "group"], pairing="independent", covariate="span")
    expected = contrast(frame, across=["cue", "group"], covariate="span")
    assert found["omnibus"]["f"].tolist() == pytest.approx(expected["omnibus"]["f"].tolist())


def test_a_level_of_two_factors_is_named_with_its_column():
    frame = mixed().replace({"old": "a", "young": "b", "none": "a", "retro": "b"})
    assert contrast(frame, level=["cue=b", "cue=a"])["contrasts"]["level"].tolist() == ["b", "a"]
    with pytest.raises(wmtui.InputError, match="Write it as group=b"):
        contrast(frame, level="b")


def test_a_factor_may_have_the_name_of_a_tables_column():
    results = contrast(mixed().rename(columns={"cue": "level"}), across=["group", "level"])
    assert results["scores"]["factor_level"].tolist()[:2] == ["none", "retro"]


def test_a_confounded_covariate_and_uneven_cells_get_notes():
    frame = mixed(trials=80, span=lambda s, _: 10 * (s % 2) + s**0.5)
    frame = frame[(frame["cue"] == "none") | (frame.index % 80 < 30)]
    notes = " ".join(contrast(frame, covariate="span", parameter="sd").report.notes)
    assert "of the variance of span lies between the groups" in notes
    assert "Cells have from 30 to 80 trials" in notes


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"covariate": "iq"}, "no column 'iq' to take as a covariate"),
        ({}, {"covariate": "cue"}, "levels of cue are not numbers"),
        ({"span": lambda s, _: s if s else None}, {}, r"no value for 1 of 12 subjects \(0\)"),
        ({"span": lambda s, cue: s + len(cue) / 7}, {}, "varies over the trials of subject 0"),
        ({"span": lambda s, _: s % 2}, {}, "span follows from group"),
        ({"twice": lambda s, _: 2 * s**0.5}, {"covariate": ["span", "twice"]}, "group and span"),
        ({"cue": lambda s, _: "ab"[s % 2]}, {}, "No trial has group = old with cue = b"),
        ({}, {"exclude": range(2, 12)}, "at least 2 subjects in each cell"),
        (
            {"site": lambda s, _: "ab"[s % 2]},
            {"across": ["site", "cue"], "pairing": "independent"},
            "Nothing says which",
        ),
    ],
)
def test_refusals_name_the_cause(columns, options, message):
    with pytest.raises(wmtui.InputError, match=message):
        contrast(mixed(trials=12, **columns), **{"covariate": "span"} | options)


async def test_the_explorer_shows_the_interaction():
    settings = ContrastSettings.from_arguments(["--across", "group", "--across", "cue"])
    async with explorer("demo-ageing", view="Effects: Contrast", settings=[settings]) as pilot:
        await settled(pilot)
        assert "SD: significant for group." in screen_text(pilot)
        await pilot.press("right")
        assert "group:cue" in screen_text(pilot)
