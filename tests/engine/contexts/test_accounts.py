from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.engine.contexts import observers
from tests.engine.contexts.oracles import scipy_regression
from wmtui.engine.contexts.accounts import ACCOUNTS
from wmtui.engine.contexts.analysis import analyse
from wmtui.engine.contexts.regression import regress
from wmtui.engine.contexts.settings import ContextSettings, SweepSettings
from wmtui.engine.contexts.simulate import simulate_locations
from wmtui.engine.contexts.streams import streams_of
from wmtui.engine.contexts.sweep import sweep
from wmtui.engine.work import Runner, finish

pytestmark = pytest.mark.filterwarnings("error")

CLEAR = replace(simulate_locations("clear", "s"), probes=None)
SMALL = replace(simulate_locations("clear", "s", subjects=3, trials=40), probes=None)
WITHOUT_FILTER = [account for account in ACCOUNTS if "particles" not in account]


def scored(trials, **settings):
    settings = ContextSettings(**{"runs": 1, "particles": 10, **settings})
    return finish(analyse(trials, settings, Runner())).accounts


def changed(**columns):
    return replace(SMALL, frame=SMALL.frame.assign(**columns))


def test_the_reference_accounts(robbins2014, shared):
    reference = pd.read_csv(shared / "reference" / "context_accounts.csv")
    score = scored(replace(robbins2014.locations, probes=None), runs=100, particles=100)
    allowed = dict.fromkeys(["log_likelihood_none", *WITHOUT_FILTER], 0.001)
    allowed |= {"particles": 0.7, "radial+particles": 0.7, "weight_of_particles": 0.05}
    for name, error in allowed.items():
        assert score.subjects[name].tolist() == pytest.approx(reference[name].tolist(), abs=error)
    gains = score.accounts.set_index("account")["gain"].to_dict()
    assert gains == pytest.approx(reference.iloc[:, 2:-1].sum().to_dict(), abs=1)
    assert score.tests.loc[0, ["weight", "t"]].tolist() == pytest.approx([0.24, 3.2], rel=0.05)


@pytest.mark.parametrize("count", [0, 3])
def test_the_regression_finds_the_maximum_despite_a_wild_response(count):
    rng = np.random.default_rng(count)
    pulls = rng.normal(0, 0.3, (count, 60, 2))
    errors = 0.2 * pulls.sum(axis=0) + observers.noise(60, rng, heavy=True)
    errors[7] = 9999
    fit, (log_likelihood, weights) = regress(errors, pulls), scipy_regression(errors, pulls)
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=1e-4)
    assert fit.weights == pytest.approx(weights, abs=1e-3)


def test_a_pull_that_others_stand_in_for_gains_nothing_and_has_no_weight():
    first, second, errors = np.random.default_rng(0).normal(size=(3, 50, 2))
    plain = regress(errors, np.array([first, second]))
    fit = regress(errors, np.array([first, second, 3 * second, 0 * second]))
    assert fit.log_likelihood == pytest.approx(plain.log_likelihood)
    assert fit.weights == pytest.approx([plain.weights[0], *[np.nan] * 3], nan_ok=True)


def test_unanswered_dots_still_pull_and_one_at_the_origin_counts():
    frame = SMALL.frame.copy()
    frame.loc[5, ["x", "y"]] = 0.0
    frame.loc[[3, 9], ["x_response", "y_response"]] = np.nan
    trials = replace(SMALL, frame=frame)
    stream, row = streams_of(trials, ContextSettings())[0], scored(trials).subjects.iloc[0]
    points, answered = stream.points, ~np.isnan(stream.responses[:, 0])
    pulls = np.array([points, observers.ring(points), observers.recency(points, 0.7)])
    expected, _ = scipy_regression((stream.responses - points)[answered], pulls[:, answered])
    assert row["n"] == 38
    assert row["log_likelihood_none"] + row["radial+recency"] == pytest.approx(expected, abs=1e-4)


def test_shuffling_the_filter_leaves_the_rivals_the_order_that_was_shown():
    names = ["previous", "radial+recency", "flexible"]
    shown, shuffled = (scored(SMALL, shuffle=each).subjects[names] for each in (False, True))
    assert shuffled.to_numpy() == pytest.approx(shown.to_numpy())


def test_clusters_are_found_by_a_t_test_of_the_weights():
    score = scored(CLEAR)
    test, expected = score.tests.iloc[1], stats.ttest_1samp(score.subjects.iloc[:, -1], 0)
    assert (test["rival"], test["adds"]) == ("flexible", True)
    assert [test["t"], test["p"]] == pytest.approx(expected[:2])
    assert [test["low"], test["high"]] == pytest.approx(expected.confidence_interval())


def test_recency_passes_for_clusters_beside_a_radial_bias_but_not_beside_the_flexible_rival():
    rng = np.random.default_rng(0)
    streams = [
        observers.answering(stream, 0.2 * observers.recency(stream.points, 0.55), rng)
        for stream in streams_of(CLEAR, ContextSettings())
    ]
    assert scored(observers.with_responses(CLEAR, streams)).tests["adds"].tolist() == [True, False]


def test_without_true_blocks_there_is_no_known_account():
    accounts = scored(replace(SMALL, frame=SMALL.frame.drop(columns="block"))).accounts
    assert accounts["account"].tolist() == [name for name in ACCOUNTS if "known" not in name]


@pytest.mark.parametrize("exact", [28, 40])
def test_a_subject_whose_recall_is_mostly_exact_is_left_out(exact):
    frame, noisy = SMALL.frame, np.arange(120) >= exact
    responses = {
        f"{axis}_response": frame[f"{axis}_response"].where(noisy, frame[axis]) for axis in "xy"
    }
    assert scored(changed(**responses)).subjects["subject"].tolist() == ["2", "3"]


def test_too_few_responses_or_no_noise_give_no_likelihood():
    assert scored(SMALL.select(np.arange(19))) is None
    assert (
        scored(changed(x_response=0.9 * SMALL.frame["x"], y_response=0.9 * SMALL.frame["y"]))
        is None
    )


def test_one_subject_has_gains_and_no_verdict():
    tests = scored(SMALL.select(np.arange(40))).tests
    assert (tests["gain"] > 0).all()
    assert tests["p"].isna().all()
    assert not tests["adds"].any()


def test_a_held_out_subject_is_scored_at_the_best_setting_of_the_others():
    grid = SweepSettings(
        alpha=(0.01, 10), rho=(0.1, 0.9), sigma=(0.05, 0.2), particles=(1, 10), runs=1
    )
    names, owners = ["alpha", "rho", "sigma", "particles"], np.arange(120) // 40
    fit = finish(sweep(SMALL, grid, Runner())).fit
    assert len(fit.held_out.drop_duplicates(names)) > 1
    for index, row in fit.held_out.iterrows():
        others = finish(sweep(SMALL.select(owners != index), grid, Runner())).cells
        setting = others.loc[others["gain"].idxmax(), names].to_dict()
        assert row[names].to_dict() == setting
        setting["particles"] = int(setting["particles"])
        own = scored(SMALL.select(owners == index), **setting).subjects.iloc[0]
        assert row["added_to_radial"] == pytest.approx(own["radial+particles"] - own["radial"])
    pulls = fit.held_out["weight_beside_flexible"] * fit.held_out["pull_length"]
    assert fit.tests["p"][1] == pytest.approx(stats.ttest_1samp(pulls, 0).pvalue)
