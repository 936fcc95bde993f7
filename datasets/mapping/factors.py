"""The other columns that travel with the trials: conditions, details and covariates."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from wmtui.datasets.files.cells import parse_numbers, text_of
from wmtui.datasets.mapping.columns import expand
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.names import key, roles_of, some_of
from wmtui.engine.trials.levels import without_noise

MOST_LEVELS = 24
_MOST_LABELS = 2_000
"""Text with more values is a timestamp or the like. Rounding error can also spell a level anew."""
_GLANCE = 2_000
_LEVELS_OF_PEOPLE = 6
"""A number that describes people and has more values, as age does, is no grouping."""


def labelled_columns(rows: Rows, used: Collection[str] = ()) -> dict[str, pd.Categorical]:
    """The unused columns that have few values."""
    found = {name: _few_labels(rows, name) for name in rows.table.columns if name not in used}
    return {name: labels for name, labels in found.items() if labels is not None}


def _glance(rows: Rows, column: str) -> Any:
    """The distinct values in the first rows that are kept."""
    first = np.flatnonzero(rows.keep[: 50 * _GLANCE])[:_GLANCE]
    return pd.unique(rows.table.columns[column][first])


def _few_labels(rows: Rows, column: str) -> pd.Categorical | None:
    some = _glance(rows, column)
    if len(some) > 500 or len(set(without_noise(map(text_of, some)).values())) > MOST_LEVELS:
        return None
    labels = any_labels(rows, column)
    return labels if labels is not None and len(labels.categories) <= MOST_LEVELS else None


def any_labels(rows: Rows, column: str) -> pd.Categorical | None:
    if len(_glance(rows, column)) > _GLANCE / 2:
        return None
    distinct = pd.unique(rows.kept(rows.table.columns[column]))
    return rows.labels(column) if len(distinct) <= _MOST_LABELS else None


def other_columns(
    rows: Rows, used: Collection[str], few: dict[str, pd.Categorical], of_people: Collection[str]
) -> tuple[dict[str, Any], list[str]]:
    """Their values by name, and the factors among them that are no conditions."""
    chosen = expand(rows.table, rows.options.conditions, "--condition")
    found: dict[str, Any] = {name: rows.labels(name) for name in chosen}
    details, lost = [], []
    for name in (name for name in rows.table.columns if name not in (*used, *chosen)):
        labels = few.get(name)
        levels = math.inf if labels is None else len(labels.categories)
        if levels == 1 and key(name) != "condition":
            continue
        is_measured = levels > (_LEVELS_OF_PEOPLE if name in of_people else MOST_LEVELS)
        is_condition = not chosen and roles_of(name) <= {"block"} and not name.isdecimal()
        if is_measured and (numbers := _numbers(rows, name)) is not None:
            found[name] = numbers
        elif labels is not None and is_condition:
            found[name] = labels
        elif (labels := any_labels(rows, name) if labels is None else labels) is not None:
            found[name] = labels
            details.append(name)
        else:
            lost.append(name)
    if lost:
        rows.notes.append(f"Text with too many values was not kept: {some_of(lost)}.")
    return found, details


def _numbers(rows: Rows, column: str) -> Any:
    if parse_numbers(list(map(text_of, _glance(rows, column)[:50])))[1].mean() > 0.2:
        return None
    values, unreadable = rows.table.numbers(column, rows.options.missing)
    return None if (unreadable & rows.keep).any() else rows.kept(values)
