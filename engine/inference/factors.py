"""What a contrast compares: the levels of one column, within subjects or between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.table import Fits, fit_trials, trials_in
from wmtui.engine.inference.conditions import (
    conditions_to_fit_apart,
    describes_people,
    is_named_factor,
    levels_of,
    likely_conditions,
    pooled_conditions,
)
from wmtui.engine.models.parameters import DEGREES
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.circular import circular_mean, nearest_turn, unwrapped
from wmtui.engine.numerics.statistics import mean
from wmtui.engine.trials import SUBJECT, CircularTrials, Groups, Subject
from wmtui.engine.trials.levels import level_named
from wmtui.engine.work import Runner, Work

MOST_LEVELS = 12
PAIRINGS = ("auto", "paired", "independent")


@dataclass(frozen=True, eq=False)
class Factor:
    name: str
    levels: tuple[str, ...]
    paired: bool
    people: pd.DataFrame
    """The labels that tell one person from another, a row each."""
    set_sizes: tuple[int, ...]
    period: int
    """Angles are in degrees of this period: the data's, or 360 where studies differ."""
    mixed_periods: bool
    by: tuple[str, ...]
    """The other conditions whose cells are fitted apart, and their estimates averaged."""
    pooled: tuple[str, ...]
    """The rest, whose trials are fitted together."""
    too_sparse: tuple[str, ...]
    """Those of the pooled that would have been fitted apart, had their cells been large enough."""
    other_trials: int
    """Left out, since they have another level or none."""
    unpaired_subjects: int
    unmatched_trials: int
    """Left out, since their set size is missing at another level."""
    passed_over: tuple[str, ...] = ()
    """Where no column was named: the likelier ones that could not be compared."""
    alternatives: tuple[str, ...] = ()
    """And the less likely ones."""

    @cached_property
    def subjects(self) -> list[Subject]:
        """Each person as a subject. Empty where people are matched across studies."""
        if "study" not in self.people:
            return []
        return list(map(Subject, self.people["study"].tolist(), self.people["subject"].tolist()))

    def places(self, keys: pd.DataFrame) -> tuple[Ints, Ints]:
        """The person and the level of each row."""
        people = pd.MultiIndex.from_frame(self.people)
        person = people.get_indexer(pd.MultiIndex.from_frame(keys[self.people.columns]))
        return person, pd.Index(self.levels).get_indexer(pd.Index(keys[self.name].astype(str)))

    def fit(self, trials: CircularTrials, choice: ModelChoice, runner: Runner | None) -> Work[Fits]:
        """The fits from which `scores` come."""
        by, person = [self.name, *self.by], list(self.people.columns)
        return fit_trials(trials, choice, by, runner=runner, assess=False, person=person)

    def scores(self, fits: Fits, name: str) -> tuple[Floats, Bools]:
        """One quantity, (people, levels), and whose average lacks one of their cells.

        NaN where there is no estimate.
        """
        estimates, quantity = fits.usable(name), fits.model.quantities[name]
        if quantity.unit == DEGREES:
            estimates = estimates * self.period / fits.periods
        averaged = list(fits.keys.columns.difference([*SUBJECT, self.name]))
        cell = Groups.of(fits.keys, averaged).of_rows if averaged else np.zeros_like(fits.n)
        grid = np.full((len(self.people), len(self.levels), cell.max() + 1), np.nan)
        person, level = self.places(fits.keys)
        grid[person, level, cell] = estimates
        if quantity.is_direction:
            scores = self._aligned(mean_over_cells(unwrapped(grid, self.period), self.paired))
        else:
            scores = mean_over_cells(grid, self.paired)
        # A cell that no one can estimate, as swaps with one item, is nobody's loss.
        possible = ~np.asarray(np.isnan(grid).all(axis=(0, 1)))
        counted = np.broadcast_to(_counted_cells(grid, self.paired), grid.shape)
        lacking = possible[cell] & ~counted[person, level, cell] & ~np.isnan(scores[person, level])
        return scores, np.bincount(person[lacking], minlength=len(scores)) > 0

    def _aligned(self, directions: Floats) -> Floats:
        """Directions, (people, levels), turned so that differences go the short way round."""
        centres = circular_mean(directions, self.period, axis=0)
        centres = nearest_turn(centres, centres[0, 0], self.period)
        if self.paired:
            centres = centres + circular_mean(directions - centres, self.period)
        return np.asarray(nearest_turn(directions, centres, self.period))


