"""Split-half reliability against a second session. Run with `pytest -s`; it takes 5 minutes."""

import numpy as np
import pytest

import wmtui
from tests.effects import people

NAMES = ["p_target", "sd", "mean_abs_error"]


def scores(frame):
    data = wmtui.load(frame, unit="degrees", period=360)
    fits = wmtui.fit(data).value.fits
    measure = wmtui.check(data)["cells"]["mean_abs_error"]
    return np.array([fits.usable("p_target"), fits.usable("sd"), measure])


@pytest.mark.parametrize(
    ("subjects", "trials", "spread"), [(40, 30, 1), (40, 200, 1), (15, 200, 1), (40, 100, 0)]
)
def test_the_estimate_and_its_interval(subjects, trials, spread):
    """The truth is the correlation between two sessions of 20,000 people."""
    first, second = (scores(people(20_000, trials, spread, session=each)) for each in (1, 2))
    both = ~np.isnan(first + second)
    true = np.array(
        [np.corrcoef(a[k], b[k])[0, 1] for a, b, k in zip(first, second, both, strict=True)]
    )
    true *= spread > 0
    rows = []
    for seed in range(1, 501):
        data = wmtui.load(people(subjects, trials, spread, seed), unit="degrees", period=360)
        found = wmtui.reliability(data, parameter=NAMES, repetitions=30, seed=seed, jobs=1)
        rows.append([each.overall[2:] for each in found.value.halves.estimates])
    estimate, low, high = np.transpose(rows, (2, 0, 1))
    covered = ((low <= true) & (true <= high)).mean(axis=0)
    print(f"\n{subjects} subjects, {trials} trials, spread {spread}")
    for row in zip(
        NAMES, true, estimate.mean(axis=0), covered, (low > true).mean(axis=0), strict=True
    ):
        print("{}: true {:.2f}, estimate {:.2f}, covered {:.1%}, wholly above {:.1%}".format(*row))
    assert (low > true).mean(axis=0).max() < 0.06
    assert estimate.mean(axis=0) == pytest.approx(true, abs=0.15)
