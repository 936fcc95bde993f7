from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.engine.contexts.oracles import sticky_stream
from wmtui.engine.contexts import runs
from wmtui.engine.contexts.analysis import analyse
from wmtui.engine.contexts.filter import Filter
from wmtui.engine.contexts.learning import learn, learner_for
from wmtui.engine.contexts.model import cluster_prior
from wmtui.engine.contexts.recall import scores
from wmtui.engine.contexts.settings import (
    BudgetSettings,
    ContextSettings,
    LearningSettings,
    SweepSettings,
)
from wmtui.engine.contexts.simulate import simulate_locations
from wmtui.engine.contexts.sweep import sweep
from wmtui.engine.errors import InputError
from wmtui.engine.work import Runner, finish

pytestmark = pytest.mark.filterwarnings("error")

SMALL = simulate_locations("overlapping", "small", subjects=3, trials=40)
GRID = SweepSettings(alpha=(0.01, 1), rho=(0.9,), runs=3)


def contexts(trials, **settings):
    return finish(analyse(trials, ContextSettings(**{"runs": 2, **settings}), Runner()))


def test_the_reference_values_of_robbins2014(robbins2014):
    result = contexts(robbins2014.locations, runs=20)
    recall = result.recall.set_index("model")
    assert recall["cosine"][1:].tolist() == pytest.approx([0.09339, 0.06496, 0.06137], abs=1e-5)
    assert recall["left_out"].tolist() == [0, 0, 1, 1]
    assert recall["cosine"]["particles"] == pytest.approx(0.109, abs=0.005)
    limits = recall.loc["particles", ["subjects_low", "subjects_high"]].tolist()
    assert limits == pytest.approx([0.05, 0.17], abs=0.01)
    prediction = result.prediction
    assert prediction["observed"].tolist() == pytest.approx([0.2766, 0.3847, 0.5210], abs=1e-4)
    assert prediction["predicted"].tolist() == pytest.approx([0.262, 0.402, 0.486], abs=0.01)
    assert result.correlation["r"][0] == pytest.approx(0.30, abs=0.03)


def test_the_reference_sweep(robbins2014, shared):
    reference = pd.read_csv(shared / "reference" / "context_sweep.csv")
    cells = finish(sweep(robbins2014.locations, SweepSettings(runs=20), Runner())).cells
    both = reference.merge(cells, on=["alpha", "rho", "sigma"], suffixes=("", "_ours"))
    error = np.hypot(both["sd_between_runs"], both["sd_between_runs_ours"]) / np.sqrt(20)
    assert len(both) == 12
    assert (abs(both["cosine"] - both["cosine_ours"]) < 3.5 * error).all()


def test_clear_clusters_are_found_and_none_are_invented():
    clear = contexts(simulate_locations("clear", "s", 3))
    assert clear.subjects["n_clusters"].tolist() == pytest.approx([5] * 3, abs=0.1)
    assert (clear.subjects["ari"] > 0.98).all()
    assert clear.subjects["spread"].tolist() == pytest.approx([0.07] * 3, rel=0.15)
    assert clear.differences.set_index("baseline")["low"]["center"] > 0.2
    assert clear.prediction["predicted"].is_monotonic_increasing
    assert (contexts(simulate_locations("none", "s", 3)).subjects["n_clusters"] < 1.2).all()


def test_shuffling_takes_away_the_history():
    trials = simulate_locations("overlapping", "s", 3)
    shown, shuffled = (contexts(trials, alpha=1, shuffle=each) for each in (False, True))
    assert (shuffled.subjects["log_evidence"] < shown.subjects["log_evidence"] - 30).all()
    assert (shuffled.subjects["ari"] < shown.subjects["ari"] - 0.2).all()
    for table, column in (("prediction", "observed"), ("subjects", "cosine_center")):
        before, after = (getattr(each, table)[column].tolist() for each in (shown, shuffled))
        assert after == pytest.approx(before)


def test_the_simple_baselines_by_hand():
    frame = SMALL.frame.iloc[:4].assign(
        x=[0.2, 0.0, 0.0, 0.6],
        y=[0.0, 0.8, 0.0, 0.0],
        x_response=[0.1, 0.0, 0.1, np.nan],
        y_response=[0.0, 0.7, 0.1, np.nan],
    )
    recall = contexts(replace(SMALL, frame=frame, probes=None)).recall.set_index("model")
    assert recall.loc["center", ["cosine", "n", "left_out"]].tolist() == [1, 2, 1]
    assert recall.loc["mean-radius", ["cosine", "n", "left_out"]].tolist() == [0, 2, 1]


def test_the_published_prior_is_the_default_for_robbins2014_alone():
    assert cluster_prior(ContextSettings(), "robbins2014").lambda0.tolist() == [0.00523967]
    assert cluster_prior(ContextSettings(), "mine").learns_scale
    assert not cluster_prior(ContextSettings(cluster_prior="published"), "mine").learns_scale
    assert learner_for(LearningSettings(), "robbins2014").clusters.learns_scale
    for study in ("mine", "robbins2014"):
        given = cluster_prior(ContextSettings(mu0=(1, 2), kappa0=3, nu0=4, lambda0=5), study)
        assert np.hstack(given).tolist() == [1, 2, 4, 3, 5]


