import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from wmtui.engine.inference.family import answers, factors
from wmtui.engine.inference.random_effects import select
from wmtui.engine.models.factorial.members import MEMBERS, Member


def test_seven_against_three():
    found = select(np.array([[0.0] * 7 + [-1e3] * 3, [-1e3] * 7 + [0.0] * 3]))
    assert found.counts == pytest.approx([8, 4])
    assert (found.exceedance[0], found.risk) == pytest.approx((0.886719, 0.563140), abs=1e-6)
    assert found.protected_exceedance[0] == pytest.approx(0.668942, abs=1e-6)


@given(st.integers(1, 6), st.integers(1, 300), st.integers(0, 999))
def test_it_matches_the_equations_and_dirichlet_draws(models, subjects, seed):
    rng = np.random.default_rng(seed)
    evidence = rng.normal(-500, 3, (models, subjects)) + rng.normal(0, 1, (models, 1))
    found = select(evidence)
    alpha = found.counts
    g = special.softmax(evidence.T + special.digamma(alpha), axis=1)
    assert alpha == pytest.approx(1 + g.sum(axis=0), abs=1e-3)
    e = special.digamma(alpha) - special.digamma(alpha.sum())
    f1 = (g * (evidence.T + e - np.log(g))).sum() + special.gammaln([models, *alpha]).sum()
    f1 += (1 - alpha) @ e - special.gammaln(alpha.sum())
    f0 = (special.logsumexp(evidence, axis=0) - np.log(models)).sum()
    assert found.risk == pytest.approx(special.expit(f0 - f1), abs=1e-3)
    largest = np.bincount(rng.dirichlet(alpha, 10_000).argmax(axis=1), minlength=models) / 10_000
    assert found.exceedance == pytest.approx(largest, abs=0.025)


def test_models_that_fit_alike_have_no_winner():
    assert select(np.zeros((4, 50))).protected_exceedance == pytest.approx([0.25] * 4)


def test_a_factor_is_found_although_its_members_split_their_votes():
    winners = [name for name in MEMBERS if name.startswith("vp")] * 2
    evidence = {name: np.where(np.array(winners) == name, 0.0, -50.0) for name in MEMBERS}
    assert select(np.array([*evidence.values()])).protected_exceedance.max() < 0.2
    table = factors(evidence).set_index("level")["protected_exceedance"]
    assert table["vp"] > 0.99 and table["nt"] == pytest.approx(0.5)
    assert [each.is_needed for each in answers(evidence)] == [True, None, None]


def test_a_larger_family_gains_nothing_and_swaps_are_not_asked_about_without_them():
    evidence = {name: np.zeros(20) for name in MEMBERS if not Member.named(name).swaps}
    assert [each.protected_exceedance for each in answers(evidence)] == pytest.approx([0.5, 0.5])
    assert set(factors(evidence)["factor"]) == {"precision", "number"}
