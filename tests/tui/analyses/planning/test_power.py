import numpy as np
import pytest
from scipy import stats

import wmtui
from tests.analytic import BINOMIAL, attenuated, correlation_power, interaction_power
from tests.driving import explorer, screen_text, settled
from tests.effects import experiment, two_conditions
from wmtui.tui.analyses.power.analysis import PowerSettings

pytestmark = pytest.mark.filterwarnings("error")
QUICK = {"subjects": 10, "trials": 50, "repetitions": 20}


def loaded(frame):
    return wmtui.load(frame, unit="degrees", period=360)


@pytest.mark.parametrize("pairing", ["paired", "independent"])
def test_power_agrees_with_the_noncentral_t(pairing):
    """With a narrow peak, P(target) is in effect a binomial proportion."""
    n, trials, paired = 12, 50, pairing == "paired"
    results = wmtui.power(
        parameter=["p_target=0.55", "sd=1"],
        spread="p_target=0.06",
        effect="p_target=-0.08",
        effect_spread=0.04 if paired else None,
        pairing=pairing,
        subjects=n,
        trials=trials,
        repetitions=1000,
    )
    noise = (0.55 * 0.45 + 0.47 * 0.53 - 2 * 0.06**2) / trials
    variance = noise + (0.04**2 if paired else 2 * 0.06**2)
    df = (n - 1) * (1 if paired else 2)
    expected = stats.nct.sf(stats.t.ppf(0.975, df), df, 0.08 / np.sqrt(variance / n))
    assert results["power"]["power"].item() == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("pairing", ["paired", "mixed", "independent"])
def test_an_interaction_agrees_with_the_noncentral_t(pairing):
    stated = {
        "effect": "p_target=-0.1",
        "effect_spread": None if pairing == "independent" else 0.04,
    }
    design = {"pairing": pairing, "subjects": 12, "trials": 40, "repetitions": 500}
    results = wmtui.power(interaction=True, **BINOMIAL, **stated, **design)
    expected = interaction_power(pairing, -0.1, 0.04, 12, 40)
    assert results["power"]["power"].item() == pytest.approx(expected, abs=0.06)
    assert results["sample_sizes"]["measured_effect"].item() == pytest.approx(-0.1, abs=0.01)


def test_a_correlation_is_attenuated_by_both_noises():
    design = {"effect": "p_target", "subjects": 30, "trials": 50, "repetitions": 500}
    results = wmtui.power(correlation=0.7, outside_reliability=0.8, **BINOMIAL, **design)
    r = attenuated(0.7, 0.8, 50)
    assert results["sample_sizes"]["measured_effect"].item() == pytest.approx(r, abs=0.025)
    assert results["power"]["power"].item() == pytest.approx(correlation_power(r, 30), abs=0.06)


def test_a_measure_can_be_correlated_in_people_like_a_pilots():
    design = QUICK | {"trials": [20, 400], "repetitions": 100}
    results = wmtui.power("demo-ageing", correlation=0.8, effect="mean_abs_error", **design)
    few, many = results["sample_sizes"]["measured_effect"]
    assert few < 0.6 < 0.72 < many < 0.83
    assert "scored without a model" in results.report.methods


def test_a_pilot_gives_its_interaction_and_its_design():
    planned = wmtui.power("demo-ageing", interaction=True, effect="p_target", **QUICK)
    tested = wmtui.contrast("demo-ageing", across=["group", "cue"], other_models=False)["omnibus"]
    found = planned["power"][["effect", "within", "between"]].iloc[0].tolist()
    assert found == pytest.approx([tested["estimate"][2], 1, 1])


def test_no_effect_gives_the_nominal_rate_even_at_a_ceiling():
    stated = {"parameter": "p_target=0.97", "effect": "p_target=0", "effect_spread": 0.2}
    results = wmtui.power(**stated, subjects=12, trials=30, repetitions=1500, alpha=0.1)
    assert results["power"]["power"].item() == pytest.approx(0.1, abs=0.025)
    assert "false positives" in results.report.results


def test_the_sample_size_is_where_the_curve_stays_at_the_goal():
    results = wmtui.power(effect="sd=4", subjects=[10, 25], trials=[30, 100], repetitions=100)
    needed = results["sample_sizes"].set_index("trials")["subjects"]
    assert needed[100] < needed[30]
    for trials, rows in results["curve"].groupby("trials"):
        assert rows.loc[rows["power"] < 0.8, "subjects"].max() == needed[trials] - 1


def test_a_pilot_gives_its_effect_and_its_true_variation_without_the_noise():
    rng = np.random.default_rng(0)
    sds, effects = (stats.zscore(rng.normal(size=300)) for _ in range(2))
    cells = [
        {"subject": s, "cue": cue, "sd": 16 + 2 * sds[s] + (3 + 2 * effects[s]) * (cue == "b")}
        for s in range(300)
        for cue in "ab"
    ]
    results = wmtui.power(loaded(experiment(cells, trials=120)), **QUICK)
    change, measured = results.value.change, results.value.pilot.effects["sd"]
    assert (change.name, change.mean_source) == ("sd", "pilot")
    assert change.mean == pytest.approx(3, abs=0.5)
    assert measured.pairs[0].test.spread > 2.9
    assert change.spread == pytest.approx(2, abs=0.45)
    true_values = results.value.population.quantity(results.value.population.values, "sd")
    assert measured.levels[0].sd > 2.35
    assert true_values.std() == pytest.approx(2, abs=0.25)