def mean_over_cells(estimates: Floats, paired: bool) -> Floats:
    """(people, levels, cells) to (people, levels), over the same cells at each level.

    An estimate missing on one side alone would otherwise pass for an effect.
    """
    return np.asarray(mean(estimates, _counted_cells(estimates, paired)))


def _counted_cells(estimates: Floats, paired: bool) -> Bools:
    defined = ~np.isnan(estimates)
    # Groups are judged as a whole. A level with no estimate at all holds no other level back.
    measured = np.asarray(defined if paired else defined.any(axis=0, keepdims=True))
    return np.asarray((measured | ~measured.any(axis=2, keepdims=True)).all(axis=1, keepdims=True))


def choose_factor(
    trials: CircularTrials,
    name: str | None,
    levels: Sequence[str],
    pairing: str,
    by: Sequence[str] | None = None,
) -> tuple[Factor, CircularTrials]:
    """The factor, and the trials that bear on it.

    With no name: a likely condition, else set size, else study, else any condition. `by` names
    the conditions to fit apart, which are otherwise chosen from the design.
    """
    if name is not None:
        if name not in (known := (*trials.conditions, "set_size", "study")):
            raise InputError(
                f"There is no column {name!r} to compare. Choose from {', '.join(known)}."
            )
        return _factor(trials, name, levels, pairing, by)
    ranked = [*likely_conditions(trials), "set_size", "study", *trials.conditions]
    candidates = [
        each
        for each in dict.fromkeys(ranked)
        if each not in (by or ())
        if len(present := levels_of(trials, each)) > 1
        if all(level_named(text, present) in present for text in levels)
    ]
    if not candidates:
        wanted = f"the levels {', '.join(levels)}" if levels else "two levels to compare"
        raise InputError(
            f"No condition, set size or study has {wanted}.",
            "Name a file's column with {condition}.",
        )
    refusals = []
    # A column named for the purpose is never passed over.
    for rank, candidate in enumerate(candidates[: 1 if is_named_factor(candidates[0]) else None]):
        try:
            factor, chosen = _factor(trials, candidate, levels, pairing, by)
        except InputError as refusal:
            refusals.append(refusal)
        else:
            passed, others = tuple(candidates[:rank]), tuple(candidates[rank + 1 :])
            return replace(factor, passed_over=passed, alternatives=others), chosen
    raise refusals[0]


def _chosen_levels(present: list[str], name: str, wanted: Sequence[str]) -> tuple[str, ...]:
    wanted = [level_named(text, present) for text in wanted]
    if unknown := [level for level in wanted if level not in present]:
        raise InputError(f"{name} has no level {unknown[0]!r}. It has {', '.join(present[:30])}.")
    levels = tuple(dict.fromkeys(wanted or present))
    if not 2 <= len(levels) <= MOST_LEVELS:
        raise InputError(
            f"A contrast takes 2 to {MOST_LEVELS} levels, and {name} has {len(levels)} here.",
            "Choose them with {level}, or another column with {across}.",
        )
    return levels


