from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from tests.engine.fitting.experiments import simulated_trials
from tests.engine.fitting.single import (
    fit_model,
)
from tests.engine.models import plain
from wmtui.engine.errors import InputError
from wmtui.engine.inference.comparison import compare_models
from wmtui.engine.inference.cross_validation import assign_folds
from wmtui.engine.models.registry import NAMES, ModelChoice, get_model
from wmtui.engine.trials.design import Design
from wmtui.engine.work import finish

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def trials():
    return simulated_trials("slots", {"a": {"capacity": 2.5}}, subjects=5)


def compared(trials, *names, **options):
    return finish(compare_models(trials, list(map(ModelChoice, names)), **options))


@pytest.mark.parametrize("name", NAMES)
def test_the_generating_model_wins(name):
    # One fitted shape of tcc mimics sdm at any one κ, so sdm's must vary.
    cues = {"a": {"kappa": 2}, "b": {"kappa": 8}} if name == "sdm" else {"a": {}}
    trials = simulated_trials(name, cues, subjects=2, per_cell=700, set_sizes=(1, 2, 4, 6))
    comparison = finish(compare_models(trials, list(map(ModelChoice, NAMES)), ["cue"]))
    assert comparison.ranking["model"][0] == name


def test_criteria_count_all_of_a_subjects_trials_and_parameters(trials):
    comparison = compared(trials, "mixture", "swap", "slots")
    scores = comparison.subjects.query("subject == '2'").set_index("model")
    assert scores["n"].tolist() == [240] * 3
    assert scores["n_parameters"].to_dict() == {"mixture": 6, "swap": 8, "slots": 2}
    deviance = -2 * scores["log_likelihood"]
    assert scores["aic"].tolist() == pytest.approx(deviance + 2 * scores["n_parameters"])
    assert scores["bic"].tolist() == pytest.approx(deviance + np.log(240) * scores["n_parameters"])
    totals = comparison.subjects.groupby("model")["bic"].sum()
    assert comparison.ranking.set_index("model")["bic"].to_dict() == pytest.approx(totals.to_dict())


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_wins_and_differences(trials, criterion):
    comparison = compared(trials, "mixture", "slots", "sampling", criterion=criterion)
    scores = comparison.subjects.pivot(index="subject", columns="model", values=criterion)
    ranking = comparison.ranking.set_index("model")
    assert ranking.index.tolist() == scores.sum().sort_values().index.tolist()
    assert ranking["wins"][lambda w: w > 0].to_dict() == dict(scores.idxmin(axis=1).value_counts())
    expected = stats.ttest_rel(scores["mixture"], scores["slots"]).confidence_interval()
    pair = comparison.differences.set_index(["criterion", "model", "against"])
    assert pair.loc[(criterion, "mixture", "slots")].tolist()[1:3] == pytest.approx(expected)
    ends = ranking.loc["mixture", ["difference_low", "difference_high"]]
    assert ends.tolist() == pytest.approx(expected)


def test_the_ranking_fills_in(trials):
    steps = list(compare_models(trials, [ModelChoice("tcc"), ModelChoice("slots")]))
    rankings = [step.result().ranking["model"].tolist() for step in steps if step.result]
    assert rankings == [["tcc"], *[["slots", "tcc"]] * 2]
    assert (np.diff([step.fraction for step in steps]) > -1e-9).all()


def test_folds_are_even_within_cells_and_a_subjects_own(trials):
    folds = assign_folds(trials, ["cue"], seed=1)
    assert set(trials.frame.assign(fold=folds).value_counts(["subject", "set_size", "fold"])) == {
        16
    }
    third = (trials.frame["subject"] == "3").to_numpy()
    assert (assign_folds(trials.select(third), ["cue"], seed=1) == folds[third]).all()
    assert (assign_folds(trials, ["cue"], seed=2) != folds).any()


def test_cross_validation_scores_each_trial_with_a_fit_to_the_other_folds(trials):
    comparison = compared(trials, "swap", "slots", criterion="cv_deviance", fold_seed=7)
    model, folds, expected = get_model("swap"), assign_folds(trials, [], seed=7), 0
    for (size, fold), _ in trials.frame.groupby(["set_size", folds]):
        cell = ((trials.frame["subject"] == "4") & (trials.frame["set_size"] == size)).to_numpy()
        seen, unseen = trials.select(cell & (folds != fold)), trials.select(cell & (folds == fold))
        values = fit_model(model, seen.error, Design.of(seen, model.needs)).values
        expected += np.log(plain.swap(unseen.error, Design.of(unseen, model.needs), *values)).sum()
    row = comparison.subjects.query("subject == '4' and model == 'swap'").iloc[0]
    assert row["cv_log_likelihood"] == pytest.approx(expected)
    assert row["cv_log_likelihood"] < row["log_likelihood"]
    assert comparison.ranking["model"][0] == "slots"


def test_swap_is_left_out_without_non_targets(trials):
    blind = replace(trials, non_target_errors=np.empty((len(trials), 0)))
    comparison = compared(blind, "swap", "slots")
    assert ([*comparison.left_out], [*comparison.ranking["model"]]) == (["swap"], ["slots"])
    with pytest.raises(InputError, match="needs the values of the non-targets"):
        compared(blind, "swap")


def test_a_tiny_cell_is_left_out_for_every_model(trials):
    cell = np.flatnonzero((trials.frame["subject"] == "1") & (trials.frame["set_size"] == 2))
    thinned = trials.select(np.delete(np.arange(len(trials)), cell[4:]))
    comparison = compared(thinned, "mixture", "slots", fold_seed=1)
    assert comparison.trials_left_out == 4
    assert comparison.subjects.query("subject == '1'")["n"].tolist() == [160, 160]
    assert compared(thinned, "slots", "sampling").trials_left_out == 0
    with pytest.raises(InputError, match="No cell has the 10 trials"):
        compared(trials.select(np.arange(20)), "mixture")
