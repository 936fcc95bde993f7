import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from wmtui.engine.numerics import statistics

pytestmark = pytest.mark.filterwarnings("error")


@given(st.integers(0, 10**6), st.integers(3, 60))
def test_pearson_and_intervals_agree_with_scipy_row_by_row(seed, n):
    x, y = np.random.default_rng(seed).normal(size=(2, 4, n))
    expected = stats.pearsonr(x, y, axis=-1)
    np.testing.assert_allclose(statistics.pearson(x, y), tuple(expected), atol=1e-9)
    test = stats.ttest_1samp(x, 0, axis=-1)
    np.testing.assert_allclose(statistics.t_interval(x, 0.9)[1:], test.confidence_interval(0.9))
    np.testing.assert_allclose(statistics.t_p_value(test.statistic, n - 1), test.pvalue)
    np.testing.assert_allclose(statistics.z_scores(x), stats.zscore(x, axis=-1, ddof=1))


@pytest.mark.parametrize("x", [[], [1], [1, 2], [0.1] * 7, [0.3, 0.1 + 0.2, 0.3], [1, 2, np.nan]])
def test_an_undefined_correlation_is_nan(x):
    assert np.isnan(statistics.pearson(x, np.arange(len(x)))).all()


def test_one_value_has_a_mean_but_no_interval():
    mean, low, high = statistics.t_interval([2.0])
    assert mean == 2 and np.isnan([low, high]).all()
    assert np.isnan(statistics.t_interval([])).all()
