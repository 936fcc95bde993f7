import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from wmtui.engine.numerics import circular

KAPPAS = np.append(np.geomspace(1e-6, 1e7, 300), [19.999, 20.0])


@numba.njit
def in_a_kernel(kappa):
    i0, i1 = circular.scaled_bessels(kappa)
    return i0, i1, circular.sd_to_kappa(circular.kappa_to_sd(kappa))


def test_kernels_have_scipys_bessel_functions():
    i0, i1, back = np.transpose([in_a_kernel(kappa) for kappa in KAPPAS])
    np.testing.assert_allclose(i0, special.i0e(KAPPAS), rtol=1e-14)
    np.testing.assert_allclose(i1, special.i1e(KAPPAS), rtol=1e-14)
    np.testing.assert_allclose(back, KAPPAS, rtol=1e-7)


def test_conversions_invert():
    sds, precisions = circular.kappa_to_sd(KAPPAS), KAPPAS * circular.resultant_length(KAPPAS)
    np.testing.assert_allclose(circular.sd_to_kappa(sds), KAPPAS, rtol=1e-7)
    np.testing.assert_allclose(circular.precision_to_kappa(precisions), KAPPAS, rtol=1e-12)
    assert circular.precision_to_kappa(0.0) == pytest.approx(0)
    assert circular.sd_to_kappa(100.0) == pytest.approx(0)


@pytest.mark.parametrize("kappa", [0.1, 3.0, 200.0])
def test_density_sd_and_precision_follow_their_definitions(kappa):
    errors = np.linspace(-np.pi, np.pi, 2001)
    density = stats.vonmises(kappa).pdf(errors)
    np.testing.assert_allclose(circular.von_mises_density(errors, kappa), density, rtol=1e-10)
    length = integrate.trapezoid(np.cos(errors) * density, errors)
    information = integrate.trapezoid((kappa * np.sin(errors)) ** 2 * density, errors)
    assert circular.kappa_to_sd(kappa) == pytest.approx(np.sqrt(-2 * np.log(length)))
    assert circular.precision_to_kappa(information) == pytest.approx(kappa)


@given(st.floats(-1000, 1000))
def test_wrapping_keeps_the_direction(angle):
    wrapped = circular.wrap(angle)
    assert abs(wrapped) <= np.pi
    assert np.exp(1j * wrapped) == pytest.approx(np.exp(1j * angle), abs=1e-12)
    assert abs(angle) > np.pi or wrapped == angle
