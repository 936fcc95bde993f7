"""Conclusions that a student would publish from the defaults of contrast, fit and power."""

import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.effects import experiment, two_conditions
from wmtui.engine.errors import InputError
from wmtui.engine.inference import noise, power

pytestmark = pytest.mark.filterwarnings("error")


def loaded(frame):
    return wmtui.load(frame, unit="degrees", period=360)


def contrast(frame, **options):
    return wmtui.contrast(loaded(frame), other_models=False, **options)


def row(results, parameter):
    return results["contrasts"].set_index("parameter").loc[parameter]


def test_weak_memory_differs_from_none():
    cells = [{"subject": s, "group": "ab"[s % 2], "p_target": 0.3 * (s % 2)} for s in range(60)]
    found = row(contrast(experiment(cells, 100)), "p_target")
    assert found["difference"] == pytest.approx(0.3, abs=0.06)
    assert found["p"] < 1e-6


def test_power_and_recovery_see_weak_memory_as_it_is():
    stated = {"parameter": "p_target=0.02", "effect": "p_target=0.28", "effect_spread": 0}
    planned = wmtui.power(**stated, subjects=10, trials=100, repetitions=30)
    assert planned["power"]["power"].item() == 1
    recovered = wmtui.recover(model="mixture", set_sizes=4, range="p_target=0,0.1")["recovery"]
    assert recovered.set_index("parameter").loc["p_target", "rmse"] < 0.1


def unequal_mixes(trials):
    """The groups are alike in each cell, but do unlike numbers of the hard trials."""
    cells = [
        {"subject": s, "group": "ab"[s % 2], "delay": delay, "sd": sd}
        for s in range(16)
        for delay, sd in [("short", 10), ("long", 25), ("long", 25) if s % 2 else ("short", 10)]
    ]
    return experiment(cells, trials)


def test_other_conditions_are_fitted_apart_and_averaged():
    frame = unequal_mixes(80)
    results, pooled = contrast(frame), contrast(frame, pool=True)
    assert row(pooled, "sd")["p"] < 0.001 < 0.05 < row(results, "sd")["p"]
    fits = wmtui.fit(loaded(frame), by="delay")["fits"]
    scores = results["scores"].query("parameter == 'sd'").set_index("subject")["value"]
    assert scores.to_dict() == pytest.approx(fits.groupby("subject")["sd"].mean().to_dict())
    assert "by group and delay, and averaged the estimates over delay." in results.report.methods
    assert "Trials were pooled over delay." in pooled.report.methods
    planned = wmtui.power(loaded(frame), across="group", effect="sd", repetitions=10)
    assert planned.value.change.mean == pytest.approx(row(results, "sd")["difference"])


def test_small_cells_are_pooled_and_the_methods_say_why():
    frame = unequal_mixes(15)
    assert "pooled over delay, as splitting by it would leave" in contrast(frame).report.methods
    assert "averaged the estimates over delay" in contrast(frame, by="delay").report.methods
    with pytest.raises(InputError, match=r"'colour' is none\. Here there are: delay"):
        contrast(frame, by="colour")


def test_a_condition_that_does_not_cross_the_factor_is_pooled():
    frame = two_conditions()
    frame["side"] = np.where(
        frame["cue"] == "valid", np.resize(["left", "right"], len(frame)), "no"
    )
    results = contrast(frame, across="cue")
    assert "pooled over side" in results.report.methods
    assert row(results, "sd")["n"] == 10


def test_the_ageing_study_has_no_reliable_effect_on_precision(shared):
    results = wmtui.contrast(shared / "data/lab-files/ageing-retro-cue.csv", other_models=False)
    assert row(results, "sd")["p"] == pytest.approx(0.06, abs=0.005)


