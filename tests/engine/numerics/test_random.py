import numpy as np
import pytest
from scipy import stats

from wmtui.engine.numerics import random


def sample(draw, *arguments, size=20_000):
    state = random.new_state(7)
    return np.array([draw(state, *arguments) for _ in range(size)])


@pytest.mark.parametrize(
    ("draw", "arguments", "exact"),
    [
        (random.uniform, (), stats.uniform()),
        (random.normal, (), stats.norm()),
        (random.gamma, (0.2,), stats.gamma(0.2)),
        (random.gamma, (1.0,), stats.gamma(1.0)),
        (random.gamma, (4.4,), stats.gamma(4.4)),
    ],
)
def test_draws_follow_their_distribution(draw, arguments, exact):
    assert stats.kstest(sample(draw, *arguments), exact.cdf).pvalue > 0.001


def test_integers_are_even():
    counts = np.bincount(sample(random.integer, 7))
    assert len(counts) == 7
    assert stats.chisquare(counts).pvalue > 0.001


def test_a_batch_gives_each_place_its_own_kappa():
    kappas = [0.0, 1e-9, 0.3, 0.8, 2.0, 12.0, 5000.0]
    values = np.tile(kappas, 100_000)
    random.fill_von_mises(random.new_state(1), values)
    for kappa, errors in zip(kappas, values.reshape(-1, len(kappas)).T, strict=True):
        exact = stats.vonmises(kappa) if kappa else stats.uniform(-np.pi, 2 * np.pi)
        assert stats.kstest(errors, exact.cdf).pvalue > 0.001
    assert abs(np.corrcoef(values[3::7], values[4::7])[0, 1]) < 0.01


def test_the_von_mises_envelope_covers_the_density():
    errors = np.geomspace(1e-5, np.pi, 5000)
    for kappa in np.geomspace(1e-3, 1e8, 600):
        assert random._ratio_bound(kappa) >= max(errors * np.exp(-kappa * np.sin(errors / 2) ** 2))


@pytest.mark.parametrize("kappa", [np.inf, np.nan, -1.0])
def test_no_kappa_is_rejected_for_ever(kappa):
    values = np.full(20, kappa)
    random.fill_von_mises(random.new_state(1), values)
    assert (np.abs(values) < np.pi).all()


def test_a_seed_fixes_its_stream_and_neighbouring_seeds_are_unrelated():
    np.testing.assert_array_equal(sample(random.normal, size=9), sample(random.normal, size=9))
    firsts = np.array([random.uniform(random.new_state(seed)) for seed in range(10_000)])
    assert stats.kstest(firsts, "uniform").pvalue > 0.001
    assert abs(np.corrcoef(firsts[1:], firsts[:-1])[0, 1]) < 0.03
