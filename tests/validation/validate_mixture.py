"""The mixture fit against a dense search, on 6,000 simulated cells of 10 to 5,000 trials."""

import numpy as np

from tests.engine.fitting.mixture.dense_search import differences


def test_agrees_with_a_dense_search():
    gaps, same_flags = np.transpose([differences(seed) for seed in range(100_000, 106_000)])
    print(f"\nlargest difference in log-likelihood: {np.abs(gaps).max():.1e}")
    print(f"cells with other flags: {np.sum(same_flags == 0)} of {len(gaps):,}")
    assert np.abs(gaps).max() < 1e-3
    assert same_flags.mean() >= 0.999
