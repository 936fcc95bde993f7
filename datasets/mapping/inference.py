"""The unit and the period, where the values leave no doubt of them. Otherwise the user is asked."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from wmtui.datasets.blocks import evenly
from wmtui.datasets.checks.agreement import evidence_for_full_circle
from wmtui.datasets.checks.angles import ROUNDING, Angles
from wmtui.datasets.checks.findings import DRAWN, Finding, Remedy
from wmtui.datasets.checks.slices import Slices
from wmtui.datasets.names import words
from wmtui.engine.numerics.arrays import Floats, Ints

_NAMED = {"degrees": {"deg", "degs", "degrees"}, "radians": {"rad", "rads", "radians"}}
_ENOUGH = 20
_PLAINLY = 4.0
"""Log-likelihood units. Errors with no name to go by need more."""


def plain_unit(columns: Mapping[str, Floats]) -> str | None:
    """`columns` are errors, or targets and responses, by their names in the file."""
    values, is_pair = np.concatenate(list(columns.values())), len(columns) == 2
    size, spread, trials = np.abs(values).max(), np.ptp(values), len(values) // len(columns)
    if size > 4 * math.pi:
        return "degrees"
    if is_pair and trials >= _ENOUGH and 0.9 < spread <= ROUNDING >= size:
        return "turns"
    # In degrees, these stimuli or errors would all lie within a few of each other.
    if trials >= _ENOUGH // 2 and size <= math.tau * ROUNDING and (values != values.round()).any():
        is_wrapped = size <= math.pi * ROUNDING
        gathers_again = np.sum(np.abs(values) > 5.5) > np.sum(np.abs(np.abs(values) - 4.7) < 0.4)
        if spread > 2.5 if is_pair else size > 1.2 if is_wrapped else gathers_again:
            return "radians"
    named = [unit for unit, own in _NAMED.items() if own & set().union(*map(words, columns))]
    return named[0] if len(named) == 1 else None


def plain_period(angles: Angles, feature: str | None, set_sizes: Ints) -> int | None:
    """`angles` are read with a period of 360. `feature` is what the names say, if anything."""
    whole = angles.slices.n[0]
    # Errors tell colours from orientations best where guesses are many or few, so not on average.
    slices = Slices(whole, [{"set size": pd.Categorical(set_sizes[:whole])}], {})
    stored = {role: values[slices.rows] for role, values in angles.stored.items()}
    angles = replace(angles, slices=slices, stored=stored)
    if angles.unit == "steps" and feature == "orientation":
        return 180
    if not angles.is_pair:
        needed = {"colour": -_PLAINLY / 2, "orientation": math.inf}.get(feature or "", _PLAINLY + 2)
        return 360 if evidence_for_full_circle(angles) > needed else None
    spread, widest = sorted(np.ptp(angles.radians(role)) / math.tau for role in angles.picture)
    if feature == "orientation":
        return 180 if whole >= _ENOUGH and spread > 0.35 and widest <= ROUNDING / 2 else None
    return 360 if widest > 0.55 and evidence_for_full_circle(angles) > -_PLAINLY else None


def unit_question(columns: Mapping[str, Floats]) -> Finding:
    remedies = [Remedy(f"For {unit}", ["--unit", unit]) for unit in ("degrees", "radians", "turns")]
    return _question(columns, "That leaves the unit in doubt.", remedies)


def period_question(columns: Mapping[str, Floats], angles: Angles) -> Finding:
    remedies = [
        Remedy("For colours or directions", ["--period", "360"]),
        Remedy("For orientations", ["--period", "180"]),
    ]
    if not angles.is_pair and 0 <= angles.error.min() <= angles.error.max() <= math.pi * ROUNDING:
        remedies.append(Remedy("If the errors are unsigned", ["--unsigned"]))
    elif angles.unit != "steps":
        doubled = ["--period", "180", "--doubled"]
        remedies.append(Remedy("For orientations that were doubled", doubled))
    return _question(columns, "The period is in doubt.", remedies)


def _question(columns: Mapping[str, Floats], doubt: str, remedies: list[Remedy]) -> Finding:
    values = np.concatenate(list(columns.values()))
    names, extent = " and ".join(columns), f"from {values.min():.4g} to {values.max():.4g}"
    picture = {name: own[evenly(len(own), DRAWN)] for name, own in columns.items()}
    return Finding("", f"The values of {names} run {extent}. {doubt}", remedies, picture)
