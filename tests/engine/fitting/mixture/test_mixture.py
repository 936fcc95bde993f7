from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io, stats

from tests.engine.fitting.mixture.dense_search import dense_fit, differences, engine_fit
from tests.engine.models import plain
from wmtui.engine.errors import InputError
from wmtui.engine.fitting.mixture.fit import fit_cells
from wmtui.engine.numerics.circular import kappa_to_sd
from wmtui.engine.trials import CELL


def fit(*parts):
    log_likelihood, kappa, p_target, flags = engine_fit(np.concatenate(parts))
    sd = kappa_to_sd(kappa)
    return SimpleNamespace(
        log_likelihood=log_likelihood, kappa=kappa, p_target=p_target, flags=flags, sd=sd
    )


def mixture_density(errors, p_target, kappa):
    return plain.mixture(errors, 1, kappa, p_target)


def quantiles(kappa, n):
    """A sample with no noise in it. κ = 0 is guessing."""
    shares = (np.arange(n) + 0.5) / n
    return stats.vonmises(kappa).ppf(shares) if kappa else np.pi * (2 * shares - 1)


def test_agrees_with_a_dense_search():
    gaps, same_flags = np.transpose([differences(seed, 400) for seed in range(120)])
    assert np.abs(gaps).max() < 1e-6
    assert same_flags.all()


def test_matches_the_reference_fits(bays2018, shared):
    cells = bays2018.circular.groups(CELL)
    fits = fit_cells(bays2018.circular.error[cells.order], cells.offsets)
    reference = pd.read_csv(shared / "reference" / "mixture_fits.csv", dtype={"subject": str})
    both = cells.keys.assign(
        **fits._asdict(), log_likelihood=fits.gain - cells.sizes * np.log(2 * np.pi)
    ).merge(reference, on=list(CELL))
    assert len(both) == 324
    np.testing.assert_allclose(both["log_likelihood_x"], both["log_likelihood_y"], atol=2e-5)
    np.testing.assert_allclose(both["kappa_x"], both["kappa_y"], rtol=1e-3)
    np.testing.assert_allclose(both["p_target_x"], both["p_target_y"], atol=1e-4)


def test_a_real_cell_with_three_maxima(shared):
    path = shared / "data" / "published" / "ma-lab" / "E8_subject_5.mat"
    data = io.loadmat(path, simplify_cells=True)["data"]
    fits = fit(data["error_vec"][data["N"] == 7])
    assert (round(fits.kappa, 2), fits.flags) == (4.71, ["rival-maximum"])


def test_without_guesses_it_is_the_von_mises_fit():
    errors = quantiles(9.0, 50) * np.linspace(1, 0.8, 50)
    fits = fit(errors)
    assert (fits.p_target, fits.flags) == (1, [])
    assert fits.sd == pytest.approx(np.sqrt(-2 * np.log(np.cos(errors).mean())), rel=1e-9)


def test_a_spike_of_exact_zeros_loses_to_any_other_maximum():
    assert fit(quantiles(4.0, 100), np.zeros(40)).kappa < 100
    alone = fit(np.zeros(40))
    assert (alone.kappa, alone.p_target, alone.flags) == (1e4, 1, ["kappa-at-bound"])


def test_a_narrow_maximum_must_win_by_two_units():
    broad = [quantiles(3.0, 40), quantiles(0, 60)]
    fits = [fit(*broad, quantiles(1500.0, n)) for n in range(1, 20)]
    first = next(index for index, each in enumerate(fits) if np.degrees(each.sd) < 5)
    assert fits[first - 1].flags == ["rival-maximum"]
    assert fits[first].flags == []
    # The last broad fit is reported although a narrow one is more likely.
    errors = np.concatenate([*broad, quantiles(1500.0, first)])
    narrow = np.log(mixture_density(errors, fits[first].p_target, fits[first].kappa)).sum()
    assert 0 < narrow - fits[first - 1].log_likelihood < 2


@pytest.mark.parametrize("errors", [np.full(40, np.pi), np.array([3.0])])
def test_pure_guessing(errors):
    fits = fit(errors)
    assert fits.p_target == 0
    assert fits.log_likelihood == pytest.approx(-len(errors) * np.log(2 * np.pi))
    assert "guessing" in fits.flags
    assert ("few-trials" in fits.flags) == (len(errors) < 30)


@given(st.lists(st.floats(-np.pi, np.pi), min_size=1, max_size=80).map(np.array))
def test_the_likelihood_is_that_of_the_parameters_whatever_the_order_and_sign(errors):
    fits = fit(errors)
    assert 0 <= fits.p_target <= 1
    assert 0.01 <= fits.kappa <= 1e4
    exact = np.log(mixture_density(errors, fits.p_target, fits.kappa)).sum()
    assert fits.log_likelihood == pytest.approx(exact, abs=1e-6)
    assert fit(-errors[::-1]).log_likelihood == pytest.approx(exact, abs=1e-6)


def test_one_outlier_among_many_precise_trials():
    errors = np.append(np.random.default_rng(0).vonmises(0, 900, 3000), 3.0)
    log_likelihood, kappa, p_target, _ = dense_fit(errors)
    fits = fit(errors)
    assert (fits.kappa, fits.p_target) == pytest.approx((kappa, p_target), rel=1e-5)
    assert fits.log_likelihood == pytest.approx(log_likelihood, abs=1e-6)


@pytest.mark.parametrize("stray", [np.nan, np.inf, 45.0])
def test_what_is_not_an_error_is_refused(stray):
    with pytest.raises(InputError, match="radians"):
        fit([0.1, stray])
