"""Which column plays which part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from wmtui.datasets.blocks import blocks
from wmtui.datasets.dataset import Kind
from wmtui.datasets.files.cells import NUMBER, is_missing, parse_numbers
from wmtui.datasets.files.table import Table
from wmtui.datasets.names import LABELS, candidates, key, roles_of
from wmtui.datasets.options import NONE, FileOptions
from wmtui.engine.errors import InputError
from wmtui.engine.trials import KINDS, SUBJECT, natural_order

_OF_CHANGES = ("change", "answer", "correct", "base_rate")
"""Only their tidy names are recognised, and never `correct`."""
ROLES: dict[Kind, tuple[str, ...]] = {
    "circular": ("subject", "study", "set_size", "target", "response", "error", "trial", "block"),
    "change": ("subject", "study", "set_size", *_OF_CHANGES, "trial", "block"),
    "location": ("subject", "study", "x", "y", "x_response", "y_response", "trial", "block"),
}
_OPTIONS = {
    "circular": ("unit", "period", "non_targets"),
    "change": ("display",),
    "location": ("center", "radius", "probes"),
}
_MOST_STUDIES = 100


def option(role: str) -> str:
    return f"--{role.replace('_', '-')}"


@dataclass
class Columns:
    """What the options name, and what is recognised for the rest."""

    kind: Kind
    chosen: dict[str, str] = field(default_factory=dict)
    recognised: set[str] = field(default_factory=set)
    """The roles that no option gave."""
    doubts: dict[str, list[str]] = field(default_factory=dict)
    """The roles that several columns could play."""
    non_targets: list[str] = field(default_factory=list)
    distances: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    subject: str = ""
    """The column of subjects, which like that of files may have been added to the table."""
    file: str = ""
    are_files_people: bool = False
    """Whether each file is taken for a subject, for want of any word on it."""

    def forget(self, role: str) -> None:
        self.chosen.pop(role, None)
        self.doubts.pop(role, None)
        self.recognised.discard(role)

    @property
    def used(self) -> set[str]:
        """The columns that the trials hold in another form. Blocks, base rates and trials stay."""
        own = {*KINDS[self.kind].measures, *SUBJECT, "response", "correct"} - {"base_rate"}
        roles = [name for role, name in self.chosen.items() if role in own]
        items = (*self.non_targets, *self.distances, *self.places[1:])
        return {*roles, *items, self.subject, self.file}


def propose(table: Table, options: FileOptions) -> Columns:
    given = {
        role: table.find(name, option(role))
        for role in dict.fromkeys(sum(ROLES.values(), ()))
        if (name := getattr(options, role)) not in (None, NONE)
    }
    free = [name for name in table.columns if name not in given.values()]
    usable = [name for name in free if roles_of(name) and _has_values(table, name)]
    columns = Columns(_kind(given, usable, free, options), given)
    for role in ROLES[columns.kind]:
        if getattr(options, role) is None and not _is_ruled_out(role, options):
            _recognise(columns, role, table, free if role in _OF_CHANGES else usable)
    if columns.kind == "circular":
        _prefer_one_measure(columns, options)
        columns.non_targets = _non_targets(table, options, usable)
        columns.places = expand(table, options.places, "--places")
        columns.distances = expand(table, options.distances, "--distances")
        recognised = natural_order(candidates("distances", table.columns))
        is_given = options.places or options.distances
        if not is_given and len(recognised) == len(columns.non_targets):
            columns.distances = recognised
    if columns.kind != "location":
        # They only order the trials, and the rows can do that where these are in doubt.
        for role in ("trial", "block"):
            columns.doubts.pop(role, None)
    return columns


def expand(table: Table, wanted: Sequence[str], option: str) -> list[str]:
    """Columns from names, numbers, ranges such as `8-12` and patterns, with commas between."""
    found: list[str] = []
    for words in wanted:
        for word in [words] if words in table.columns else filter(str.strip, words.split(",")):
            word = word.strip()
            if word in table.columns:
                found.append(word)
            elif ends := re.fullmatch(r"(\d{1,4})-(\d{1,4})", word):
                numbers = range(int(ends[1]), int(ends[2]) + 1) or [word]
                found += [table.find(str(number), option) for number in numbers]
            elif word != NONE:
                found += _matching(table, word) or [table.find(word, option)]
    return list(dict.fromkeys(found))


def _matching(table: Table, word: str) -> list[str]:
    """By a pattern, or else as the stem of numbered columns, as mixtur takes non-targets."""
    names = [name for name in table.columns if fnmatchcase(name.lower(), word.lower())]
    if not names and key(word).isalpha() and key(word) not in map(key, table.columns):
        names = [name for name in table.columns if re.fullmatch(rf"{key(word)}\d+", key(name))]
    return natural_order(names)


def _has_values(table: Table, column: str) -> bool:
    """Whether it holds labels, or numbers, as the role that its name suggests would need."""
    cells = table.columns[column]
    if not isinstance(cells, pd.Categorical):
        return any(not np.isnan(cells[at]).all() for at in blocks(len(cells)))
    if roles_of(column).isdisjoint(LABELS):
        texts = list(cells.categories[:1_000])
        is_list = any(re.match(r"""([\w.]*[\[(]|['"=\s])*[-+−.,]*\d""", text) for text in texts)
        return is_list or not np.isnan(parse_numbers(texts)[0]).all()
    return not all(map(is_missing, cells.categories))


def _is_worded(table: Table, column: str) -> bool:
    cells = table.columns[column]
    return isinstance(cells, pd.Categorical) and not any(map(NUMBER.fullmatch, cells.categories))


def _kind(
    given: dict[str, str], usable: Sequence[str], free: Sequence[str], options: FileOptions
) -> Kind:
    named = [*given, *(name for own in _OPTIONS.values() for name in own if getattr(options, name))]
    kinds_of = {name: [k for k in ROLES if name in (*ROLES[k], *_OPTIONS[k])] for name in named}
    possible = [kind for kind in ROLES if all(kind in own for own in kinds_of.values())]
    if not possible:
        first = min(named, key=lambda name: len(kinds_of[name]))
        second = next(name for name in named if kinds_of[first][0] not in kinds_of[name])
        one, other = (f"{option(n)} is for {KINDS[kinds_of[n][0]].holds}" for n in (first, second))
        raise InputError(f"{one} and {other}. Give the options of one kind.")
    if len(possible) == 1:
        return possible[0]
    found = {role for name in usable for role in roles_of(name)}
    has_angles = "error" in found or {"target", "response"} <= found
    if {"change", "answer"} <= set(map(key, free)) and not has_angles:
        return "change"
    if (
        "location" in possible
        and {"x", "y"} <= found
        and not (has_angles and ("set_size" in found or "x_response" not in found))
    ):
        return "location"
    return "circular"


def _is_ruled_out(role: str, options: FileOptions) -> bool:
    rivals = {
        "subject": options.subject_pattern,
        "set_size": options.constant_set_size,
        "error": options.response,
        "response": options.error,
        "answer": options.correct,
        "correct": "never recognised",
    }
    return rivals.get(role) not in (None, NONE)


def _recognise(columns: Columns, role: str, table: Table, usable: Sequence[str]) -> None:
    found = (
        [n for n in usable if key(n) == key(role)]
        if role in _OF_CHANGES
        else candidates(role, usable)
    )
    tidy = [name for name in found if key(name) == key(role)]
    # Beside `response_angle`, a bare `response` may be a key press, unless the file is tidy.
    if len(tidy) == 1 and {"target", "response"} <= set(map(key, usable)):
        found = tidy
    if len(found) > 1 and role in ("target", "response", "error"):
        # A mouse button or a flag is no rival to an angle.
        found = [name for name in found if len(pd.unique(table.columns[name])) > 4] or found
    if len(found) > 1 and role not in LABELS:
        # Nor is a word with a number in it, as `face1`, to a plain number.
        found = [name for name in found if not _is_worded(table, name)] or found
    if role == "study":
        found = [name for name in found if len(table.text(name).categories) <= _MOST_STUDIES]
    if len(found) == 1:
        columns.chosen[role] = found[0]
        columns.recognised.add(role)
    elif found:
        columns.doubts[role] = found


def _prefer_one_measure(columns: Columns, options: FileOptions) -> None:
    """Targets with responses say more than errors do: the sign, and often the period."""
    if {"target", "response"} <= set(columns.chosen) and options.error in (None, NONE):
        columns.forget("error")
    elif "error" in columns.chosen:
        columns.forget("response")
        columns.doubts.pop("target", None)


def _non_targets(table: Table, options: FileOptions, usable: Sequence[str]) -> list[str]:
    if options.non_targets:
        return expand(table, options.non_targets, "--non-targets")
    if options.unsigned:
        return []
    families: dict[str, list[str]] = {}
    for name in natural_order(candidates("non_targets", table.columns)):
        families.setdefault(re.sub(r"\d", "", key(name)), []).append(name)
    found = [names for names in families.values() if any(name in usable for name in names)]
    return families.get("nontarget") or (found[0] if len(found) == 1 else [])
