import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.engine.fitting.experiments import simulated_trials
from tests.engine.fitting.single import (
    fit_model,
)
from tests.engine.models import plain
from wmtui.engine.errors import InputError
from wmtui.engine.fitting.probabilities import trial_probabilities
from wmtui.engine.fitting.summary import means_over_subjects
from wmtui.engine.fitting.table import fit_trials
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.trials import as_labels
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Runner, finish

pytestmark = pytest.mark.filterwarnings("error")
CUES = {"invalid": {"sd": 25, "p_swap": 0.25}, "valid": {"sd": 12, "p_swap": 0.05}}


@pytest.fixture(scope="module")
def trials():
    return simulated_trials("swap", CUES, subjects=6)


def fits_of(trials, name, *by, **options):
    return finish(fit_trials(trials, ModelChoice(name), by, **options))


@pytest.mark.parametrize("name", ["mixture", "swap", "slots"])
def test_each_row_is_the_fit_to_its_own_trials(trials, name):
    hands = as_labels(np.where(np.arange(len(trials)) % 2, "left", "right"))
    trials = replace(trials, frame=trials.frame.assign(hand=hands))
    fits = fits_of(trials, name, "hand", "cue", "hand", "subject")
    assert len(fits.frame) == 6 * 4 * (3 if not fits.model.spans_set_sizes else 1)
    for row in (0, 7, len(fits.frame) - 1):
        key = fits.keys.iloc[row]
        own = trials.select((trials.frame[key.index] == key).all(axis=1).to_numpy())
        fit = fit_model(fits.model, own.error, Design.of(own, fits.model.needs))
        aic, bic = (k * fit.n_parameters - 2 * fit.log_likelihood for k in (2, np.log(len(own))))
        expected = {"n": len(own), "aic": aic, "bic": bic, **fit.estimates()}
        assert fits.frame.iloc[row][list(expected)].to_dict() == pytest.approx(
            expected, nan_ok=True
        )


def test_sd_and_its_interval_are_halved_for_orientations_and_kappa_is_not(trials):
    colours = fits_of(trials, "slots", intervals=True).frame
    orientations = fits_of(replace(trials, periods={"lab": 180}), "slots", intervals=True).frame
    for name, ratio in {"sd": 2, "sd_low": 2, "sd_high": 2, "kappa": 1, "kappa_low": 1}.items():
        assert (colours[name] / orientations[name]).to_numpy() == pytest.approx(ratio)


def test_partial_results_grow_and_threads_change_nothing(trials):
    steps = fit_trials(trials, ModelChoice("swap"))
    frames = [step.result().frame for step in steps if step.result]
    assert 0 < len(frames[0]) < len(frames[-1]) == 18
    with ThreadPoolExecutor(3) as executor:
        threaded = fits_of(trials, "swap", runner=Runner(executor, 3))
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(threaded)).frame, frames[-1])


def test_unusable_conditions_are_refused(trials):
    with pytest.raises(InputError, match=r"no condition 'delay'.*Conditions: cue"):
        fits_of(trials, "mixture", "delay")
    clashing = replace(trials, frame=trials.frame.rename(columns={"cue": "sd"}))
    with pytest.raises(InputError, match="Rename"):
        fits_of(clashing, "mixture", "sd")


def test_means_have_t_intervals_and_skip_the_sd_of_guesses(trials):
    guesser = (trials.frame["subject"] == "2").to_numpy()
    spread = np.where(guesser, np.arange(len(trials)) * 2.4 % (2 * np.pi) - np.pi, trials.error)
    fits = fits_of(replace(trials, frame=trials.frame.assign(error=spread)), "mixture", "cue")
    where = "set_size == 4 and cue == 'valid'"
    means = means_over_subjects(fits).query(where).set_index("parameter")
    sds = fits.frame.query(f"{where} and subject != '2'")["sd"]
    assert means["n_subjects"][["sd", "p_target"]].tolist() == [5, 6]
    expected = stats.ttest_1samp(sds, 0).confidence_interval()
    assert means.loc["sd", ["mean_low", "mean_high"]].tolist() == pytest.approx(expected)
    assert means.loc["p_target", "mean_high"] <= 1
    assert means.loc["p_guess", "mean_low"] >= 0


