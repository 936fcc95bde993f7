"""False positives and recovery of the bias tests. Run with `pytest -s`; it takes 9 minutes."""

import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.biased import experiment, loaded

HISTORY = ["previous", "previous-response"]
ALL = [*HISTORY, "non-target", "mask", "target"]
NULLS = {
    "cardinal bias": ({"cardinal": 8, "items": 2}, ALL),
    "cardinal bias, period 360": ({"cardinal": 8, "period": 360}, HISTORY),
    "swaps": ({"items": 3, "swaps": 0.2, "guesses": 0.1}, ALL),
    "swaps, items 15° apart": ({"items": 3, "swaps": 0.2, "separation": 15}, ["non-target"]),
    "swaps, variable precision": ({"items": 3, "swaps": 0.2, "variability": 0.5}, ["non-target"]),
    "missing trials": ({"missing": 0.2, "cardinal": 8}, HISTORY),
    "missing trials, period 360": ({"missing": 0.2, "period": 360, "sd": 16}, ["target"]),
    "eight fixed targets": ({"cardinal": 8, "targets": np.arange(8) * 22.5}, HISTORY),
}


def simulated(repetitions, design, **settings):
    parts = []
    for seed in range(repetitions):
        data = loaded(experiment(seed, **design), design.get("period", 180), accept="period")
        tables = wmtui.biases(data, permutations=199, seed=seed, jobs=1, **settings).tables
        parts.append(tables["biases"])
        if "precision" in tables:
            parts.append(tables["precision"].assign(against="precision"))
    return pd.concat(parts)


def rejections(found):
    return (found[["p", "folded_p"]] < 0.05).groupby(found["against"], sort=False).mean()


@pytest.mark.parametrize("name", NULLS)
def test_no_test_finds_a_bias_that_is_not_there(name):
    design, against = NULLS[name]
    rates = rejections(simulated(500, design, against=against))
    print(f"\n{name}\n{rates}")
    is_true = (rates.index == "target") & ("cardinal" in design)
    assert rates[~is_true].max(axis=None) <= 0.07


@pytest.mark.parametrize(("period", "harmonics"), [(180, 0), (360, 3)])
def test_too_few_harmonics_fake_history(period, harmonics):
    design = {"cardinal": 8, "period": period}
    found = simulated(50, design, against="previous-response", harmonics=harmonics)
    print(f"\n{period}°: amplitude {found['amplitude'].mean():.2f}\n{rejections(found)}")
    assert rejections(found)["p"].item() > 0.2


@pytest.mark.parametrize(
    ("against", "design"),
    [
        ("previous", {"previous": 2}),
        ("previous", {"previous": 2, "cardinal": 8, "missing": 0.2, "guesses": 0.1}),
        ("previous", {"previous": 2, "period": 360, "sd": 16}),
        ("target", {"cardinal": 2}),
        ("non-target", {"non_target": 2, "items": 3}),
        ("non-target", {"non_target": 2, "items": 3, "swaps": 0.1, "guesses": 0.1}),
    ],
)
def test_an_amplitude_of_two_degrees_comes_back(against, design):
    found = simulated(100, design, against=against).query("against == @against")
    amplitude, power = found["amplitude"], rejections(found).to_numpy()[0]
    print(f"\n{design}: {amplitude.mean():.2f} (SD {amplitude.std():.2f}), power {power}")
    assert amplitude.mean() == pytest.approx(2, abs=0.3)


def test_a_contrast_of_amplitudes_is_not_fooled_by_a_cardinal_bias_in_one_condition():
    differences = []
    for seed in range(300):
        parts = [
            experiment([seed, cardinal], trials=150, cardinal=cardinal).assign(cue=cue)
            for cue, cardinal in (("a", 0), ("b", 8))
        ]
        settings = {"against": "previous-response", "parameter": "amplitude", "across": "cue"}
        found = wmtui.contrast(loaded(pd.concat(parts)), other_models=False, jobs=1, **settings)
        differences.append(found["contrasts"].iloc[0])
    mean, p = (np.array([each[name] for each in differences]) for name in ("difference", "p"))
    print(f"\nmean difference {mean.mean():.2f}, rejected in {(p < 0.05).mean():.1%}")
    assert (p < 0.05).mean() <= 0.07
