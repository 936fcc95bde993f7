"""What every report says of its data: the selection in Methods, and the problems in the notes."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.experiments import colours, dots, errors_only
from tests.first_release import store_archive
from wmtui.datasets.assemble import circular_trials, join
from wmtui.datasets.dataset import Dataset
from wmtui.datasets.load import from_frame
from wmtui.datasets.options import FileOptions
from wmtui.tui.analyses import SUMMARIES, analysis_named
from wmtui.tui.analyses.check.report import overview

READ_AS_ANGLES = "Responses were read as angles with a period of 360°"
CHANCE = "At chance, with responses unrelated to the targets: subject"
QUICK = {
    "capacity": {"calibration": 0},
    "montecarlo": {"repetitions": 100},
    "reliability": {"repetitions": 100},
    "compare": {"model": ["mixture", "slots"]},
    "contrast": {"other_models": False},
    "multilevel": {"max_draws": 100, "share": ["kappa", "p_target"]},
    "biases": {"permutations": 99},
    "recover": {"repetitions": 10, "model": "mixture"},
    "power": {"repetitions": 10, "subjects": 10, "trials": 50},
    "report": {"repetitions": 100},
}


def flawed():
    """Subjects 1 to 5 are sound, and each of the others has a fault."""
    frame = wmtui.load("demo-slots").trials.frame.query("set_size < 6")
    errors = {name: np.degrees(own.to_numpy()) for name, own in frame.groupby("subject")["error"]}
    errors["6"] = np.random.default_rng(0).uniform(-180, 180, 600)
    errors["7"] = errors["1"]
    errors["8"] = np.concatenate([errors["8"][:300], errors["8"][:300]])
    errors["9"] = (errors["9"] + 220) % 360 - 180
    errors["10"] = (errors["10"] / 10).round() * 10
    columns = {"subject": frame["subject"].astype(str), "set_size": frame["set_size"]}
    error = np.concatenate([errors[name] for name in columns["subject"].unique()])
    columns["target"] = np.random.default_rng(1).uniform(0, 360, len(frame))
    return pd.DataFrame({**columns, "error": error, "cue": np.resize(["pre", "post"], len(frame))})


@pytest.mark.parametrize("name", [n for n in SUMMARIES if analysis_named(n).kind != "location"])
def test_every_analysis_states_the_selection_and_each_problem_once(name):
    data = wmtui.load(
        flawed(),
        period=360,
        accept=["repeats", "rotation"],
        where="subject!=12",
        exclude=[11],
    )
    results = getattr(wmtui, name)(data, **QUICK.get(name, {}))
    assert results.report.methods.startswith(f"{READ_AS_ANGLES}, and errors as response minus")
    assert (
        "We kept the trials with subject ≠ 12, leaving out 600 rows. We excluded 1 subject (11). "
        "That left 6,000 trials from 10 subjects."
    ) in results.report.methods
    text = " ".join(str(results).split())
    for words in (
        f"{CHANCE} 6.",
        "copied file: subject 7.",
        "added again: subject 8.",
        "different zeros: subject 9.",
        "a fit can be: subject 10.",
    ):
        assert text.count(words) == " ".join(results.report.notes).count(words) == 1


def test_every_format_has_the_problems(command):
    flawed().to_csv("a.csv", index=False)
    fit = ["fit", "a.csv", "--period", "360", "--accept", "repeats,rotation", "--format"]
    assert f"{CHANCE} 6." in json.loads(command(*fit, "json").out)["notes"]
    assert CHANCE in command(*fit, "csv").err
    assert command(*fit, "markdown").out.count(CHANCE) == 1
    assert CHANCE not in command(*fit, "text", "--exclude", "6").out


def test_locations_have_them_too():
    frame = dots(180).assign(subject=np.repeat(["a", "b", "c"], 60), trial=np.arange(180))
    frame.loc[:59, ["x_response", "y_response"]] = dots(60, seed=1)[["x", "y"]].to_numpy()
    report = wmtui.contexts(frame, exclude="c", particles=10, runs=1).report
    assert f"{CHANCE} a." in report.notes
    assert report.methods.startswith("Positions were read as lying in a round arena of radius 1.")
    assert "We excluded 1 subject (c). That left 120 trials from 2 subjects." in report.methods


def test_with_thousands_of_subjects_they_stay_brief():
    errors = np.random.default_rng(0).uniform(-180, 180, 60_000)
    frame = pd.DataFrame({"subject": np.arange(60_000) // 30, "set_size": 1, "error": errors})
    (note,) = [each for each in wmtui.fit(frame, period=360).report.notes if CHANCE in each]
    assert len(note) < 150


def test_methods_has_the_filters_of_an_import_and_those_given_later():
    frame = colours().assign(cue=np.resize(["a", "b", "c"], 240))
    words = ["a.csv", "--where", "phase=test", "--where", "rt>200", "--where", "rt<=900"]
    store_archive("lab", frame, ["cue"], words, {"left out by --where": 45})
    assert (
        "We kept the trials with phase = test and rt > 200 and rt ≤ 900, leaving out 45 rows. We "
        "kept the trials with cue = a or b, leaving out 80 rows. That left 160 trials from 3 sub"
    ) in wmtui.fit("lab", where=["cue=a", "cue=b"]).report.methods
    methods = wmtui.fit(wmtui.load("demo-slots", "lab")).report.methods
    assert "In lab, we kept the trials with phase = test" in methods
    assert methods.startswith(f"{READ_AS_ANGLES} (lab), and errors")


def test_without_a_selection_methods_says_nothing_of_one():
    assert "That left" not in wmtui.fit(errors_only(colours()), period=360).report.methods


def test_methods_has_each_study_s_period_and_then_the_files_own_reading():
    bars = from_frame(colours(period=180), FileOptions(period=180), "bars")
    hues = from_frame(colours(), FileOptions(period=360), "hues")
    both = replace(join("both", [hues, bars]), reading=("Responses were mirrored.",))
    assert wmtui.check(both).report.methods == (
        f"{READ_AS_ANGLES} (hues) or as orientations with a period of 180°, doubled to fill the "
        "circle (bars), and errors as response minus target. Responses were mirrored."
    )
    assert "errors as having no sign" in wmtui.check(replace(hues, signed=False)).report.methods
    assert not wmtui.check("demo-slots").report.methods


def test_the_overview_says_what_was_kept(oberauer2017, pascucci2019):
    assert overview(oberauer2017).endswith(
        "Kept: targets, non-targets, their distances and trial order. Conditions: session."
    )
    assert overview(pascucci2019).endswith("Kept: targets and trial order. Covariates: rt.")


@pytest.mark.parametrize(("column", "name"), [("6", "column 6"), ("cue2", "cue2")])
def test_a_level_never_follows_a_digit_without_an_equals_sign(column, name):
    frame = colours(1200).assign(**{column: np.resize(np.repeat([0, 1], 4), 1200)})
    frame = frame.assign(error=np.radians(errors_only(frame)["error"]))
    trials = circular_trials(
        "a", frame[["subject", "set_size", "error", column]], np.empty((1200, 0))
    )
    data = Dataset("a", trials)
    for results in (wmtui.contrast(data, across=column), wmtui.fit(data, by=column)):
        text = " ".join(str(results).split())
        assert f"{name} = 1" in text
        assert f"in {column} 1" not in text