def test_trial_probabilities_follow_bayes_rule_in_the_order_of_the_data(trials):
    fits = fits_of(trials, "swap", "cue")
    frame = finish(trial_probabilities(trials, fits))
    assert frame["error"].to_numpy() == pytest.approx(np.degrees(trials.error))
    where = "subject == '3' and set_size == 4 and cue == 'invalid'"
    fit, own = fits.frame.query(where).iloc[0], frame.query(where)
    parts = np.array(
        [
            fit.p_target * plain.von_mises(trials.error[own.index], fit.kappa),
            fit.p_swap * plain.von_mises(trials.non_target_errors[own.index], fit.kappa).mean(1),
            np.full(len(own), fit.p_guess * plain.UNIFORM),
        ]
    )
    columns = ["p_target", "p_swap", "p_guess"]
    assert pytest.approx(parts / parts.sum(axis=0), abs=1e-9) == own[columns].to_numpy().T
    # At a maximum, the mean posterior equals the prior.
    assert own[columns].mean().tolist() == pytest.approx(fit[columns].tolist(), abs=1e-3)
    assert (frame.query("set_size == 1")["p_swap"] == 0).all()


@pytest.mark.parametrize("name", ["slots", "slots-averaging", "variable-precision", "sampling"])
def test_published_fits_reach_the_reference(bays2018, shared, name):
    reference = pd.read_csv(shared / "reference" / "model_fits.csv", dtype={"subject": str})
    trials = bays2018.circular
    trials = trials.select(trials.frame["study"].isin(reference["study"]).to_numpy())
    both = fits_of(trials, name).frame.merge(reference, on=["study", "subject", "model"])
    assert len(both) == 20
    assert (both["log_likelihood_x"] > both["log_likelihood_y"] - 0.05).all()
    # Where ours is furthest ahead, the plain density confirms it.
    best = both.loc[(both["log_likelihood_x"] - both["log_likelihood_y"]).idxmax()]
    cells = trials.frame.query("study == @best.study and subject == @best.subject")
    values = best[list(ModelChoice(name).model.names)].to_numpy(float)
    confirmed = sum(
        np.log(
            getattr(plain, name.replace("-", "_"))(cell["error"].to_numpy(), size, *values)
        ).sum()
        for size, cell in cells.groupby("set_size")
    )
    assert confirmed == pytest.approx(best["log_likelihood_x"], abs=1e-3)
    if name == "slots-averaging":
        third = both.query("study == 'bays2009' and subject == '3'")
        assert third["capacity"].item() == pytest.approx(5.1, abs=0.1)


def test_published_swap_fits_reach_mixturs(bays2018, shared):
    reference = pd.read_csv(shared / "reference" / "swap_fits.csv", dtype={"subject": str})
    frame = fits_of(bays2018.circular, "swap").frame.query("study == 'bays2009'")
    both = frame.merge(reference, on=["subject", "set_size"])
    assert len(both) == 48
    assert (both["log_likelihood_x"] - both["log_likelihood_y"]).abs().max() < 0.1


def test_interference_reaches_the_reference(oberauer2017, shared):
    oberauer = oberauer2017.circular
    reference = pd.read_csv(shared / "reference" / "interference_fits.csv", dtype={"subject": str})
    both = fits_of(oberauer, "interference").frame.merge(reference, on="subject")
    assert len(both) == 19
    assert (both["log_likelihood_x"] - both["log_likelihood_y"]).abs().max() < 0.05
    model = ModelChoice("interference").model
    authors = {"b": 0.15, "a": 0.21, "s": 7.7, "kappa": 7.19, "kappa_focus": 40.14, "r": 0.12}
    each = model.log_likelihoods(
        model.values_of(authors), Design.of(oberauer, model.needs), oberauer.error
    )
    assert each.sum() == pytest.approx(-17269.427, abs=0.001)


@pytest.mark.parametrize(
    ("version", "fixed"), [("full", {}), ("bsc", {"a": 0}), ("abc", {"s": 1000})]
)
def test_imm_reaches_the_pooled_reference(oberauer2017, shared, version, fixed):
    reference = pd.read_csv(shared / "reference" / "imm_pooled_fits.csv").query(
        "version == @version"
    )
    oberauer = oberauer2017.circular
    pooled = replace(
        oberauer, frame=oberauer.frame.assign(subject=as_labels(["all"] * len(oberauer)))
    )
    choice = ModelChoice("imm").with_constraints(fixed, (), 360)
    both = finish(fit_trials(pooled, choice)).frame.merge(reference, on="set_size")
    assert len(both) == 7
    assert (both["log_likelihood_x"] - both["log_likelihood_y"]).abs().max() < 0.05
    assert both["c_x"].tolist() == pytest.approx(both["c_y"].tolist(), rel=0.02)
