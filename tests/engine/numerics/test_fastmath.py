import numpy as np
import pytest

from wmtui.engine.numerics import fastmath

ANGLES = np.linspace(-7, 7, 2001)
POSITIVE = np.append(np.geomspace(1e-300, 1e300, 2001), np.linspace(0.5, 2, 2001))


@pytest.mark.parametrize(
    ("ours", "exact", "values", "rtol", "atol"),
    [
        (fastmath.exp, np.exp, np.linspace(-700, 700, 4001), 1e-15, 0),
        (fastmath.log, np.log, POSITIVE, 1e-15, 0),
        (fastmath.versine, lambda x: 1 - np.cos(x), ANGLES, 0, 3e-15),
        (fastmath.versine, lambda x: 2 * np.sin(x / 2) ** 2, np.geomspace(1e-12, 3), 2e-15, 0),
        (fastmath.rough_log, np.log, np.geomspace(1e-9, 1e4, 4001, dtype=np.float32), 0, 1e-4),
    ],
)
def test_accuracy_is_as_stated(ours, exact, values, rtol, atol):
    np.testing.assert_allclose([ours(x) for x in values], exact(values), rtol=rtol, atol=atol)


def test_exp_is_clamped_and_keeps_nan():
    assert fastmath.exp(-np.inf) == fastmath.exp(-700.0) > 0
    assert fastmath.exp(1e9) == fastmath.exp(700.0) < np.inf
    assert np.isnan(fastmath.exp(np.nan))
