"""The factorial design that some columns make of the trials, or why they make none."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.table import trials_in
from wmtui.engine.inference import conditions
from wmtui.engine.inference.conditions import levels_of, likely_conditions, pooled_conditions
from wmtui.engine.inference.covariates import subject_covariates
from wmtui.engine.inference.factors import Factor, Factorial, cells_of, shape_of
from wmtui.engine.inference.pairing import chosen_levels, identity_of, with_pairing
from wmtui.engine.numerics.arrays import Ints
from wmtui.engine.trials import SUBJECT, Groups, ModelledTrials
from wmtui.engine.trials.levels import level_named

MOST_FACTORS, MOST_CELLS = 4, 100


@dataclass(frozen=True)
class Crossing:
    """What the user states of the design."""

    across: Sequence[str] = ()
    levels: Sequence[str] = ()
    pairing: str = "auto"
    by: Sequence[str] | None = None
    """The conditions to estimate apart. None chooses them from the design."""
    covariates: Sequence[str] = ()


def choose_design(trials: ModelledTrials, stated: Crossing) -> tuple[Factorial, ModelledTrials]:
    """The design, and the trials that bear on it.

    With no factor named: a likely condition, else set size, else study, else any condition.
    """
    known = (*trials.conditions, "set_size", "study")
    for name in stated.across:
        if name in trials.covariates:
            raise InputError(f"{name} is a number with many values.", "Give it as a {covariate}.")
        if name not in known:
            raise InputError(
                f"There is no column {name!r} to compare. Choose from {', '.join(known)}."
            )
    if stated.across:
        return _design(trials, list(dict.fromkeys(stated.across)), stated)
    ranked = [*likely_conditions(trials), "set_size", "study", *trials.conditions]
    candidates = [
        each
        for each in dict.fromkeys(ranked)
        if each not in (*(stated.by or ()), *stated.covariates)
        if len(present := levels_of(trials, each)) > 1
        if all(level_named(text, present) in present for text in stated.levels)
    ]
    if not candidates:
        wanted = (
            f"the levels {', '.join(stated.levels)}" if stated.levels else "two levels to compare"
        )
        raise InputError(
            f"No condition, set size or study has {wanted}.",
            "Name a file's column with {condition}.",
        )
    refusals = []
    # A column named for the purpose is never passed over, and no column for a covariate's fault.
    is_final = conditions.is_named_factor(candidates[0]) or stated.covariates
    for rank, candidate in enumerate(candidates[:1] if is_final else candidates):
        try:
            design, chosen = _design(trials, [candidate], stated)
        except InputError as refusal:
            refusals.append(refusal)
        else:
            passed, others = tuple(candidates[:rank]), tuple(candidates[rank + 1 :])
            return replace(design, passed_over=passed, alternatives=others), chosen
    raise refusals[0]


def _design(
    trials: ModelledTrials, names: list[str], stated: Crossing
) -> tuple[Factorial, ModelledTrials]:
    levels = chosen_levels({name: levels_of(trials, name) for name in names}, stated.levels)
    if len(names) > MOST_FACTORS or math.prod(map(len, levels.values())) > MOST_CELLS:
        raise InputError(
            f"A contrast takes up to {MOST_FACTORS} factors with {MOST_CELLS} cells in all.",
            "Name fewer with {across}, or choose levels with {level}.",
        )
    cells = trials.groups([*dict.fromkeys([*SUBJECT, *names, "set_size"])])
    keys = cells.keys[np.all([cells.keys[n].astype(str).isin(levels[n]) for n in names], axis=0)]
    other_trials = len(trials) - int(cells.sizes[keys.index].sum())
    _require_subjects(keys, [Factor(name, levels[name], False) for name in names])
    factors = with_pairing(keys, levels, stated.pairing)
    identity, within = identity_of(factors), [factor for factor in factors if factor.paired]
    person = Groups.of(keys, identity).of_rows
    # The pairs of one factor's levels can do without the other levels.
    needed = math.prod(shape_of(within))
    if len(factors) == 1 and not stated.covariates:
        needed = min(needed, 2)
    is_complete = _distinct(cells_of(keys, within), person) >= needed
    keys, unpaired = keys[is_complete], len(set(person[~is_complete]))
    _require_subjects(keys, factors, " with the other cells too")
    matched = _matched(keys, factors, person[is_complete])
    _require_subjects(matched, factors, " at a set size that all cells have")
    chosen = trials_in(trials, cells, np.isin(np.arange(len(cells)), matched.index))
    periods = {trials.periods[study] for study in matched["study"].unique()}
    apart = _apart(chosen, names, stated.by)
    pooled = pooled_conditions(chosen, [*names, *apart])
    pooled = tuple(name for name in pooled if name not in stated.covariates)
    likely = likely_conditions(chosen) if pooled and stated.by is None else []
    counts = pd.Series(cells.sizes[matched.index]).groupby(cells_of(matched, factors)).mean()
    design = Factorial(
        factors,
        people=Groups.of(matched, identity).keys,
        covariates=subject_covariates(chosen, factors, stated.covariates),
        set_sizes=tuple(np.unique(matched["set_size"]).tolist()),
        period=max(periods),
        mixed_periods=len(periods) > 1,
        by=apart,
        pooled=pooled,
        too_sparse=tuple(each for each in pooled if each in likely),
        other_trials=other_trials,
        unpaired_subjects=unpaired,
        unmatched_trials=int(cells.sizes[keys.index].sum()) - len(chosen),
        trial_counts=(counts.min(), counts.max()),
    )
    return design, chosen


def _distinct(values: Ints, *groups: Ints) -> Ints:
    """For each row, the number of different values in its group."""
    return pd.Series(values).groupby(list(groups)).transform("nunique").to_numpy()


def _apart(trials: ModelledTrials, names: list[str], by: Sequence[str] | None) -> tuple[str, ...]:
    if by is None:
        return conditions.conditions_to_fit_apart(trials, names)
    within = pooled_conditions(trials, names) if by else ()
    if unfit := [each for each in by if each not in within]:
        raise InputError(
            f"Only a condition other than {' and '.join(names)} that varies within subjects can be "
            f"fitted apart, and {unfit[0]!r} is none. Here there are: "
            f"{', '.join(within) or 'none'}.",
            "Change {by}.",
        )
    return tuple(dict.fromkeys(by))


def _matched(keys: pd.DataFrame, factors: Sequence[Factor], person: Ints) -> pd.DataFrame:
    """The rows whose set size occurs in each of their subject's cells, and in every group."""
    names = [factor.name for factor in factors]
    if "set_size" in names:
        return keys
    cells, sizes = cells_of(keys, factors), keys["set_size"].to_numpy()
    keys = keys[_distinct(cells, person, sizes) == _distinct(cells, person)]
    between = [factor for factor in factors if not factor.paired]
    groups = _distinct(cells_of(keys, between), keys["set_size"].to_numpy())
    if not (is_common := groups == math.prod(shape_of(between))).any():
        raise InputError(
            f"The levels of {' and '.join(names)} have no set size in common, so an effect could "
            "be one of set size.",
            "Choose levels that share one with {level}.",
        )
    return pd.DataFrame(keys[is_common])


def _require_subjects(keys: pd.DataFrame, factors: Sequence[Factor], which: str = "") -> None:
    names = [factor.name for factor in factors]
    present = cells_of(keys.drop_duplicates([*dict.fromkeys([*SUBJECT, *names])]), factors)
    counts = np.bincount(present, minlength=math.prod(shape_of(factors)))
    for levels, n in zip(itertools.product(*(f.levels for f in factors)), counts, strict=True):
        cell = " with ".join(map("{} = {}".format, names, levels))
        if not n and not which:
            raise InputError(
                f"No trial has {cell}, so the factors' effects cannot be told apart.",
                "Drop a factor from {across}, or choose levels that cross with {level}.",
            )
        if n < 2:
            raise InputError(
                f"A contrast needs at least 2 subjects in each cell, and {cell} has {n}{which}.",
                "Choose other levels with {level}, or see one subject's estimates with `fit "
                "{intervals}`.",
            )