def test_a_subject_depends_on_no_other_nor_on_probes_nor_on_the_study_name():
    alone = SMALL.select(SMALL.subject_rows[SMALL.subjects[1]])
    study = alone.frame["study"].cat.rename_categories(["renamed"])
    alone = replace(alone, frame=alone.frame.assign(study=study), probes=None)
    columns = ["cosine", "log_evidence", "ari"]
    assert (
        contexts(alone).subjects[columns].iloc[0].equals(contexts(SMALL).subjects[columns].iloc[1])
    )


def test_a_cell_of_the_sweep_is_the_single_analysis():
    cells = finish(sweep(SMALL, GRID, Runner())).cells.set_index(["alpha", "sigma"])
    single = contexts(SMALL, alpha=1, sigma=1, runs=3)
    assert cells["cosine"][1, 1] == pytest.approx(single.recall["cosine"][0], abs=1e-12)
    assert cells["log_evidence"][1, 1] == pytest.approx(single.subjects["log_evidence"].mean())
    assert cells["gain"][1, 1] == pytest.approx(single.accounts.tests["gain"][0])


class Store:
    def __init__(self):
        self.chunks = {}
        self.get, self.put = self.chunks.get, self.chunks.__setitem__


@pytest.mark.parametrize("long_cost", [0, np.inf])
def test_threads_chunks_and_resuming_change_nothing(monkeypatch, long_cost):
    expected = finish(sweep(SMALL, GRID, Runner())).cells
    monkeypatch.setattr(runs, "_LONG_COST", long_cost)
    monkeypatch.setattr(runs, "_CHUNK_COST", 1)
    store = Store()
    with ThreadPoolExecutor(2) as executor:
        runner = Runner(executor, 2, store)
        next(step for step in sweep(SMALL, GRID, runner) if step.fraction > 0.5)
        assert 3 < len(store.chunks) < 6
        assert finish(sweep(SMALL, GRID, runner)).cells.equals(expected)
    monkeypatch.setattr(runs.Run, "start", None)
    assert finish(sweep(SMALL, GRID, Runner(store=store))).cells.equals(expected)


def test_a_long_run_yields_as_it_goes():
    trials = simulate_locations("clear", "s", 1, 3_000)
    steps = list(sweep(trials, BudgetSettings(particles=(300,), runs=1), Runner()))
    assert len(steps) > 20
    assert steps[-1].result().cells["n_clusters"][0] == pytest.approx(5, abs=0.5)


def test_more_particles_explain_the_dots_better():
    trials = simulate_locations("overlapping", "s", 2)
    result = finish(
        sweep(trials, BudgetSettings(particles=(300, 1, 20), alpha=1, runs=4), Runner())
    )
    assert result.cells["particles"].tolist() == [1, 20, 300]
    assert result.cells["log_evidence"].is_monotonic_increasing


@pytest.mark.parametrize("rho", [0.3, 0.9])
def test_the_learning_filter_recovers_stickiness_and_scale(rho):
    learner, finals = learner_for(LearningSettings(), "any"), []
    for seed in range(6):
        points, _ = sticky_stream(1_000, 3.0, rho, 0.05, np.random.default_rng(seed))
        finals.append(Filter(learner, points, seed).finish().trace.steps[-1])
    finals = np.array(finals)
    assert finals["rho"] == pytest.approx(rho, abs=0.1)
    assert np.exp(finals["log_spread"].mean()) == pytest.approx(0.05, rel=0.2)
    assert 1.5 < np.exp(finals["log_alpha"].mean()) < 6


def test_learning_takes_streams_of_unequal_length():
    trials = replace(SMALL.select(np.arange(50)), probes=None)
    result = finish(learn(trials, LearningSettings(runs=2), Runner()))
    first, second = result.estimates.values()
    assert result.average[0, :10] == pytest.approx((first[0, :10] + second[0]) / 2)
    assert result.average[:, 10:] == pytest.approx(first[:, 10:])
    assert result.final[0] == pytest.approx(result.subjects["rho"].mean())
    assert result.by_trial().groupby("subject")["step"].max().tolist() == [40, 10]


@pytest.mark.parametrize(
    ("trials", "message"),
    [
        (replace(SMALL, scale_problem="Give --radius."), "Give --radius"),
        (replace(SMALL, frame=SMALL.frame.assign(x=1e300)), "name it with `missing`"),
        (replace(SMALL, frame=SMALL.frame.assign(y_response=1e300)), "name it with `missing`"),
        (replace(SMALL, probes=SMALL.probes.assign(trial=0)), "probe after trial 0"),
        (replace(SMALL, probes=SMALL.probes.assign(horizon=10**9)), "horizon"),
    ],
)
@pytest.mark.parametrize(
    ("analysis", "settings"),
    [(analyse, ContextSettings), (sweep, SweepSettings), (learn, LearningSettings)],
)
def test_unusable_trials_are_refused(analysis, settings, trials, message):
    with pytest.raises(InputError, match=message):
        next(analysis(trials, settings(), Runner()))


@pytest.mark.parametrize("wrong", [{"alpha": ()}, {"rho": (0.5, 0.5)}, {"rho": 1}, {"mu0": (1,)}])
def test_unusable_settings_are_refused(wrong):
    with pytest.raises(InputError, match=f"--{next(iter(wrong))}"):
        SweepSettings(**wrong)


def test_the_t_interval_covers_the_mean_of_a_few_subjects():
    rng, covered = np.random.default_rng(0), []
    for _ in range(2):
        counts = rng.integers(100, 200, (500, 1, 5))
        table = scores(np.stack([rng.normal(0.1, 0.08, counts.shape) * counts, counts], -1), 1)
        covered += table.eval("t_low < 0.1 < t_high").tolist()
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)
