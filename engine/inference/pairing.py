"""Each factor's levels, and whether the same people are at several of them."""

from collections.abc import Mapping, Sequence

import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.inference.conditions import describes_people
from wmtui.engine.inference.factors import Factor
from wmtui.engine.trials import SUBJECT
from wmtui.engine.trials.levels import level_named

MOST_LEVELS = 12
PAIRINGS = ("auto", "paired", "independent")
Levels = Mapping[str, tuple[str, ...]]


def chosen_levels(present: Mapping[str, list[str]], wanted: Sequence[str]) -> Levels:
    """A text is a level of one of the columns, or `COLUMN=LEVEL`. By default, all are chosen."""
    named: dict[str, list[str]] = {name: [] for name in present}
    for text in wanted:
        name, level = _level(present, text)
        named[name].append(level)
    chosen = {name: tuple(dict.fromkeys(named[name] or present[name])) for name in present}
    for name, levels in chosen.items():
        if not 2 <= len(levels) <= MOST_LEVELS:
            raise InputError(
                f"A contrast takes 2 to {MOST_LEVELS} levels, and {name} has {len(levels)} here.",
                "Choose them with {level}, or another column with {across}.",
            )
    return chosen


def _level(present: Mapping[str, list[str]], text: str) -> tuple[str, str]:
    found = {name: level_named(text, own) for name, own in present.items()}
    found = {name: level for name, level in found.items() if level in present[name]}
    column, _, rest = text.partition("=")
    if not found and column in present:
        return _level({column: present[column]}, rest)
    if not found:
        raise InputError(
            " ".join(
                f"{name} has no level {text!r}. It has {', '.join(own[:30])}."
                for name, own in present.items()
            )
        )
    if len(found) > 1:
        raise InputError(
            f"{text!r} is a level of {' and '.join(found)}. Write it as {next(iter(found))}={text}."
        )
    return found.popitem()


def with_pairing(keys: pd.DataFrame, levels: Levels, pairing: str) -> tuple[Factor, ...]:
    """`keys` has a row for each of a subject's cells.

    Among several factors, `independent` speaks of those that sound like kinds of people.
    """
    kinds = [name for name in levels if describes_people(name, levels[name])]
    apart: list[str] = []
    if pairing == "independent" and not (apart := kinds if len(levels) > 1 else list(levels)):
        raise InputError(
            f"Nothing says which of {' and '.join(levels)} has different people at each level.",
            "Give each person an identifier of their own and drop {pairing}, or call that column "
            "`group`.",
        )
    identity = ["subject"] if "study" in levels and pairing == "paired" else [*SUBJECT]
    people = keys.groupby([*dict.fromkeys([*identity, *apart])], observed=True)
    repeated = {name: people[name].nunique().to_numpy() > 1 for name in levels}
    for name, own in repeated.items():
        if pairing != "paired" and 0 < own.mean() <= 0.5:
            raise InputError(
                f"{own.sum():,} of {len(own):,} subjects have several levels of {name}, and the "
                "rest have one.",
                "Give {pairing} paired to test those alone, or {pairing} independent if an "
                "identifier names a different person at each level.",
            )
        if pairing == "auto" and own.any() and name in kinds:
            raise InputError(
                f"{name} sounds like a kind of person, yet the same identifiers occur at several "
                "of its levels.",
                "Give {pairing} independent if each group was numbered by itself, or {pairing} "
                "paired if they are the same people.",
            )
    if pairing == "paired" and not any(own.any() for own in repeated.values()):
        raise InputError(
            f"No subject has two levels of {' or '.join(levels)}, so nothing can be paired.",
            "Drop {pairing}.",
        )
    return tuple(Factor(name, levels[name], bool(repeated[name].any())) for name in levels)


def identity_of(factors: Sequence[Factor]) -> list[str]:
    """The columns that tell one person from another."""
    within = [factor.name for factor in factors if factor.paired]
    columns = dict.fromkeys([*SUBJECT, *(factor.name for factor in factors)])
    return [name for name in columns if name not in within]
