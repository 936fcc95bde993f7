import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.driving import explorer, screen_text, settled
from tests.effects import two_conditions
from wmtui.engine.models.registry import NAMES
from wmtui.tui.cli.main import main

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("options", "reading"),
    [
        ({"effect": "sd=2", "model": "swap"}, {}),
        ({"effect": "sd=2", "independent": True, "set_sizes": 1}, {}),
        (
            {"stimulus_period": 180, "model": "slots", "bias": True, "parameter": "bias=3"},
            {"period": 180},
        ),
        ({"data": "demo-slots"}, {}),
        ({"model": "interference", "subjects": 2}, {}),
    ],
)
def test_the_csv_reads_back_as_the_same_trials(tmp_path, options, reading):
    results = wmtui.simulate(**options)
    results.save(tmp_path / "trials.csv")
    made, read = results.value.trials, wmtui.load(tmp_path / "trials.csv", **reading)
    assert not read.dropped
    assert read.trials.periods == made.periods
    kept = read.trials.frame[made.frame.columns]
    pd.testing.assert_frame_equal(kept, made.frame, atol=1e-9, check_categorical=False)
    np.testing.assert_allclose(read.trials.non_target_errors, made.non_target_errors, atol=1e-9)
    if made.non_target_places is not None:
        np.testing.assert_allclose(read.trials.non_target_distances, made.non_target_distances)
    assert all(study.startswith("simulated-") for study in read.trials.studies)


def test_stated_values_spread_and_effect_are_what_the_trials_have():
    stated = {"parameter": ["sd=10,20", "p_target=1"], "spread": "sd=2", "effect": "sd=3"}
    results = wmtui.simulate(
        subjects=100, set_sizes=[2, 5], trials=200, stimulus_period=180, **stated
    )
    trials, keys = results["trials"], ["subject", "set_size", "condition"]
    resultant = (
        trials.assign(c=np.cos(np.radians(2 * (trials["response"] - trials["target"]))))
        .groupby(keys)["c"]
        .mean()
    )
    measured = np.degrees(np.sqrt(-2 * np.log(resultant))) / 2
    true = results["parameters"].set_index(keys)["sd"]
    assert (measured - true).mean() == pytest.approx(0, abs=0.2)
    assert true.groupby(keys[1:]).mean().tolist() == pytest.approx([10, 13, 20, 23], abs=0.6)
    assert true.groupby(keys[1:]).std().tolist() == pytest.approx([2] * 4, abs=0.4)
    assert true.unstack().diff(axis=1)["treatment"].to_numpy() == pytest.approx(3, abs=1e-5)


def test_an_independent_design_has_other_people_in_each_group():
    trials = wmtui.simulate(subjects=3, effect="sd=1", independent=True)["trials"]
    assert trials.groupby("subject")["condition"].nunique().tolist() == [1] * 6


def test_with_data_the_design_stays_and_the_fits_are_the_truth():
    data = wmtui.load(two_conditions(4), unit="degrees", period=360)
    results = wmtui.simulate(data, by="cue", parameter="p_target=0.5")
    kept = ["subject", "set_size", "cue"]
    pd.testing.assert_frame_equal(results["trials"][kept], data.trials.frame[kept])
    assert results["parameters"]["sd"].tolist() == wmtui.fit(data, by="cue")["fits"]["sd"].tolist()
    assert np.mean(abs(results.value.trials.error) > np.pi / 2) == pytest.approx(0.25, abs=0.04)


def test_with_data_the_targets_covariates_gaps_and_breaks_stay(tmp_path):
    rng, frame = np.random.default_rng(0), two_conditions(2)
    frame["target"], frame["onset"] = rng.uniform(0, 360, (2, len(frame)))
    frame["response"] = (frame["target"] + frame.pop("error")).mask(rng.random(len(frame)) < 0.1)
    frame["trial"] = np.arange(len(frame)) % 100
    data = wmtui.load(frame.assign(response=frame["response"] % 360), unit="degrees", period=360)
    wmtui.simulate(data).save(tmp_path / "twin.csv")
    real, twin = data.trials, wmtui.load(tmp_path / "twin.csv").trials
    assert twin.target == pytest.approx(real.target)
    assert twin.covariate("onset") == pytest.approx(real.covariate("onset"))
    for lag in (1, 2):
        assert twin.earlier(lag).tolist() == real.earlier(lag).tolist()


@pytest.mark.parametrize("model", NAMES)
def test_every_model_simulates_and_a_seed_repeats(model):
    first, again, other = (wmtui.simulate(model=model, subjects=2, seed=seed) for seed in (1, 1, 2))
    assert first["trials"].equals(again["trials"])
    assert not first["trials"].equals(other["trials"])
    assert model in str(first)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--parameter p_target=2", "between 0 and 1"),
        ("--set-sizes 4,2", "must rise"),
        ("--spread sd=-1", "negative"),
        ("--subjects 100000 --trials 100000", "limit"),
        ("--independent", "Add --effect"),
        ("demo-slots --effect sd=2", "Add --subjects"),
    ],
)
def test_refusals_name_the_cause(words, message, capsys):
    assert main(["simulate", *words.split()]) == 2
    assert message in capsys.readouterr().err


async def test_the_explorer_shows_each_subjects_twin():
    async with explorer("demo-slots", view="Plan: Simulate") as pilot:
        await settled(pilot)
        await pilot.press("]")
        await settled(pilot)
        assert "Subject 2, simulated" in " ".join(screen_text(pilot).split())