def biased(biases, period=360):
    """From {(subject, cue): bias}, at two set sizes."""
    cells = [
        {"subject": subject, "cue": cue, "set_size": size, "bias": bias}
        for (subject, cue), bias in biases.items()
        for size in (2, 4)
    ]
    frame = experiment(cells)
    frame["error"] = ((frame["error"] + frame.pop("bias") + 180) % 360 - 180) * period / 360
    return wmtui.load(frame, unit="degrees", period=period, accept="rotation")


@pytest.mark.parametrize("pairing", ["paired", "independent"])
def test_biases_are_averaged_and_subtracted_on_the_circle(pairing):
    data = biased({(s, cue): 179 + 5 * (cue == "b") for s in range(8) for cue in "ab"})
    results = wmtui.contrast(data, bias=True, parameter="bias", pairing=pairing, other_models=False)
    assert row(results, "bias")[["low", "high"]].tolist() == pytest.approx([5, 5], abs=2.5)
    means = wmtui.fit(data, bias=True, by="cue")["parameters"].query("parameter == 'bias'")
    assert (means["mean"] % 360).tolist() == pytest.approx([179, 184] * 2, abs=2)
    assert (means["sd_across_subjects"] < 3).all()


def test_paired_biases_may_lie_anywhere_on_the_circle():
    data = biased({(s, cue): 45 * s - 2 + 5 * (cue == "b") for s in range(8) for cue in "ab"})
    results = wmtui.contrast(data, bias=True, parameter="bias", other_models=False)
    assert row(results, "bias")[["low", "high"]].tolist() == pytest.approx([5, 5], abs=2.5)


def test_simulated_biases_near_the_seam_are_recovered():
    table = wmtui.recover(model="mixture", bias=True, range="bias=178,182", repetitions=10)
    assert table["recovery"].set_index("parameter").loc["bias", "rmse"] < 4
    stated = {"parameter": "bias=178", "spread": "bias=1", "effect": "bias=5", "bias": True}
    planned = wmtui.power(**stated, subjects=10, trials=100, repetitions=10).value
    assert planned.measured()["measured_effect"].item() == pytest.approx(5, abs=1)


def test_pairs_that_were_not_tested_are_not_counted():
    cells = [{"subject": s, "cue": cue} for s in range(5) for cue in "abcd"]
    frame = experiment(cells)
    frame = frame[frame["cue"].isin(["a", "b"]) | (frame.index % 30 == 0)]
    report = contrast(frame, parameter="sd").report
    assert "0 of 1 pair differ; 5 more could not be tested" in report.sections[0].summary[1]
    assert "Of 6 pairs of levels, 5 could not be tested" in report.methods


def test_a_numeric_level_is_chosen_by_its_value():
    frame = two_conditions().replace({"neutral": "-20.0", "valid": "0.5"})
    assert row(contrast(frame, level=["0.50", "-20"]), "sd")["difference"] > 0


@pytest.mark.parametrize(
    ("column", "levels"), [("group", ["a", "b"]), ("sample", ["older", "younger"])]
)
def test_groups_that_were_both_numbered_from_one_are_not_paired_unasked(column, levels):
    frame = experiment([{"subject": s, column: level} for s in range(6) for level in levels])
    with pytest.raises(InputError, match="--pairing independent if each group"):
        contrast(frame)
    assert row(contrast(frame, pairing="independent"), "sd")["n"] == 12


@pytest.mark.parametrize("pairing", ["paired", "independent"])
@pytest.mark.parametrize("model", ["mixture", "sdm"])
def test_power_does_not_depend_on_the_size_of_chunks(monkeypatch, model, pairing):
    data, found = loaded(two_conditions()), []
    monkeypatch.setattr(noise, "_NOISE_SUBJECTS", 60)
    for seconds in (0.002, 0.05):
        for module in (noise, power):
            monkeypatch.setattr(module, "CHUNK_SECONDS", seconds)
        design = {"subjects": 6, "trials": 50, "repetitions": 12, "pairing": pairing}
        found.append(wmtui.power(data, model=model, **design).tables)
    for name, table in found[0].items():
        pd.testing.assert_frame_equal(table, found[1][name], check_exact=True)
