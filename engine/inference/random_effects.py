"""Random-effects model selection (Stephan et al., 2009; Rigoux et al., 2014).

Each subject follows one of M models, whose frequencies in the population have a flat Dirichlet
prior. With L_nk the log evidence of model k for subject n, and ψ the digamma function, the
variational posterior is the fixed point of

    g_nk = softmax_k(L_nk + ψ(α_k))        α_k = 1 + Σ_n g_nk
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from wmtui.engine.numerics.arrays import Floats

DECISIVE = 0.95
"""The protected exceedance probability from which a sentence names a winner."""
_TOLERANCE = 1e-7
_MOST_ROUNDS = 20_000
_NODES = 400


class Selection(NamedTuple):
    """Each array has an entry a model."""

    counts: Floats
    """α."""
    exceedance: Floats
    """The probability that this model is the commonest, if the frequencies differ at all."""
    risk: float
    """The probability that they do not."""

    @property
    def frequency(self) -> Floats:
        return np.asarray(self.counts / self.counts.sum())

    @property
    def protected_exceedance(self) -> Floats:
        return (1 - self.risk) * self.exceedance + self.risk / len(self.counts)


def select(log_evidence: Floats) -> Selection:
    """`log_evidence` is (models, subjects)."""
    evidence, models = (log_evidence - log_evidence.max(axis=0)).T, len(log_evidence)
    likelihoods, counts = np.exp(evidence), np.ones(models)
    for _ in range(_MOST_ROUNDS):
        weighted = likelihoods * np.exp(special.digamma(counts))
        shares = weighted / weighted.sum(axis=1, keepdims=True)
        before, counts = counts, 1 + shares.sum(axis=0)
        if np.abs(counts - before).max() < _TOLERANCE * counts.sum():
            break
    # At the fixed point, the terms of the free energy in E[ln frequency] cancel.
    unequal = (shares * evidence + special.entr(shares)).sum() + special.gammaln(models)
    unequal += special.gammaln(counts).sum() - special.gammaln(counts.sum())
    equal = np.log(likelihoods.mean(axis=1)).sum()
    return Selection(counts, _exceedance(counts), float(special.expit(equal - unequal)))


def _exceedance(counts: Floats) -> Floats:
    """A Dirichlet's largest share is the largest of independent gammas, so it is one integral."""
    low, high = np.log(special.gammaincinv(counts.max(), [1e-12, 1 - 1e-12]))
    log_x = np.linspace(low, high, _NODES)[:, None]
    x = np.exp(log_x)
    log_below = np.log(special.gammainc(counts, x))
    log_others = log_below.sum(axis=1, keepdims=True) - log_below
    each = np.exp(counts * log_x - x - special.gammaln(counts) + log_others).sum(axis=0)
    return np.asarray(each / each.sum())
