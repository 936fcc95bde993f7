"""The error rates of the checks on files, and of the inferred period. Run with `pytest -s`."""

from collections import Counter

import numpy as np
import pytest

from tests.datasets.checks.files import experiment, outcome_of_miscoding, stored
from tests.experiments import colours, errors_only, opened
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.seeds import generator


def opens(frame, options=""):
    try:
        opened(frame, options)
    except InputError:
        return False
    return True


def test_clean_files_are_seldom_refused():
    rngs = (generator(1, "clean", replicate) for replicate in range(2_000))
    files = (stored(experiment(rng, awkward=True), rng) for rng in rngs)
    refused = [not opens(clean.frame, clean.options) for clean in files]
    print(f"\nrefused: {sum(refused[:500])} of the first 500, {sum(refused)} of {len(refused)}")
    assert np.mean(refused) < 0.01


def test_miscoded_slices_are_named():
    found = Counter(outcome_of_miscoding(generator(1, "miscoded", each)) for each in range(2_000))
    totals = Counter()
    for (name, outcome), count in sorted(found.items()):
        totals[outcome] += count
        if outcome != "restored":
            print(f"\n{name}: {outcome} {count}", end="")
    print(f"\n{dict(totals)}")
    assert totals["missed"] + totals["misplaced"] < 0.01 * totals.total()


@pytest.mark.parametrize("trials", [150, 300, 900, 3000])
def test_the_period_of_errors_alone(trials):
    """At a level share of guesses, which tells the two readings apart least."""
    right, wrong = [], []
    for guesses in (0.1, 0.2, 0.5):
        hues = (errors_only(colours(trials, 360, seed, guesses)) for seed in range(200))
        bars = (colours(trials, 180, seed, guesses) for seed in range(200))
        unwrapped = (
            errors_only(each).assign(error=each.eval("response - target")) for each in bars
        )
        right.append(np.mean(list(map(opens, hues))))
        wrong.append(np.mean(list(map(opens, unwrapped))))
    print(f"\n{trials} trials: colours open {right}, unwrapped orientations open {wrong}")
    assert max(wrong) < (0.05 if trials < 900 else 0.01)
