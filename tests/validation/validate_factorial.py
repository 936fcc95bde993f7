"""False positives of factorial contrasts. Run with `pytest -s`; it takes a quarter of an hour."""

import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.effects import experiment
from tests.engine.inference.designs import anova

# The groups' sizes and SDs, the SDs of the conditions, and whether scores are skewed.
DESIGNS = {
    "alike": ((20, 20), (1, 1), (1, 1), False),
    "small group varies more": ((10, 30), (2, 1), (1, 1), False),
    "large group varies more": ((10, 30), (1, 2), (1, 1), False),
    "no sphericity": ((15, 15, 15), (1, 1, 1), (1, 1, 1, 4), False),
    "both": ((8, 16, 24), (2, 1.5, 1), (1, 1, 1, 4), False),
    "both, and skewed": ((8, 16, 24), (2, 1.5, 1), (1, 1, 1, 4), True),
}


def span(rates):
    return f"{rates.min():.1%} to {rates.max():.1%}"


@pytest.mark.parametrize("adjusted", [False, True], ids=["anova", "ancova"])
@pytest.mark.parametrize("name", DESIGNS)
def test_scores_that_break_assumptions(name, adjusted):
    """No term is real. The covariate differs between the groups by half its SD."""
    counts, spreads, conditions, skewed = DESIGNS[name]
    rng, groups, rows = np.random.default_rng(0), np.repeat(range(len(counts)), counts), []
    for _ in range(4_000):
        shape = (len(groups), 1 + len(conditions))
        noise = rng.gamma(4, 0.5, shape) - 2 if skewed else rng.normal(size=shape)
        scores = (noise[:, :1] + noise[:, 1:] * conditions) * np.array(spreads)[groups, None]
        covariates = {"span": rng.normal(groups / 2, 1)} if adjusted else None
        terms = anova(
            scores, groups, {"a": len(counts)}, {"u": len(conditions)}, covariates
        ).terms()
        rows.append([(t.test.p < 0.05, t.welch.p < 0.05, t.direction != 0) for t in terms])
    usual, welch, both = np.mean(rows, axis=0).T
    print(f"\n{name}: usual F {span(usual)}, Welch {span(welch)}, both {span(both)}")
    assert both.max() < (0.08 if skewed else 0.065)


def mixed(rng, p_target):
    """Groups of 20 whose people differ, with the same SD and effect in every cell."""
    return [
        {"subject": s, "group": "ab"[s % 2], "cue": cue, "sd": sd, "p_target": p.clip(0.02, 0.98)}
        for s, sd in enumerate(rng.normal(18, 3, 40).clip(5))
        for p in [rng.normal(p_target[s % 2], 0.12, 1)[0]]
        for cue in ("invalid", "valid")
    ]


def rates(draw, runs=1_000):
    rows, kept = [], []
    for seed in range(runs):
        data = wmtui.load(draw(seed), unit="degrees", period=360)
        names = ["p_target", "sd", "mean_abs_error", "circular_sd", "kurtosis"]
        found = wmtui.contrast(data, across=["group", "cue"], parameter=names, other_models=False)
        rows.append([[t.direction != 0 for t in effect.terms] for effect in found.value.effects])
        kept.append(found.value.effects[1].terms[0].test.n)
    table = pd.DataFrame(np.mean(rows, axis=0), names, ["group", "cue", "group:cue"])
    print(f"\n{table}\nSubjects with an SD: {np.mean(kept):.1f} of 40")
    return table


def test_trials_with_no_effect():
    table = rates(lambda seed: experiment(mixed(np.random.default_rng(seed), (0.7, 0.7)), 60, seed))
    assert table.max(axis=None) < 0.07


def test_a_group_that_often_has_no_estimate():
    """Only P(target) differs between the groups, so only that main effect is real."""
    table = rates(lambda seed: experiment(mixed(np.random.default_rng(seed), (0.3, 0.8)), 60, seed))
    assert table[["cue", "group:cue"]].max(axis=None) < 0.07


def test_conditions_with_unequal_trials():
    def draw(seed):
        frame = experiment(mixed(np.random.default_rng(seed), (0.7, 0.7)), 120, seed)
        return frame[(frame["cue"] == "valid") | (frame.index % 120 < 30)]

    assert rates(draw, 400).loc["mean_abs_error"].max() < 0.07
