"""The full Monte Carlo against an independent run of the same recipe (3,000 repetitions)."""

import pytest

from wmtui.engine.capacity.montecarlo import monte_carlo
from wmtui.engine.capacity.scenarios import MonteCarloSettings
from wmtui.engine.work import Runner, finish

REFERENCE = {
    "slots": (0.784, 0.185, 0.015, 0.126, 0.008),
    "hybrid": (0.752, 0.092, 0.028, 0.244, 0.016),
}


@pytest.mark.parametrize("variant", REFERENCE)
def test_ten_thousand_repetitions_meet_the_reference(variant):
    result = finish(monte_carlo(None, MonteCarloSettings(variant=variant), Runner()))
    found, (mean_r, mean_p, low_r, low_p, both) = (
        result.tallies["paper"].summary,
        REFERENCE[variant],
    )
    print(f"\n{variant}: {found}")
    assert (found.mean_r, found.mean_p) == pytest.approx((mean_r, mean_p), abs=0.02)
    assert found.p_low_p == pytest.approx(low_p, abs=0.04)
    assert 0.5 <= found.p_low_r / low_r <= 2
    assert 0.5 <= found.p_both / both <= 2
