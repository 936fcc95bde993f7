"""Power for interactions and correlations. Run with `pytest -s`; it takes a few minutes."""

import numpy as np
import pytest

import wmtui
from tests.analytic import BINOMIAL, attenuated, correlation_power, interaction_power
from tests.effects import people

DESIGNS = {"subjects": [10, 20, 40], "trials": [30, 100], "repetitions": 4_000, "jobs": 1}
PAIRINGS = ("paired", "mixed", "independent")


def report_null(name, table):
    print(f"\n{name}: false positives {table['power'].min():.1%} to {table['power'].max():.1%}")
    assert table["power"].between(0.03, 0.062).all()


def report_gap(name, table, exact):
    gap = abs(table["power"] - exact).max()
    print(f"\n{name}: power {exact.min():.0%} to {exact.max():.0%}, largest gap {gap:.1%}")
    assert gap < 0.03


@pytest.mark.parametrize("pairing", PAIRINGS)
def test_no_interaction(pairing):
    spread = None if pairing == "independent" else 2
    stated = {"effect": "sd=0", "effect_spread": spread, "pairing": pairing}
    report_null(pairing, wmtui.power(interaction=True, **stated, **DESIGNS)["power"])


@pytest.mark.parametrize("pairing", PAIRINGS)
def test_an_interaction_has_the_power_of_the_noncentral_t(pairing):
    spread = None if pairing == "independent" else 0.04
    stated = {"effect": "p_target=-0.07", "effect_spread": spread, "pairing": pairing}
    table = wmtui.power(interaction=True, **BINOMIAL, **stated, **DESIGNS)["power"]
    report_gap(
        pairing, table, interaction_power(pairing, -0.07, 0.04, table["subjects"], table["trials"])
    )


def test_no_correlation():
    report_null("sd", wmtui.power(correlation=0, effect="sd", **DESIGNS)["power"])


@pytest.mark.parametrize("name", ["p_target", "mean_abs_error"])
def test_a_correlation_has_the_power_of_its_attenuated_r(name):
    """Guesses miss by 90° ± 52°, which adds noise to mean absolute error."""
    stated = {**BINOMIAL, "spread": [BINOMIAL["spread"], "sd=0"], "effect": name}
    table = wmtui.power(correlation=0.6, outside_reliability=0.8, **stated, **DESIGNS)["power"]
    trials = table["trials"] / (1 if name == "p_target" else 1 + 0.45 / 3 / (0.55 * 0.45))
    report_gap(name, table, correlation_power(attenuated(0.6, 0.8, trials), table["subjects"]))


@pytest.mark.parametrize("name", ["p_target", "sd", "mean_abs_error"])
def test_a_pilot_gives_the_attenuation_of_its_population(name):
    design = {"correlation": 1, "effect": name, "trials": 50, "subjects": 100, "repetitions": 50}
    truth = {"parameter": ["sd=18", "p_target=0.7"], "spread": ["sd=3", "p_target=0.12"]}
    pilots = (wmtui.load(people(200, 100, seed=seed), period=360) for seed in range(6))
    true, *found = (
        each["sample_sizes"]["measured_effect"].item()
        for each in (wmtui.power(**truth, **design), *(wmtui.power(p, **design) for p in pilots))
    )
    print(f"\n{name}: a true r of 1 appears as {true:.2f}, and from pilots as {np.mean(found):.2f}")
    assert np.mean(found) == pytest.approx(true, abs=0.06)
