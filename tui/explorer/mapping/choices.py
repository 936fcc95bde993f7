"""Which options the mapping screen offers, and what changing one does to the others."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from wmtui.datasets.options import DEFAULTS, EXCLUSIVE, NONE, FileOptions
from wmtui.engine.settings import Field, fields_of
from wmtui.tui.document.kinds import PRESENTERS

FIELDS = {field.name: field for field in fields_of(FileOptions)}
_BY_OPTION = {field.option: name for name, field in FIELDS.items()}
COLUMNS = (
    *("subject", "study", "set_size", "target", "response", "error"),
    *("change", "answer", "correct", "base_rate"),
    *("x", "y", "x_response", "y_response", "trial", "block"),
)
COLUMN_LISTS = ("non_targets", "conditions", "distances", "places")
_OF_EVERY_KIND = (
    *("conditions", "rename", "label", "trial", "block", "subject_file", "subject_pattern"),
    *("study", "sheet", "recode", "merge_labels", "drop_repeats", "accept"),
)
OFFERED = {kind: ("subject", *each.options, *_OF_EVERY_KIND) for kind, each in PRESENTERS.items()}


def text_of(options: FileOptions, name: str) -> str:
    """Empty for an option that is left at its default."""
    field, value = FIELDS[name], getattr(options, name)
    if value == field.default:
        return ""
    return "yes" if field.kind is bool else field.format(value)


def alternatives(field: Field, columns: Sequence[str]) -> list[str]:
    """What the arrow keys go through, starting from automatic."""
    if field.kind is bool:
        return ["", "yes"]
    if field.name in COLUMNS:
        return ["", *columns, NONE]
    return ["", *map(str, field.choices)] if field.choices else []


def changed(options: FileOptions, name: str, text: str) -> FileOptions:
    """With one option as it was typed, or at its default. May raise InputError."""
    field = FIELDS[name]
    return _with_value(options, name, field.parse(text) if text else field.default)


def with_words(options: FileOptions, words: Sequence[str]) -> FileOptions:
    """With a remedy's command-line words, which add to a list and replace any other value."""
    given = FileOptions.from_arguments(words)
    for name in (_BY_OPTION[word] for word in words if word in _BY_OPTION):
        value = getattr(given, name)
        if FIELDS[name].many and FIELDS[name].kind is str:
            value = tuple(dict.fromkeys([*getattr(options, name), *value]))
        options = _with_value(options, name, value)
    return options


def _with_value(options: FileOptions, name: str, value: object) -> FileOptions:
    """The latest choice wins over any that it contradicts."""
    changes: dict[str, Any] = {name: value}
    if value and value != NONE:
        changes |= {other: None for pair in EXCLUSIVE if name in pair for other in pair} | changes
    if name == "doubled" and value:
        changes["period"] = 180
    if name == "period" and value != 180:
        changes["doubled"] = False
    return replace(options, **changes)


def for_kind(options: FileOptions, kind: str) -> FileOptions:
    others = (name for name in FIELDS if name not in OFFERED[kind])
    return replace(options, **{name: getattr(DEFAULTS, name) for name in others})


def for_other_files(options: FileOptions) -> FileOptions:
    """Without the answers to findings, which would silence the checks of files not yet seen."""
    return replace(options, recode=(), merge_labels=False, drop_repeats=False, accept=())


def asked_for(message: str) -> list[str]:
    """The options that a message names, in its order."""
    return [_BY_OPTION[word] for word in re.findall(r"--[a-z-]+", message) if word in _BY_OPTION]


def filters_in(message: str) -> list[str]:
    """The filters that a message advises."""
    return re.findall(r"--where '([^']+)'", message)
