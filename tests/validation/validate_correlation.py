"""How well each method recovers the correlation of the two capacities in 60 subjects."""

import numpy as np
import pytest

from tests.engine.capacity.observers import correlated
from wmtui.engine.capacity.hierarchical.posterior import HierarchicalSettings, estimate_correlations
from wmtui.engine.work import Runner, finish

POPULATIONS = 30


@pytest.mark.parametrize("rho", [0.0, 0.5, 1.0])
def test_the_trials_recover_it(rho):
    rows, plain = [], []
    for seed in range(POPULATIONS):
        settings = HierarchicalSettings(ess=400, max_draws=16_000, seed=seed)
        found = finish(estimate_correlations(correlated(rho, 60, seed), settings, Runner()))
        ends = ["mean", "hdi_low", "hdi_high"]
        rows.append([each.summary.loc["rho", ends] for each in (found, found.from_trials)])
        estimates = found.estimates
        plain.append(
            np.corrcoef(np.array([estimates.k_pm, estimates.k_sd])[:, estimates.complete])[0, 1]
        )
    print(f"\nTrue {rho}: r of K_Pm and K_SD {np.mean(plain):.2f} ± {np.std(plain):.2f}")
    for name, (mean, low, high) in zip(
        ("the paper's model", "the trials"), np.array(rows, float).transpose(1, 2, 0), strict=True
    ):
        # No draw reaches 1 itself.
        covers = (low <= rho) & (min(rho, 0.99) <= high)
        print(f"  {name}: {mean.mean():.2f} ± {mean.std():.2f}, covers {covers.sum()}")
    assert abs(mean.mean() - rho) < 0.1
    assert covers.mean() >= 0.8
