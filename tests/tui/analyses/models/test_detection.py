"""Change detection in the analyses of models."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wmtui
from tests.changes import detection
from tests.driving import explorer, go_to, screen_text, settled
from wmtui.engine.errors import InputError
from wmtui.engine.models.detection import Task
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.simulation.subjects import stated_design

DEMO = "demo-change-detection"
LAB_FILE = {"subject": "1", "set_size": "2", "change": "3", "correct": "4", "display": "single"}


@pytest.mark.parametrize(
    ("name", "display", "values"),
    [
        ("slots-attention", "single", [3.2, 0.9, 0.3, 0.8]),
        ("slots-attention", "whole", [3.2, 0.9, 0.3, 0.8]),
        ("signal-detection", "single", [2.5, 1.1, 0.4, -0.6]),
    ],
)
def test_the_likelihood_and_the_simulator_follow_the_formulas(name, display, values):
    model, rng = (
        ModelChoice(name, task=Task(display, (2, 6), (30, 70))).model,
        np.random.default_rng(0),
    )
    design = stated_design((2, 6), 20_000).with_random_items(rng, model.needs)
    change, is_high = design.covariates["change"], design.covariates["base_rate"] == 70
    assert (change[is_high].mean(), change[~is_high].mean()) == pytest.approx((0.7, 0.3))
    bias = np.where(is_high, values[3], values[2])
    if name == "slots-attention":
        m = values[1] * np.minimum(1, values[0] / design.set_sizes)
        p = np.where(change, m + (1 - m) * bias, bias if display == "whole" else (1 - m) * bias)
    else:
        d = np.where(design.set_sizes == 2, *values[:2])
        p = stats.norm.cdf((change - 0.5) * d - bias / d)
    answers = model.simulate(np.array(values), design, rng)
    assert model.density(np.array(values), design, answers) == pytest.approx(
        np.where(answers, p, 1 - p)
    )
    cells = pd.DataFrame({"answer": answers, "p": p}).groupby(design.strata).mean()
    assert cells["answer"].to_numpy() == pytest.approx(cells["p"], abs=0.03)


def test_the_published_values(shared, rouder2008):
    cells = wmtui.check(rouder2008)["cells"].groupby("set_size")
    assert cells["k"].mean().tolist() == pytest.approx([1.7813, 3.1437, 3.3351], abs=1e-4)
    path = shared / "data/published/rouder2008/lk2clean.csv"
    named = {"change": "ischange", "answer": "resp", "base_rate": "prch", "trial": "trl"}
    whole = wmtui.check(path, display="whole", **named)["cells"].groupby("set_size")["k"].mean()
    assert whole.tolist() == pytest.approx([1.9050, 4.1121, 5.1679], abs=1e-4)
    expected = pd.read_csv(shared / "reference/detection_fits.csv")
    for model, column in {"slots-attention": "slots", "signal-detection": "sdt"}.items():
        fits = wmtui.fit(rouder2008, model=model)["fits"]
        assert fits["log_likelihood"].to_numpy() == pytest.approx(
            expected[f"log_likelihood_{column}"], abs=0.01
        )
    assert fits["d8"].to_numpy() == pytest.approx(expected["d8"], abs=0.01)
    apart = wmtui.fit(rouder2008, by="prch", share=["capacity", "attention"])["fits"]
    assert apart["log_likelihood"].sum() == pytest.approx(-4771.39, abs=0.05)
    assert apart["guess"][:3].tolist() == pytest.approx(
        expected.loc[0, "g30":"g70"].tolist(), abs=0.002
    )


def test_the_lab_file(shared):
    data = wmtui.load(shared / "data/lab-files/change-detection.dat", **LAB_FILE)
    means = wmtui.check(data)["cells"].groupby("set_size")["k"].mean()
    assert means.tolist() == pytest.approx([1.8333, 2.4325, 2.7067, 2.5417, 2.6200], abs=1e-4)
    turn = data.trials.frame.groupby(["subject", "set_size", "change"]).cumcount().to_numpy()
    frame = data.trials.frame[["subject", "set_size", "change", "answer"]]

    def halves(turn):
        rates = (
            frame.groupby([turn % 2, "subject", "set_size", "change"])["answer"].mean().unstack()
        )
        k = (rates[1] - rates[0]) * rates.index.get_level_values("set_size")
        return np.corrcoef(k.groupby(level=[0, 1]).mean().unstack())[0, 1]

    assert halves(turn) == pytest.approx(0.693, abs=1e-3)
    shuffled = (frame.sample(frac=1, random_state=seed) for seed in range(40))
    turns = (
        own.groupby(["subject", "set_size", "change"]).cumcount().sort_index() for own in shuffled
    )
    r = np.mean([halves(each.to_numpy()) for each in turns])
    found = wmtui.reliability(data, parameter="k")["reliability"]["reliability"][0]
    assert found == pytest.approx(2 * r / (1 + r), abs=0.02)


def test_base_rates_inflate_the_pooled_k_but_not_the_defaults():
    frame = detection(20, (8,), 300, (0.25, 0.75), capacity=2.0, attention=1.0)
    data = wmtui.load(frame, display="single", base_rate="odds")
    cells = wmtui.check(data)["cells"]
    assert cells["k"].mean() > 3 and cells["k_unpooled"].mean() == pytest.approx(2, abs=0.2)
    assert wmtui.fit(data, fix="attention=1")["fits"]["capacity"].mean() == pytest.approx(
        2, abs=0.2
    )
    assert wmtui.fit(data)["fits"]["capacity"].isna().all()  # one set size cannot tell them apart


def test_a_set_size_that_a_subject_lacks_costs_no_parameter_and_no_flag():
    frame = detection(2, n=400).query("subject == 1 or set_size < 8")
    fits = wmtui.fit(frame, display="single", model="signal-detection")["fits"]
    assert fits["n_parameters"].tolist() == [4, 3] and np.isnan(fits["d8"][1])
    assert "d8" not in fits["flags"][1]


def test_the_demos_effect_is_found_by_a_model_a_measure_and_the_multilevel_fit():
    found = wmtui.contrast(DEMO, parameter=["capacity", "k_unpooled"])["contrasts"]
    assert (found["high"] < 0).all() and found["low"][0] < -1 < found["high"][0]
    across = wmtui.contrast(detection(), display="whole")["contrasts"]
    assert set(across["parameter"]) == {"k"}
    few = wmtui.load(DEMO, exclude=[str(each) for each in range(7, 17)])
    result = wmtui.multilevel(few, by="load", ess=400, max_draws=200)
    means = result["means"].query("parameter == 'capacity'").set_index("load")["median"]
    assert means["none"] - means["verbal"] == pytest.approx(1, abs=0.6)
    assert (result["predictions"]["z"].abs() < 3).all() and len(result["predictions"]) == 12


def test_simulated_trials_are_read_back_recovered_and_planned_for():
    stated = {"model": "slots-attention", "stimulus_display": "whole", "set_sizes": [2, 4, 8]}
    trials = wmtui.simulate(**stated, parameter="capacity=3.5", trials=600)["trials"]
    fits = wmtui.fit(trials, display="whole")["fits"]
    assert fits["capacity"].mean() == pytest.approx(3.5, abs=0.15)
    assert wmtui.compare(trials, display="whole")["comparison"]["model"][0] == "slots-attention"
    twin = wmtui.simulate(DEMO)["trials"]
    assert wmtui.load(twin, display="single").trials.base_rates == (30, 70)
    recovered = wmtui.recover(DEMO, repetitions=16)["recovery"]
    assert recovered.query("parameter == 'capacity'")["r"].item() > 0.6
    planned = {"subjects": [12], "trials": [100], "repetitions": 20}
    assert wmtui.power(**stated, **planned, effect="capacity=2")["power"]["power"].item() > 0.8


@pytest.mark.parametrize(
    ("name", "data", "options", "message"),
    [
        ("fit", DEMO, {"model": "mixture"}, "needs errors on a circle"),
        ("fit", "demo-slots", {"model": "signal-detection"}, "needs answers in change detection"),
        ("fit", DEMO, {"bias": True}, "for errors on a circle"),
        ("capacity", DEMO, {}, "holds answers in change detection"),
        ("contrast", DEMO, {"parameter": "mean_abs_error"}, "measures are k, "),
        ("recover", DEMO, {"model": ["slots", "slots-attention"], "set_sizes": [2]}, "kinds"),
    ],
)
def test_the_wrong_kind_is_refused(name, data, options, message):
    with pytest.raises(InputError, match=message):
        getattr(wmtui, name)(data, **options)


async def test_the_explorer_opens_on_a_subjects_rates_and_roc():
    async with explorer(DEMO, size=(140, 40)) as pilot:
        await settled(pilot)
        first = screen_text(pilot)
        assert all(text in first for text in ("slots-attention", "ROC", "hits", "guess_30"))
        await pilot.press("]")
        await settled(pilot)
        assert "subject 2" in screen_text(pilot) and screen_text(pilot) != first
        for view, text in {
            "Models: Curves": "rival",
            "People: Split-half": "K within base rates",
            "Plan: Simulate": "false alarms",
            "Data: Subject": "unpooled K",
        }.items():
            await go_to(pilot, view)
            await settled(pilot)
            assert text in screen_text(pilot)
