import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wmtui
from tests.driving import explorer, go_to, screen_text, settled
from tests.effects import experiment, two_conditions
from wmtui.tui.cli.main import main

pytestmark = pytest.mark.filterwarnings("error")


def contrast(frame, **options):
    return wmtui.contrast(
        frame, **{"unit": "degrees", "period": 360, "other_models": False, **options}
    )


def row(results, parameter="sd"):
    return results["contrasts"].set_index("parameter").loc[parameter]


def fitted(frame, by):
    return wmtui.fit(frame, unit="degrees", period=360, by=by)["fits"]


def test_two_conditions_need_no_settings_and_match_a_test_of_the_fits():
    frame = two_conditions(set_sizes=(2, 4))
    results = contrast(frame, other_models=True)
    means = fitted(frame, "cue").groupby(["subject", "cue"])["sd"].mean().unstack()
    expected, found = stats.ttest_rel(means["valid"], means["neutral"]), row(results)
    assert (found["level"], found["against"], found["paired"], found["n"]) == (
        "valid",
        "neutral",
        True,
        10,
    )
    assert (found["t"], found["p"]) == pytest.approx(tuple(expected))
    assert found["low"] < -4 < found["high"] < 0
    text = results.report.results
    assert "Circular SD was lower in valid" in text
    assert "P(target) did not differ significantly" in text
    assert "same under the slots, slots-plateau and slots-averaging models" in text
    assert "paired t tests" in results.report.methods


def test_the_order_of_the_levels_sets_the_sign():
    results = contrast(two_conditions(), level=["valid", "neutral"], parameter="sd")
    assert row(results)["difference"] > 0
    assert "higher in neutral" in results.report.results


def test_groups_are_compared_by_welchs_test():
    frame = experiment(
        {"subject": s, "group": "old" if s < 6 else "young", "sd": 20 - s / 2} for s in range(15)
    )
    groups = fitted(frame, "group").groupby("group")["sd"]
    expected = stats.ttest_ind(groups.get_group("young"), groups.get_group("old"), equal_var=False)
    found = row(contrast(frame))
    assert (found["paired"], found["n"]) == (False, 15)
    assert (found["t"], found["p"], found["df"]) == pytest.approx((*expected, expected.df))


def test_reused_identifiers_can_be_declared_different_people():
    found = row(contrast(two_conditions(), pairing="independent"))
    assert (found["paired"], found["n"]) == (False, 20)


def test_the_same_people_can_be_paired_across_studies():
    frame = two_conditions()
    across = row(contrast(frame.rename(columns={"cue": "study"}), pairing="paired"))
    assert across["t"] == pytest.approx(row(contrast(frame))["t"])


def test_a_design_that_is_half_paired_is_not_guessed():
    frame = two_conditions()
    frame = frame[(frame["cue"] == "valid") | frame["subject"].isin(["s0", "s1", "s2"])]
    with pytest.raises(wmtui.InputError, match="3 of 10 subjects"):
        contrast(frame)
    results = contrast(frame, pairing="paired")
    assert row(results)["n"] == 3
    assert "7 subjects with one level only" in results.report.methods


@pytest.mark.parametrize("paired", [True, False])
def test_a_set_size_in_one_condition_alone_is_no_effect(paired):
    frame = experiment(
        {"subject": s if paired else f"{cue}{s}", "cue": cue, "set_size": size, "sd": 5.0 * size}
        for s in range(8)
        for cue, sizes in (("a", (2, 6)), ("b", (2,)))
        for size in sizes
    )
    results = contrast(frame)
    assert abs(row(results)["difference"]) < 1
    assert "1,200 trials at set sizes that another level lacks" in results.report.methods


def test_a_cell_of_guesses_takes_its_partner_with_it():
    frame = experiment(
        {
            "subject": s,
            "cue": cue,
            "set_size": size,
            "sd": 5.0 * size,
            "p_target": 0.9 * ((cue, size) != ("b", 6) or s > 5),
        }
        for s in range(8)
        for cue in "ab"
        for size in (2, 6)
    )
    results = contrast(frame)
    found = row(results)
    assert "For 6 subjects, circular SD was averaged over fewer" in results.report.methods
    assert found["n"] == 8
    assert abs(found["difference"]) < 1.5


def test_a_condition_confounded_with_set_size_is_refused():
    frame = experiment(
        {"subject": s, "condition": c, "set_size": n}
        for s in range(4)
        for c, n in (("a", 2), ("b", 4))
    )
    with pytest.raises(wmtui.InputError, match="no set size in common"):
        contrast(frame)


