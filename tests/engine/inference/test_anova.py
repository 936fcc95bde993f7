from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.engine.inference.designs import anova, unbalanced
from wmtui.engine.inference.significance import groups_t

pytestmark = pytest.mark.filterwarnings("error")
seeds, sizes = st.integers(0, 10**6), st.integers(3, 40)
BETWEEN, WITHIN = {"a": 3, "b": 2}, {"u": 3, "v": 2}


@pytest.mark.parametrize("adjusted", [False, True])
def test_every_term_is_that_of_afex(adjusted):
    """afex.csv is from `aov_ez` in afex 1.5.1 on `unbalanced()`, with the covariates centred."""
    scores, groups, covariates = unbalanced()
    terms = anova(scores, groups, BETWEEN, WITHIN, covariates if adjusted else None).terms()
    found = {frozenset(term.columns): term.test for term in terms}
    expected = pd.read_csv(Path(__file__).with_name("afex.csv")).query("covariates == @adjusted")
    assert len(found) == len(expected)
    for _, term, *numbers in expected.itertuples(index=False):
        test = found[frozenset(term.split(":"))]
        assert [*test[1:], test.p] == pytest.approx(numbers, rel=1e-6), term


def test_adjusted_means_are_those_of_emmeans():
    scores, groups, covariates = unbalanced()
    means = [level.mean for level in anova(scores, groups, BETWEEN, WITHIN, covariates).levels()]
    assert means[:3] == pytest.approx([3.3868562, 6.6707246, 10.2057118])


@given(seeds, st.lists(sizes, min_size=2, max_size=5))
def test_one_factor_between_groups_is_welchs_anova(seed, counts):
    samples = [np.random.default_rng(seed + n).normal(i, n, n) for i, n in enumerate(counts)]
    groups = np.repeat(range(len(counts)), counts)
    found = anova(np.concatenate(samples)[:, None], groups, {"a": len(counts)}, {})
    (term,), pair = found.terms(), found.pairs(found.design.factors[0])[0].test
    assert (term.test.f, term.test.p) == pytest.approx(
        tuple(stats.f_oneway(*samples, equal_var=False))
    )
    expected = stats.ttest_ind(samples[1], samples[0], equal_var=False)
    assert (pair.t, pair.p, pair.df) == pytest.approx((*expected, expected.df))


@given(seeds, sizes, st.integers(3, 6))
def test_one_factor_within_subjects_has_greenhouse_and_geissers_df(seed, n, levels):
    scores = np.random.default_rng(seed).normal(0, np.arange(1, levels + 1), (n, levels))
    contrasts = scores @ np.linalg.svd(np.ones((1, levels)))[2][1:].T
    variances = np.linalg.eigvalsh(np.cov(contrasts.T))
    f = n * (contrasts.mean(axis=0) ** 2).sum() / variances.sum()
    df1 = variances.sum() ** 2 / (variances**2).sum()
    scores = np.vstack([scores, [np.nan] + [0] * (levels - 1)])
    (term,) = anova(scores, np.zeros(n + 1, int), {}, {"u": levels}).terms()
    assert term.test == pytest.approx((n, f, df1, df1 * (n - 1), f / (f + n - 1)))


def test_a_simple_effect_uses_its_own_subjects_and_cells():
    scores, groups, _ = unbalanced()
    found = anova(scores, groups, BETWEEN, WITHIN)
    a, b, u, v = found.design.factors
    within, between = found.pairs(v, [a, b, u])[-1], found.pairs(b, [a, u, v])[0]
    expected = stats.ttest_rel(*scores[groups == 5][:, [5, 4]].T)
    assert (within.n, within.test.t, within.test.p) == pytest.approx((11, *expected))
    assert within.p_holm >= within.test.p
    expected = stats.ttest_ind(scores[groups == 1, 0], scores[groups == 0, 0], equal_var=False)
    assert (between.n, between.test.t, between.test.p) == pytest.approx((14, *expected))


def test_a_terms_estimate_has_the_p_of_its_welch_test():
    scores, groups, covariates = unbalanced()
    terms = [t for t in anova(scores, groups, BETWEEN, WITHIN, covariates).terms() if t.estimate]
    assert len(terms) == 7
    assert [t.estimate.p for t in terms] == pytest.approx([t.welch.p for t in terms])


def test_power_tests_an_interaction_as_a_contrast_does():
    scores = np.random.default_rng(0).normal(0, [[1], [2], [3], [1]], (4, 9))
    *_, term = anova(scores.reshape(-1, 1), np.arange(36) // 9, {"a": 2, "b": 2}, {}).terms()
    assert groups_t(scores, np.array([1.0, -1, -1, 1]), pooled=True).p == pytest.approx(term.test.p)


@pytest.mark.parametrize("scale", [1e-9, 1e12])
def test_a_covariates_unit_and_origin_change_nothing(scale):
    scores, groups, covariates = unbalanced()
    plain, scaled = (
        [term.test.f for term in anova(scores, groups, BETWEEN, WITHIN, {"span": span}).terms()]
        for span in (covariates["span"], scale * (covariates["span"] + 1000))
    )
    assert scaled == pytest.approx(plain)


def test_rounding_error_is_no_effect():
    scores = np.random.default_rng(0).uniform(0, 1, (12, 1)).repeat(3, axis=1)
    terms = anova(scores, np.arange(12) % 2, {"a": 2}, {"u": 3}).terms()
    assert [term.tested for term in terms] == [True, False, False]
