"""The tables of one fit: coefficients, condition means, differences and subjects."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from wmtui.engine.fitting.table import Fits
from wmtui.engine.multilevel.diagnostics import Diagnostics
from wmtui.engine.multilevel.draws import Draws
from wmtui.engine.multilevel.means import Difference, Means, intervals
from wmtui.engine.multilevel.model import Multilevel, Points
from wmtui.engine.numerics.arrays import Floats, Ints

SUMMARISED = 1000
"""The most draws that means and subjects' estimates rest on."""


@dataclass(frozen=True, eq=False)
class Estimates:
    coefficients: pd.DataFrame
    """On the link scale: kind, parameter, term, mean, sd, low, high and the diagnostics."""
    means: pd.DataFrame
    differences: list[Difference]
    trends: dict[str, pd.DataFrame]
    subjects: pd.DataFrame
    """For each subject, condition and quantity: the interval, and their `own` best fit."""

    @classmethod
    def of(
        cls,
        multilevel: Multilevel,
        draws: Draws,
        own: Fits,
        diagnostics: Sequence[Diagnostics] = (),
    ) -> Self:
        some = draws.thinned(SUMMARISED)
        means = Means(multilevel, some)
        return cls(
            _coefficients(multilevel, draws, diagnostics),
            means.table(),
            list(means.differences([each.name for each in multilevel.reported])),
            dict(means.trends()),
            _subjects(multilevel, some, own),
        )


def _coefficients(
    multilevel: Multilevel, draws: Draws, diagnostics: Sequence[Diagnostics]
) -> pd.DataFrame:
    """`per_unit` is the mean in a covariate's own units, where the rest are for one SD of it."""
    name_of, varying, labels = multilevel.name_of, multilevel.varying, []
    for kind, regressors in (("effect", multilevel.fixed), ("sd", varying)):
        for each in regressors:
            sds = [multilevel.covariates[name].sd for name in each.covariates]
            labels.append((kind, name_of(each), each.name, math.prod(sds) if sds else math.nan))
    for later, earlier in ((varying[i], varying[j]) for i, j in multilevel.pairs):
        whose = "" if later.parameter == earlier.parameter else f"{name_of(later)} "
        labels.append(
            ("correlation", name_of(earlier), f"{earlier.name}, {whose}{later.name}", np.nan)
        )
    frame, own = (
        pd.DataFrame(labels, columns=["kind", "parameter", "term", "unit"]),
        draws.population,
    )
    unit, (_, low, high) = frame.pop("unit"), intervals(own).values()
    frame = frame.assign(mean=own.mean(axis=0), sd=own.std(axis=0, ddof=1), low=low, high=high)
    checks = pd.DataFrame(diagnostics or [Diagnostics()] * len(frame))
    return frame.join(checks).assign(per_unit=frame["mean"] / unit)


def own_fit_of(own: Fits, points: Points) -> Ints:
    """The row of `own` that each point belongs to."""
    keys = pd.MultiIndex.from_frame(own.keys)
    return keys.get_indexer(pd.MultiIndex.from_frame(points.frame[own.keys.columns]))


def _subjects(multilevel: Multilevel, draws: Draws, own: Fits) -> pd.DataFrame:
    columns = tuple(dict.fromkeys([*multilevel.person, *multilevel.factors]))
    points, _ = multilevel.grouped(columns)
    found: dict[str, list[Floats]] = {}
    for rows, values in draws.values(multilevel, points):
        for name, estimates in multilevel.estimates(values, points.estimated[rows]).items():
            found.setdefault(name, []).append(np.array(list(intervals(estimates).values())))
    # Studies of different periods are pooled on the full circle, so their own fits are too.
    best, places = own.solutions.usable(own.model, multilevel.period), own_fit_of(own, points)
    frames = []
    for name, parts in found.items():
        median, low, high = np.hstack(parts)
        frames.append(
            points.frame[list(columns)].assign(
                parameter=name, median=median, low=low, high=high, own=best[name][places]
            )
        )
    return pd.concat(frames, ignore_index=True)