def test_the_manipulation_is_preferred_to_the_block():
    frame = two_conditions()
    frame.insert(0, "block", np.arange(len(frame)) % 2)
    results = contrast(frame)
    assert row(results)["across"] == "cue"
    assert "averaged the estimates over block" in results.report.methods


def test_without_a_condition_neighbouring_set_sizes_are_compared():
    results = wmtui.contrast("demo-slots")
    pairs = results["contrasts"].query("parameter == 'p_target'")
    assert pairs["level"].tolist()[:-1] == pairs["against"].tolist()[1:]
    assert (pairs["p_holm"] > pairs["p"]).sum() >= 3
    assert "P(target) varied with set size, F(" in results.report.results
    assert set(results["other_models"]["model"]) == {"mixture", "swap"}


def test_a_model_that_differs_on_one_pair_of_several_is_said_to_agree_on_the_rest():
    stated = {"parameter": ["p_guess=0.1,0.1,0.5", "p_swap=0.02,0.3,0.3"], "trials": 200}
    frame = wmtui.simulate(model="swap", set_sizes=[2, 4, 6], **stated)["trials"]
    text = wmtui.contrast(frame, parameter="p_guess").report.results
    assert "did not hold in full under swap (the same for 1 of 2 pairs)" in text


def test_three_groups_have_an_overall_test_and_every_pair():
    frame = experiment(
        {"subject": s, "group": "abc"[s % 3], "sd": 12 + 6 * (s % 3 == 2)} for s in range(18)
    )
    results = contrast(frame, parameter="sd")
    assert (results["contrasts"]["p_holm"] < 0.05).tolist() == [False, True, True]
    assert results["omnibus"]["p"].item() < 0.001
    assert "Welch's ANOVA" in results.report.methods


def test_studies_of_different_periods_meet_on_the_full_circle(tmp_path):
    frame = experiment({"subject": s, "sd": 14 + s} for s in range(5))
    parts = {"hue": (frame, 360), "tilt": (frame.assign(error=frame["error"] / 2), 180)}
    for name, (part, period) in parts.items():
        part.to_csv(path := tmp_path / f"{name}.csv", index=False)
        assert (
            main(
                ["import", str(path), "--name", name, "--unit", "degrees", "--period", str(period)]
            )
            == 0
        )
    results = wmtui.contrast(wmtui.load("hue", "tilt"))
    assert row(results)["difference"] == pytest.approx(0, abs=1e-3)
    assert "full circle" in results.report.methods


def test_an_effect_that_is_really_swaps_does_not_hold_under_the_swap_model():
    stated = {"parameter": ["p_guess=0.1", "p_swap=0.02"], "effect": "p_swap=0.25"}
    frame = wmtui.simulate(model="swap", set_sizes=4, trials=200, **stated)["trials"]
    results = wmtui.contrast(frame, parameter="p_guess")
    assert results["other_models"]["agrees"].tolist() == [True, False]
    assert "did not hold under swap" in results.report.results


def test_the_kappa_of_sdm_is_not_that_of_the_mixture():
    assert "sdm" not in set(
        contrast(two_conditions(), parameter="kappa", other_models=True)["other_models"]["model"]
    )


