"""A slow, plain fit under the same rule, which uses none of the engine, and cells to compare on."""

import math

import numba
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import i0e, i1e

from wmtui.engine.capacity.cells import CellCounts, Sample
from wmtui.engine.capacity.estimates import Caution, MixtureFits, caution_words

GRID = np.linspace(math.log(0.01), math.log(1e4), 1400)


@numba.njit(fastmath=True, error_model="numpy")
def best_weight(ratios):
    """Pm by bisection of the likelihood's slope, and its gain over pure guessing."""
    low, high = 0.0, 1.0
    for _ in range(36):
        middle = (low + high) / 2
        slope = 0.0
        for i in range(len(ratios)):
            slope += (ratios[i] - 1) / (1 - middle + middle * ratios[i])
        low, high = (middle, high) if slope > 0 else (low, middle)
    p = 1.0 if high == 1 else low
    gain = 0.0
    for ratio in ratios:
        gain += math.log(1 - p + p * ratio)
    return gain, p


def dense_fit(errors):
    """Log-likelihood, κ, Pm and the names of the flags."""
    drop = -2 * np.sin(errors / 2) ** 2

    def profile(log_kappa):
        kappa = math.exp(log_kappa)
        return best_weight(np.exp(np.maximum(kappa * drop, -500)) / i0e(kappa))

    gains = np.array([-np.inf, *(profile(t)[0] for t in GRID), -np.inf])
    maxima = [(0.0, 0.0, GRID[0])] if (gains == 0).any() else []
    for j in np.flatnonzero((gains[1:-1] > gains[:-2]) & (gains[1:-1] > gains[2:])):
        bounds = GRID[max(j - 1, 0)], GRID[min(j + 1, len(GRID) - 1)]
        found = minimize_scalar(lambda t: -profile(t)[0], bounds=bounds, options={"xatol": 1e-9})
        maxima.append(max((*profile(t), t) for t in (found.x, GRID[j])))

    def is_broad(maximum):
        kappa = math.exp(maximum[2])
        return math.degrees(math.sqrt(-2 * math.log(i1e(kappa) / i0e(kappa)))) >= 5

    candidates = [m for m in maxima if m[2] < GRID[-1]] or maxima
    chosen = max(candidates)
    broad = max(filter(is_broad, candidates), default=None)
    if broad and chosen[0] <= broad[0] + 2:
        chosen = broad
    gain, p, t = chosen
    rivals = [m for m in maxima if m is not chosen and GRID[0] < m[2] < GRID[-1]]
    flags = {
        "rival-maximum": any(abs(m[0] - gain) <= 2 for m in rivals),
        "kappa-at-bound": t in (GRID[0], GRID[-1]),
        "few-trials": len(errors) < 30,
        "guessing": gain <= 3,
    }
    names = [name for name, raised in flags.items() if raised]
    return gain - len(errors) * math.log(2 * math.pi), math.exp(t), p, names


def random_cell(seed, most_trials=5000):
    """Pm from 0 to 1 and κ from 0.5 to 5,000. Half are gridded, and some have two precisions."""
    rng = np.random.default_rng(seed)
    n = round(math.exp(rng.uniform(math.log(10), math.log(most_trials))))
    p_target = np.clip(rng.uniform(-0.1, 1.1), 0, 1)
    kappa = math.exp(rng.uniform(math.log(0.5), math.log(5000)))
    if rng.random() < 0.25:
        kappa = kappa * rng.choice([1, rng.uniform(0.02, 0.3)], n)
    recalled = rng.random(n) < p_target
    errors = np.where(recalled, rng.vonmises(0, kappa, n), rng.uniform(-np.pi, np.pi, n))
    if rng.random() < 0.5:
        step = 2 * np.pi / rng.choice([36, 90, 180, 360, 720])
        errors = np.round(errors / step) * step
    return errors


def engine_fit(errors):
    """As `dense_fit` gives it."""
    counts = CellCounts((("a", "1"),), np.ones((1, 1), int), np.array([[len(errors)]]))
    kappa, p_target, log_likelihood, cautions = MixtureFits.of(Sample(counts, errors))
    (words,) = caution_words(cautions & ~(Caution.FLAT_PEAK | Caution.IMPRECISE))
    return log_likelihood[0], kappa[0], p_target[0], words.split()


def differences(seed, most_trials=5000):
    """The engine's log-likelihood less the dense search's, and whether their flags are the same."""
    errors = random_cell(seed, most_trials)
    *found, words = engine_fit(errors)
    assert np.isfinite(found).all()
    log_likelihood, _, _, flags = dense_fit(errors)
    return found[0] - log_likelihood, words == flags
