"""The shape of tcc, which all the fits of one subject share."""

import numpy as np
import pytest

from tests.engine.fitting.experiments import simulated_trials
from tests.engine.fitting.single import (
    solve_together,
)
from tests.engine.fitting.together import joint_maximum, subject_problems
from wmtui.engine.fitting.intervals import profile_intervals
from wmtui.engine.fitting.table import fit_trials
from wmtui.engine.inference.comparison import compare_models
from wmtui.engine.models.registry import ModelChoice, get_model
from wmtui.engine.work import finish

pytestmark = pytest.mark.filterwarnings("error")
TCC = get_model("tcc")
SHAPE = {"similarity_width": 35, "similarity_smoothing": 20}


def test_a_subject_has_one_shape_and_it_is_recovered():
    cues = {"a": {"d_prime": 3, **SHAPE}, "b": {"d_prime": 1.5, **SHAPE}}
    trials = simulated_trials("tcc", cues, subjects=2, per_cell=3000, set_sizes=(2, 4))
    fits = finish(fit_trials(trials, ModelChoice("tcc"), ["cue"])).frame
    assert fits.groupby("subject")[[*SHAPE]].nunique().to_numpy().tolist() == [[1, 1]] * 2
    assert fits["similarity_width"].nunique() == 2
    assert fits["d_prime"].tolist() == pytest.approx([3, 1.5] * 4, abs=0.15)
    assert fits[[*SHAPE]].mean().to_dict() == pytest.approx(SHAPE, rel=0.2)
    assert fits.groupby("subject")["n_parameters"].sum().tolist() == [6, 6]


@pytest.mark.parametrize("source", ["tcc", "slots"])
def test_a_slow_search_of_all_parameters_finds_nothing_higher(source):
    problems = subject_problems(TCC, get_model(source), np.random.default_rng(0))[0]
    fits = solve_together(problems)
    slow = joint_maximum(problems, np.array([[2.0, 30, 10]] * len(problems)))
    assert sum(fit.log_likelihood for fit in fits) > slow - 0.01


def test_an_interval_ends_where_the_joint_profile_has_fallen():
    problems = subject_problems(TCC, TCC, np.random.default_rng(1))[0]
    fits = solve_together(problems)
    values, best = np.array([fit.values for fit in fits]), sum(fit.log_likelihood for fit in fits)
    for end in profile_intervals(problems, values)[1, 0]:
        assert best - joint_maximum(problems, values, {1: end}) == pytest.approx(1.92, abs=0.05)


def test_the_reference_score_of_bays2009(bays2018):
    trials = bays2018.circular
    trials = trials.select((trials.frame["study"] == "bays2009").to_numpy())
    ranking = finish(compare_models(trials, [ModelChoice("tcc")])).ranking
    assert ranking["aic"].item() == pytest.approx(11_137, abs=0.6)
