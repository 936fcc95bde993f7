"""Accounts of recall scored by likelihood, and the test of whether clusters add to their rivals.

An account is a set of pulls, whose names it joins with +. Its gain is its log-likelihood less that
of no pull.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from wmtui.engine.contexts.pulls import rival_pulls
from wmtui.engine.contexts.regression import Regression, regress
from wmtui.engine.contexts.runs import Paused
from wmtui.engine.contexts.streams import Stream
from wmtui.engine.numerics.arrays import Bools, Floats
from wmtui.engine.numerics.statistics import (
    quotient,
    standard_deviation,
    t_interval,
    t_p_value,
)
from wmtui.engine.trials import Subject

ACCOUNTS = (
    "center",
    "radial",
    "previous",
    "known",
    "particles",
    "radial+previous",
    "radial+recency",
    "radial+known",
    "radial+particles",
)
RIVALS = {
    "radial": ("added_to_radial", "weight_of_particles"),
    "flexible": ("added_to_flexible", "weight_beside_flexible"),
}
"""The accounts to which the filter's pull is added, with the columns of its gain and its weight.

It adds to the first in an observer who has only recency, so the verdict rests on the second.
"""
ADDED = [column for columns in RIVALS.values() for column in columns]
CHANCE_GAIN = 0.5
"""What any pull adds to a subject on average, by chance: half a χ² with one degree of freedom."""
FEWEST_RESPONSES = 20
"""The largest account has 15 weights."""


class SubjectScore(NamedTuple):
    row: dict[str, float]
    """The responses, the log-likelihood of no pull, each account's gain, and `ADDED`."""
    sizes: dict[str, int]
    """How many weights each of `ACCOUNTS` had."""


class GroupScore(NamedTuple):
    accounts: pd.DataFrame
    subjects: pd.DataFrame
    tests: pd.DataFrame


class Scorer:
    """Fits accounts to one subject's errors."""

    def __init__(self, stream: Stream) -> None:
        errors = stream.responses - stream.points
        self._answered: Bools = np.isfinite(errors.sum(axis=1))
        self._errors = errors[self._answered]
        self._pulls = rival_pulls(stream)
        self._rivals: dict[str, float] = {}

    def added(self, particles: Floats) -> Paused[dict[str, float]]:
        """`ADDED`, for this pull of the filter's. All NaN if the subject cannot be scored."""
        values = []
        for rival in RIVALS:
            if rival not in self._rivals:
                self._rivals[rival] = self._fit(self._pulls[rival]).log_likelihood
                yield
            both = self._fit([*self._pulls[rival], particles])
            values += [both.log_likelihood - self._rivals[rival], float(both.weights[-1])]
            yield
        if np.isnan(values[::2]).any():
            return dict.fromkeys(ADDED, math.nan)
        return dict(zip(ADDED, values, strict=True))

    def score(self, particles: Floats, known: Floats | None) -> Paused[SubjectScore | None]:
        """Every account, given the pulls of the filter and of the true blocks, if there are any."""
        pulls = self._pulls | {"particles": [particles]}
        if known is not None:
            pulls["known"] = [known]
        none, gains, sizes = self._fit([]).log_likelihood, {}, {}
        for account in ACCOUNTS:
            if set(parts := account.split("+")) <= set(pulls):
                own = [pull for part in parts for pull in pulls[part]]
                gains[account], sizes[account] = self._fit(own).log_likelihood - none, len(own)
                yield
        added = yield from self.added(particles)
        gains["flexible"] = self._rivals["flexible"] - none
        if np.isnan([*gains.values(), added["added_to_flexible"]]).any():
            return None
        row = {"n": len(self._errors), "log_likelihood_none": none, **gains, **added}
        return SubjectScore(row, sizes)

    def _fit(self, pulls: list[Floats]) -> Regression:
        if len(self._errors) < FEWEST_RESPONSES:
            return Regression(math.nan, np.full(len(pulls), np.nan))
        stacked = np.reshape(pulls, (len(pulls), len(self._answered), 2))
        return regress(self._errors, stacked[:, self._answered])


def group_score(scores: Mapping[Subject, SubjectScore]) -> GroupScore | None:
    """Sums over the subjects. `penalised_gain` is less 1 for every weight fitted, as in AIC."""
    if not scores:
        return None
    subjects = pd.DataFrame([subject._asdict() | score.row for subject, score in scores.items()])
    sizes = next(iter(scores.values())).sizes
    gains, weights = subjects[list(sizes)].sum().to_numpy(), np.array(list(sizes.values()))
    accounts = pd.DataFrame(
        {
            "account": list(sizes),
            "gain": gains,
            "weights": weights,
            "penalised_gain": gains - weights * len(subjects),
            "log_likelihood": gains + subjects["log_likelihood_none"].sum(),
            "n": len(subjects),
        }
    )
    return GroupScore(accounts, subjects, cluster_tests(subjects))


def cluster_tests(subjects: pd.DataFrame) -> pd.DataFrame:
    """For each rival, a t test across subjects of the filter's weight, from the columns `ADDED`.

    The gain alone is no test: a pull gains whatever its sign.
    """
    rows = []
    for rival, (gain, weight) in RIVALS.items():
        weights = subjects[weight].dropna().to_numpy()
        mean, low, high = t_interval(weights)
        t = quotient(mean * math.sqrt(len(weights)), standard_deviation(weights))
        p = t_p_value(t, len(weights) - 1)
        rows.append((rival, subjects[gain].sum(), mean, low, high, t, p, len(weights)))
    tests = pd.DataFrame(rows, columns=["rival", "gain", "weight", "low", "high", "t", "p", "n"])
    # Copies of one subject have an interval of no width, and no t.
    return tests.assign(adds=(tests["low"] > 0) & tests["t"].notna())