def test_a_stated_effect_replaces_the_pilots_and_groups_stay_groups():
    frame = two_conditions()
    data = loaded(frame.assign(subject=frame["subject"] + frame["cue"]))
    results = wmtui.power(data, effect="sd=1.5", **QUICK)
    assert (results["power"]["effect"].item(), results["power"]["paired"].item()) == (1.5, False)
    assert "Welch" in results.report.methods


def test_a_model_that_spans_set_sizes_plans_from_a_pilot():
    frame = experiment(
        {"subject": s, "cue": cue, "set_size": n, "p_target": (2.6 + s / 10) / n}
        for s in range(10)
        for cue in ("neutral", "valid")
        for n in (2, 4, 6)
    )
    results = wmtui.power(loaded(frame), model="slots", effect="capacity=-0.5", **QUICK)
    assert results["sample_sizes"]["measured_effect"].item() == pytest.approx(-0.5, abs=0.1)
    assert "10 pilot subjects in neutral" in results.report.methods


def test_an_effect_on_a_product_of_parameters_can_be_planned_for():
    results = wmtui.power(model="sampling", effect="gamma_omega=8", set_sizes=[1, 4], **QUICK)
    assert results.value.realised == pytest.approx(8, rel=0.01)
    assert results["sample_sizes"]["measured_effect"].item() == pytest.approx(8, abs=1.5)


def test_the_source_of_a_pilots_effect_and_what_is_pooled_are_named():
    frame = two_conditions()
    frame["delay"] = np.resize(["short", "medium", "long"], len(frame))
    notes = " ".join(wmtui.power(loaded(frame), **QUICK).report.notes)
    assert "the pilot's, valid − neutral" in notes
    assert "pooled over delay" in notes


def test_an_assumed_effect_is_called_an_example():
    results = wmtui.power("demo-slots", exclude=range(2, 13), **QUICK)
    assert any("The effect is an example" in note for note in results.report.notes)


def test_an_effect_cut_short_by_a_limit_is_reported():
    results = wmtui.power(
        parameter="p_target=0.95",
        spread="p_target=0",
        effect="p_target=0.2",
        effect_spread=0,
        **QUICK,
    )
    assert any("+0.050, not +0.200" in note for note in results.report.notes)


def test_swaps_are_averaged_over_the_set_sizes_that_have_them():
    results = wmtui.power(
        model="swap", set_sizes=[1, 3], effect="p_swap=0.2", pairing="independent", **QUICK
    )
    assert results["sample_sizes"]["measured_effect"].item() == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effect": "capacity=1"}, "no parameter"),
        ({"effect": "sd=1,p_target=0.1"}, "one parameter"),
        ({"across": "cue"}, "needs a pilot"),
        ({"pairing": "mixed"}, "needs two factors"),
        ({"effect": "mean_abs_error=2"}, "follows from all the parameters"),
        ({"correlation": 0.3, "effect": "sd=2"}, "a name alone"),
        ({"correlation": 0.3, "interaction": True}, "no part in a correlation"),
        ({"correlation": 0.3, "spread": "sd=0"}, "do not differ in sd"),
        ({"pairing": "independent", "effect_spread": 1}, "paired designs"),
        ({"model": "swap", "set_sizes": 1, "effect": "p_swap=0.1"}, "cannot measure"),
        ({"data": "demo-slots", "set_sizes": 77}, "no set size 77"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(wmtui.InputError, match=message):
        wmtui.power(**options, **QUICK)


async def test_the_explorer_shows_the_curves():
    settings = PowerSettings(repetitions=10)
    async with explorer("demo-slots", view="Plan: Power", settings=[settings]) as pilot:
        await settled(pilot)
        assert "(an example)" in screen_text(pilot)
        assert "200 trials" in screen_text(pilot)


def test_the_capacity_test_has_its_level_under_slots_and_power_against_two_capacities():
    planned = {"test": "capacity", "subjects": [4], "trials": [100], "repetitions": 100}
    null = wmtui.power(**planned, model="one-capacity")["power"]["power"].item()
    apart = {"model": "two-capacities", "parameter": ["k_guess=2", "k_plateau=6"]}
    result = wmtui.power(**planned, **apart)
    assert null < 0.08 and result["power"]["power"].item() > 0.6
    assert "capacity K_plateau 6.00" in result.report.methods
    for options, message in [
        ({"model": "mixture"}, "how errors grow"),
        ({"set_sizes": [2, 4]}, "needs 3 set sizes"),
        ({"effect": "sd=2"}, "has no part"),
    ]:
        with pytest.raises(wmtui.InputError, match=message):
            wmtui.power(**planned, **options)