def _factor(
    trials: CircularTrials,
    name: str,
    wanted: Sequence[str],
    pairing: str,
    by: Sequence[str] | None,
) -> tuple[Factor, CircularTrials]:
    levels = _chosen_levels(levels_of(trials, name), name, wanted)
    cells = trials.groups([*dict.fromkeys([*SUBJECT, name, "set_size"])])
    keys = cells.keys[cells.keys[name].astype(str).isin(levels)]
    other_trials = len(trials) - int(cells.sizes[keys.index].sum())
    identity = ["subject"] if name == "study" and pairing == "paired" else [*SUBJECT]
    attended = keys.groupby(identity, observed=True)[name].transform("nunique")
    paired = _is_paired(keys[identity].assign(levels=attended), name, pairing)
    if paired and pairing == "auto" and describes_people(name, levels):
        raise InputError(
            f"{name} sounds like a kind of person, yet the same identifiers occur at several of "
            "its levels.",
            "Give {pairing} independent if each group was numbered by itself, or {pairing} paired "
            "if they are the same people.",
        )
    unpaired = len(keys.loc[attended < 2, identity].drop_duplicates()) if paired else 0
    keys = keys[attended > 1] if paired else keys
    matched = keys[_matched(keys, name, identity if paired else None)]
    _require_subjects(matched, name, levels, bool(len(keys) and not len(matched)))
    chosen = trials_in(trials, cells, np.isin(np.arange(len(cells)), matched.index))
    periods = {trials.periods[study] for study in matched["study"].unique()}
    apart = conditions_to_fit_apart(chosen, name) if by is None else _crossing(chosen, name, by)
    pooled = pooled_conditions(chosen, [name, *apart])
    likely = likely_conditions(chosen) if pooled and by is None else []
    factor = Factor(
        name,
        levels,
        paired,
        people=Groups.of(matched, identity if paired else [*dict.fromkeys([*SUBJECT, name])]).keys,
        set_sizes=tuple(np.unique(matched["set_size"]).tolist()),
        period=max(periods),
        mixed_periods=len(periods) > 1,
        by=apart,
        pooled=pooled,
        too_sparse=tuple(each for each in pooled if each in likely),
        other_trials=other_trials,
        unpaired_subjects=unpaired,
        unmatched_trials=int(cells.sizes[keys.index].sum()) - len(chosen),
    )
    return factor, chosen


def _crossing(trials: CircularTrials, name: str, by: Sequence[str]) -> tuple[str, ...]:
    within = pooled_conditions(trials, [name]) if by else ()
    if unfit := [each for each in by if each not in within]:
        raise InputError(
            f"Only a condition other than {name} that varies within subjects can be fitted apart, "
            f"and {unfit[0]!r} is none. Here there are: {', '.join(within) or 'none'}.",
            "Change {by}.",
        )
    return tuple(dict.fromkeys(by))


def _is_paired(people: pd.DataFrame, name: str, pairing: str) -> bool:
    repeated = people.drop_duplicates()["levels"] > 1
    if pairing == "paired" and not repeated.any():
        raise InputError(
            f"No subject has two levels of {name}, so nothing can be paired.", "Drop {pairing}."
        )
    if pairing == "auto" and 0 < repeated.mean() <= 0.5:
        raise InputError(
            f"{repeated.sum():,} of {len(repeated):,} subjects have several levels of {name}, and "
            "the rest have one.",
            "Give {pairing} paired to test those alone, or {pairing} independent if an identifier "
            "names a different person at each level.",
        )
    return pairing != "independent" and bool(repeated.any())


def _matched(keys: pd.DataFrame, name: str, identity: list[str] | None) -> "pd.Series[bool]":
    """The cells whose set size occurs at every level: of that subject, if paired."""
    if name == "set_size":
        return pd.Series(True, keys.index)
    found = keys.groupby([*(identity or ()), "set_size"], observed=True)[name].transform("nunique")
    if identity is None:
        return found == keys[name].nunique()
    return found == keys.groupby(identity, observed=True)[name].transform("nunique")


def _require_subjects(
    keys: pd.DataFrame, name: str, levels: Sequence[str], confounded: bool
) -> None:
    if confounded:
        raise InputError(
            f"The levels of {name} have no set size in common, so an effect could be one of set "
            "size.",
            "Choose levels that share one with {level}.",
        )
    counts = keys.drop_duplicates([*SUBJECT, name])[name].astype(str).value_counts()
    for level in levels:
        if (subjects := counts.get(level, 0)) < 2:
            raise InputError(
                f"A contrast needs at least 2 subjects at each level, and {name} = {level} has "
                f"{subjects}.",
                "Choose other levels with {level}, or see one subject's estimates with `fit "
                "{intervals}`.",
            )
