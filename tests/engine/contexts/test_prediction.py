from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.engine.contexts import oracles
from wmtui.engine.contexts import state
from wmtui.engine.contexts.filter import Filter, Observer
from wmtui.engine.contexts.future import draw_points, mixture_density
from wmtui.engine.contexts.model import MovePrior, fixed_moves, published_prior
from wmtui.engine.contexts.prediction import by_horizon, single_trial_correlation
from wmtui.engine.numerics.random import new_state

POINTS = np.array([[0.5, 0.1], [0.6, 0.25], [0.45, 0.0], [-0.5, -0.4]])
BLOCKS = (0, 0, 0, 1)
ALPHAS = np.array([0.2, 4.0])


def future(moves, horizon, draws=40_000, points=POINTS):
    observer = Observer(moves, published_prior())
    done = Filter(observer, points, 0, known=np.array(BLOCKS[: len(points)])).finish()
    return done.future_clusters(horizon, draws, new_state(1))


@pytest.mark.parametrize("horizon", [1, 3])
@pytest.mark.parametrize(
    ("moves", "log_prior", "alpha", "rho"),
    [
        (fixed_moves(1.5, 0.4), oracles.log_sticky_prior, 1.5, 0.4),
        (fixed_moves(1.5, 0.3, "slides"), oracles.log_printed_prior, 1.5, 0.3),
        (MovePrior(ALPHAS, 0.5, True, False), oracles.log_sticky_prior, ALPHAS, None),
    ],
)
def test_future_clusters_follow_the_enumerated_prior(moves, log_prior, alpha, rho, horizon):
    chances = Counter()
    for clusters, stuck in oracles.paths(4 + horizon):
        if clusters[:4] == BLOCKS and not any(stuck[:4]):
            chances[min(clusters[-1], 2)] += np.exp(log_prior(clusters, stuck, alpha, rho))
    # A cluster is known by its degrees of freedom, which count its points.
    sizes = np.rint(future(moves, horizon)[state.DF] + 1 - oracles.NU0)
    for cluster, size in enumerate([3, 1, 0]):
        assert (sizes == size).mean() == pytest.approx(chances[cluster] / chances.total(), abs=0.01)


def test_draws_and_density_are_the_clusters_student_t():
    table = future(fixed_moves(1e-9, 0.9), 1, points=POINTS[:3])
    centre, scale, df = oracles.predictive(POINTS[:3])
    offsets = draw_points(table, np.random.default_rng(1)) - centre
    forms = (offsets @ np.linalg.inv(scale) * offsets).sum(axis=1)
    assert stats.kstest(forms / 2, stats.f(2, df).cdf).pvalue > 0.01
    expected = stats.multivariate_t(centre, scale, df).pdf(
        [[[-0.5, 0.5], [0.5, 0.5]], [[-0.5, -0.5], [0.5, -0.5]]]
    )
    assert mixture_density(table, 1.0, 2) == pytest.approx(expected)


def test_the_correlation_ignores_differences_between_horizons():
    probes = pd.DataFrame(
        {
            "horizon": [1, 1, 1, 5, 5, 5, 5],
            "observed": [1, 2, 3, 11, 12, 13, np.nan],
            "predicted": [3, 2, 1, 13, 12, 11, 99],
        }
    )
    assert single_trial_correlation(probes).iloc[0].tolist() == pytest.approx([-1, 6])
    assert by_horizon(probes).to_numpy().tolist() == [[1, 2, 2, 3], [5, 12, 12, 3]]
    assert np.isnan(single_trial_correlation(probes.iloc[[0, 1, 3]])["r"][0])
