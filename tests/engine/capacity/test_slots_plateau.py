import numpy as np
import pytest
from scipy import optimize, special

from tests.engine.capacity.studies import guesses, slots_cells, slots_trials, trials_of
from wmtui.engine.capacity.cells import Sample
from wmtui.engine.capacity.slots_plateau import fit_slots_plateau

KAPPAS = np.geomspace(1e4, 1e-3, 20_000)
LOG_SDS = 0.5 * np.log(-2 * np.log(special.i1e(KAPPAS) / special.i0e(KAPPAS)))


def log_likelihood(cells, k, sd1):
    """`sd1` is in degrees, and may be an array."""
    total = 0
    for size, errors in cells.items():
        sd = np.radians(np.asarray(sd1)[..., None]) * np.sqrt(min(size, k))
        kappa, p = np.interp(np.log(sd), LOG_SDS, KAPPAS), min(1, k / size)
        density = p * np.exp(kappa * (np.cos(errors) - 1)) / special.i0e(kappa) + (1 - p)
        total = total + np.log(np.maximum(density, 1e-300) / (2 * np.pi)).sum(axis=-1)
    return total


def dense_search(cells):
    sds, largest = np.geomspace(2, 120, 60), max(cells)
    ks = np.arange(1, 10 * largest + 1) / 10
    grid = np.array([log_likelihood(cells, k, sds) for k in ks])
    row, column = np.unravel_index(grid.argmax(), grid.shape)
    return -optimize.minimize(
        lambda x: -log_likelihood(cells, *x),
        [ks[row], sds[column]],
        method="Nelder-Mead",
        bounds=[(0.01, largest), (1, 180)],
    ).fun


def check_against_dense_search(trials):
    fits = fit_slots_plateau(Sample.of(trials))
    for key, k, sd1, found in zip(trials.subjects, *fits, strict=True):
        own = trials.frame.iloc[trials.subject_rows[key]]
        cells = {size: cell["error"].to_numpy() for size, cell in own.groupby("set_size")}
        assert found == pytest.approx(log_likelihood(cells, k, sd1), abs=0.001)
        assert found >= dense_search(cells) - 0.01, key


@pytest.mark.parametrize("seed", range(12))
def test_no_dense_search_finds_a_higher_likelihood(seed):
    rng = np.random.default_rng(seed)
    sizes = sorted(rng.choice(np.arange(1, 9), rng.integers(3, 6), replace=False))
    cells = slots_cells([rng.uniform(0.5, 9)], sizes, rng.choice([15, 100]), rng.uniform(4, 35))
    # Real subjects lapse, and are more precise on some trials: both make rival maxima.
    for errors in cells.values():
        errors[: seed % 3] = rng.uniform(-3, 3, seed % 3)
        errors[len(errors) // 2 :] *= 0.3 if seed % 2 else 1
    check_against_dense_search(trials_of(cells))


def test_parameters_are_recovered():
    fits = fit_slots_plateau(Sample.of(slots_trials([0.7, 2, 3.3, 5.5, 9], n=5000)))
    np.testing.assert_allclose(fits.k, [0.7, 2, 3.3, 5.5, 6], rtol=0.04)
    np.testing.assert_allclose(fits.sd1, 14, rtol=0.04)


@pytest.mark.parametrize("errors", [np.zeros(30), guesses(), np.array([3.0])])
def test_degenerate_trials_give_finite_fits(errors):
    trials = trials_of({("a", 1, size): errors for size in (1, 2, 4)})
    assert np.isfinite(fit_slots_plateau(Sample.of(trials))).all()


def test_published_subjects_reach_the_dense_maximum(bays2018):
    trials = bays2018.circular
    check_against_dense_search(trials.select((trials.frame["study"] == "bays2009").to_numpy()))