def test_too_few_trials_give_an_explanation_and_no_number():
    results = contrast(two_conditions(trials=6))
    assert results["contrasts"]["p"].isna().all()
    assert "could not be tested, as too few subjects have estimates" in str(results).replace(
        "\n", " "
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"across": "delay"}, "no column 'delay'"),
        ({"across": "cue", "level": "invalid"}, "no level 'invalid'"),
        ({"parameter": "capacity"}, "mixture has no parameter"),
        ({"across": "set_size", "model": "slots"}, "spans the set sizes"),
        ({"model": "swap"}, "non-targets"),
        ({"exclude": ["s1", "s2"]}, "at least 2 subjects"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(wmtui.InputError, match=message):
        contrast(two_conditions(3, set_sizes=(2, 4), trials=30), **options)


def test_the_command_writes_json_and_figures(tmp_path, capsys):
    two_conditions().to_csv(path := tmp_path / "cues.csv", index=False)
    assert (
        main(["contrast", str(path), "--format", "json", "--figures", str(tmp_path / "out")]) == 0
    )
    tables = json.loads(capsys.readouterr().out)["tables"]
    scores = pd.DataFrame(tables["scores"]).query("parameter == 'sd'").groupby("level")["value"]
    assert tables["contrasts"][1]["difference"] == pytest.approx(scores.mean().diff().iloc[1])
    assert list((tmp_path / "out").glob("*.svg"))


async def test_the_explorer_shows_the_effect_and_its_robustness(tmp_path):
    two_conditions(set_sizes=(2, 4)).to_csv(path := tmp_path / "cues.csv", index=False)
    async with explorer(path, view="Effects: Contrast") as pilot:
        await settled(pilot)
        assert "SD: lower in valid" in screen_text(pilot)
        assert "SD by cue" in screen_text(pilot)
        await go_to(pilot, "Effects: Robustness")
        await settled(pilot)
        assert "slots-averaging" in screen_text(pilot)


def test_trials_without_the_condition_are_counted():
    frame = two_conditions()
    frame.loc[frame["subject"] == "s0", "cue"] = None
    assert "300 trials that had none of these levels of cue" in contrast(frame).report.methods


def test_bookkeeping_columns_yield_to_set_size():
    frame = two_conditions(set_sizes=(2, 4)).drop(columns="cue")
    frame = frame.assign(block=np.arange(len(frame)) % 3, place=np.arange(len(frame)) % 8)
    assert row(contrast(frame))["across"] == "set_size"


@pytest.mark.parametrize("paired", [True, False])
def test_a_level_without_estimates_leaves_the_others_testable(paired):
    frame = experiment(
        {"subject": s if paired else f"{cue}{s}", "cue": cue, "sd": 12 + s}
        for s in range(5)
        for cue in "abc"
    )
    results = contrast(frame[(frame["cue"] != "c") | (frame.index % 30 == 0)], parameter="sd")
    assert results["contrasts"]["p"].notna().tolist() == [True, False, False]


def test_the_manipulation_is_preferred_to_demographics_outcomes_and_subjects_traits():
    frame = two_conditions()
    odd = frame["subject"].str[-1].astype(int) % 2
    frame.insert(0, "site", odd.map({0: "north", 1: "south"}))
    frame.insert(0, "is_correct", (frame["error"].abs() < 30).map({True: "yes", False: "no"}))
    results = contrast(frame)
    assert row(results)["across"] == "cue"
    assert "--across can also take site and is_correct" in results.report.notes[0]
    assert "pooled over is_correct." in results.report.methods


def test_a_condition_of_one_study_is_no_default_for_several():
    frame = two_conditions(set_sizes=(2, 4))
    old = frame["subject"] < "s5"
    frame = frame.assign(study=np.where(old, "old", "new"), cue=frame["cue"].where(old))
    found = row(contrast(frame))
    assert (found["across"], found["n"]) == ("set_size", 10)


def test_a_condition_that_is_passed_over_is_named():
    frame = two_conditions(set_sizes=(2, 4))
    results = contrast(frame[(frame["cue"] == "valid") | (frame["subject"] < "s3")])
    assert row(results)["across"] == "set_size"
    assert "The column cue could not be compared" in results.report.notes[0]


async def test_a_raw_file_becomes_a_paragraph_and_a_figure_inside_the_explorer(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    frame = two_conditions()
    shown = np.random.default_rng(0).integers(0, 360, len(frame))
    columns = {"Participant": frame["subject"], "Cue": frame["cue"], "SetSize": frame["set_size"]}
    angles = {"TargetColor": shown, "ResponseColor": (shown + frame["error"]).round() % 360}
    pd.DataFrame(columns | angles).to_csv(tmp_path / "raw.csv", index=False)
    async with explorer("demo-slots") as pilot:
        for keys, expected in (
            (["o"], "raw.csv"),
            ([*"raw.csv", "enter"], "3,000 trials"),
            (["o"], "raw · subject s0"),
            (["4"], "SD: lower in valid"),
            (["e", "down", "right", "down", "down", "right", "enter"], "Wrote"),
        ):
            await pilot.press(*keys)
            await settled(pilot)
            assert expected in screen_text(pilot)
    paragraph = wmtui.contrast(tmp_path / "raw.csv").report.results
    assert "Circular SD was lower in valid" in paragraph
    (document,) = tmp_path.glob("raw-contrast.*")
    assert paragraph in " ".join(document.read_text().replace("\\", "").split())
    figures = [path.read_text() for path in (tmp_path / "raw-contrast-figures").glob("*.svg")]
    assert any("SD by Cue" in figure for figure in figures)
