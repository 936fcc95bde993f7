import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from wmtui.engine.inference.significance import groups_t, holm, wilson_interval

pytestmark = pytest.mark.filterwarnings("error")
seeds, sizes = st.integers(0, 10**6), st.integers(3, 40)


def paired_t(first, second):
    return groups_t((second - first)[None], np.ones(1))


def padded(*groups):
    most = max(map(len, groups))
    return np.array(
        [np.pad(each, (0, most - len(each)), constant_values=np.nan) for each in groups]
    )


def welch_t(first, second):
    return groups_t(padded(first, second), np.array([-1.0, 1]))


@given(seeds, sizes, sizes)
def test_the_pooled_test_is_scipys(seed, n1, n2):
    rng = np.random.default_rng(seed)
    first, second = rng.normal(0, 1, n1), rng.normal(1, 3, n2)
    test = groups_t(padded(first, second), np.array([-1.0, 1]), pooled=True)
    assert (test.t, test.p) == pytest.approx(tuple(stats.ttest_ind(second, first)))


@given(seeds, sizes)
def test_the_paired_test_is_scipys_on_the_complete_pairs(seed, n):
    first, second = np.random.default_rng(seed).normal([[0], [0.5]], 1, (2, n))
    test = paired_t(np.append(first, [np.nan, 9]), np.append(second, [9, np.nan]))
    expected = stats.ttest_rel(second, first)
    assert (test.t, test.p, test.df) == pytest.approx((*expected, expected.df))
    assert test.interval() == pytest.approx(expected.confidence_interval())
    assert test.effect_size == pytest.approx((second - first).mean() / (second - first).std(ddof=1))


@given(seeds, sizes, sizes)
def test_welchs_test_is_scipys(seed, n1, n2):
    rng = np.random.default_rng(seed)
    first, second = rng.normal(0, 1, n1), rng.normal(1, 3, n2)
    test = welch_t(np.append(first, np.nan), second)
    expected = stats.ttest_ind(second, first, equal_var=False)
    assert (test.t, test.p, test.df) == pytest.approx((*expected, expected.df))
    assert test.interval() == pytest.approx(expected.confidence_interval())


@given(seeds, sizes)
def test_the_effect_size_interval_inverts_the_noncentral_t(seed, n):
    test = paired_t(np.zeros(n), np.random.default_rng(seed).normal(0.4, 1, n))
    ends = np.array(test.effect_size_interval()) * np.sqrt(n)
    assert stats.nct.cdf(test.t, n - 1, ends) == pytest.approx([0.975, 0.025], abs=1e-5)


def test_the_interval_of_d_covers_the_truth_with_unequal_variances():
    rng, true = np.random.default_rng(0), 1.5 / np.sqrt((1 + 4) / 2)
    ends = np.array(
        [
            welch_t(rng.normal(0, 1, 30), rng.normal(1.5, 2, 15)).effect_size_interval()
            for _ in range(800)
        ]
    )
    assert 0.925 < np.mean((ends[:, 0] < true) & (true < ends[:, 1])) < 0.975


@pytest.mark.parametrize("shift", [60, 70, -1e7])
def test_a_huge_effect_has_a_prompt_interval_of_the_limiting_width(shift):
    test = paired_t(np.zeros(10), shift + stats.zscore(np.arange(10), ddof=1))
    expected = np.sort(shift * np.sqrt(stats.chi2.ppf([0.025, 0.975], 9) / 9))
    assert test.effect_size_interval() == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("second", [[np.nan] * 3, [1, np.nan, np.nan], [1.1, 2.1, 3.1]])
def test_no_test_without_two_pairs_that_vary(second):
    test = paired_t(np.array([1.0, 2, 3]), np.array(second))
    assert np.isnan([test.p, *test.effect_size_interval()]).all()


def test_holm():
    adjusted = holm([0.04, np.nan, 0.01, 0.03, 0.9])
    np.testing.assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.9])


@pytest.mark.parametrize("hits", [0, 7, 50])
def test_wilsons_interval_is_scipys(hits):
    expected = stats.binomtest(hits, 50).proportion_ci(method="wilson")
    assert wilson_interval(np.float64(hits), 50) == pytest.approx(tuple(expected), abs=1e-12)
