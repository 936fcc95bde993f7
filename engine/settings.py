"""Settings declared once. Options, forms and the equivalent command line all derive from them.

A field is an `int`, `float`, `str` or `bool`, one of the first three `| None`, or a tuple of them.
"""

import dataclasses
import functools
import inspect
import math
import numbers
import typing
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from wmtui.engine.errors import InputError

T = TypeVar("T")
Columns = Literal["conditions", "factors", "covariates"]
"""What a setting names. Factors are the conditions, with set size and study."""
_KINDS: dict[type, tuple[type, str]] = {
    int: (numbers.Integral, "a whole number"),
    float: (numbers.Real, "a number"),
    str: (str, "text"),
    bool: (bool, "yes or no"),
}
_TRUTH = {"yes": True, "true": True, "no": False, "false": False}


def setting(
    default: T,
    help: str,
    *,
    low: float | None = None,
    high: float | None = None,
    choices: tuple[Any, ...] = (),
    option: str | None = None,
    is_file: bool = False,
    columns: Columns | None = None,
) -> T:
    """A dataclass field. `option` renames it on the command line, as `--model` for `models`."""
    details = {"low": low, "high": high, "choices": choices, "is_file": is_file}
    wording = {"help": help, "option": option, "columns": columns}
    return dataclasses.field(default=default, metadata={**wording, **details})


@dataclass(frozen=True)
class Field:
    """One setting's declaration."""

    name: str
    kind: type
    many: bool
    optional: bool
    default: Any
    help: str
    option: str
    low: float | None
    high: float | None
    choices: tuple[Any, ...]
    is_file: bool
    columns: Columns | None

    @property
    def separator(self) -> str:
        """Between a tuple's items. Free text may hold commas, as `p_target=0.9,0.6` does."""
        return ";" if self.kind is str and not self.choices else ","

    def parse(self, text: str) -> Any:
        """The value that a person typed."""
        if self.many:
            parts = text.split(self.separator)
            return tuple(self.parse_one(part) for part in parts if part.strip())
        return None if self.optional and not text.strip() else self.parse_one(text)

    def from_word(self, word: str) -> Any:
        """The value of the word after its option. In free text, a comma or a space may matter."""
        return word if self.kind is str and not self.choices else self.parse(word)

    def parse_one(self, text: str) -> Any:
        try:
            return _TRUTH[text.strip().lower()] if self.kind is bool else self.kind(text.strip())
        except (KeyError, ValueError):
            raise InputError(f"{self.option} must be {_KINDS[self.kind][1]}: {text!r}.") from None

    def format(self, value: Any) -> str:
        """The inverse of `parse`."""
        if value is None:
            return ""
        if self.kind is bool:
            return "yes" if value else "no"
        return self.separator.join(map(str, value)) if self.many else str(value)

    def checked(self, value: Any) -> Any:
        """The value in its declared type, so that equal settings compare and print alike."""
        if value is None and self.optional:
            return None
        if not self.many:
            return self._checked_one(value)
        single = isinstance(value, str) or not isinstance(value, Iterable)
        return tuple(map(self._checked_one, [value] if single else value))

    def _checked_one(self, value: Any) -> Any:
        accepted, description = _KINDS[self.kind]
        if not isinstance(value, accepted) or (self.kind is float and not math.isfinite(value)):  # type: ignore[arg-type]
            raise InputError(f"{self.option} must be {description}: {value!r}.")
        value = self.kind(value)
        if self.choices and value not in self.choices:
            choices = ", ".join(map(str, self.choices))
            raise InputError(f"{self.option} must be one of {choices}: {value!r}.")
        if self.low is not None and value < self.low:
            raise InputError(f"{self.option} must be at least {self.low:,}: {value}.")
        if self.high is not None and value > self.high:
            raise InputError(f"{self.option} must be at most {self.high:,}: {value}.")
        return value


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Base of the frozen dataclasses whose fields come from `setting`."""

    def __post_init__(self) -> None:
        for field in fields_of(type(self)):
            object.__setattr__(self, field.name, field.checked(getattr(self, field.name)))

    def arguments(self) -> list[str]:
        """The command-line words for every value that is not the default."""
        words = []
        for field in fields_of(type(self)):
            value = getattr(self, field.name)
            if value == field.default:
                continue
            if field.kind is bool:
                words.append(field.option if value else f"--no-{field.option[2:]}")
            elif field.many and field.kind is str:
                words += [word for item in value for word in (field.option, item)]
            else:
                words += [field.option, field.format(value)]
        return words

    def files(self) -> list[tuple[str, Path]]:
        """The files that it names, each after its option."""
        named = [(field, getattr(self, field.name)) for field in fields_of(type(self))]
        return [(f.option, Path(name).expanduser()) for f, name in named if f.is_file and name]

    @classmethod
    def from_arguments(cls, words: Iterable[str]) -> Self:
        """The inverse of `arguments`."""
        fields = {field.option: field for field in fields_of(cls)}
        given: list[tuple[Field, Any]] = []
        remaining = iter(words)
        for word in remaining:
            field = fields.get(word) or fields.get(word.replace("--no-", "--", 1))
            if field is None:
                raise InputError(f"There is no option {word}. There are {', '.join(fields)}.")
            if field.kind is bool:
                given.append((field, word == field.option))
            else:
                given.append((field, field.from_word(next(remaining, ""))))
        return cls(**gathered(given))


@dataclass(frozen=True, kw_only=True)
class AnalysisSettings(Settings):
    seed: int = setting(1, "Seed of every random draw.", low=0, high=2**63 - 1)


def gathered(given: Iterable[tuple[Field, Any]]) -> dict[str, Any]:
    """Values by name. A field given several times takes all its values, or else is refused."""
    values: dict[Field, list[Any]] = {}
    for field, value in given:
        values.setdefault(field, []).append(field.checked(value))
    for field, own in values.items():
        if not field.many:
            require_one(field.option, [field.format(value) for value in own])
    return {field.name: sum(own, ()) if field.many else own[0] for field, own in values.items()}


def require_one(option: str, texts: Sequence[str]) -> None:
    """Refuses different values for an option that takes one, since all but one would be lost."""
    if len(distinct := dict.fromkeys(texts)) > 1:
        both = " and ".join(map(repr, distinct))
        raise InputError(f"{option} takes one value, and was given {both}. Keep one.")


def option_for(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def fields_of(settings: type[Settings]) -> tuple[Field, ...]:
    return _fields_of(typing.cast(Any, settings))


@functools.cache
def _fields_of(settings: Any) -> tuple[Field, ...]:
    hints = typing.get_type_hints(settings)
    fields = []
    for field in dataclasses.fields(settings):
        hint = hints[field.name]
        members = typing.get_args(hint)
        option = field.metadata["option"] or option_for(field.name)
        fields.append(
            Field(
                name=field.name,
                kind=members[0] if members else hint,
                many=typing.get_origin(hint) is tuple,
                optional=type(None) in members,
                default=field.default,
                **{**field.metadata, "option": option},
            )
        )
    # A class's own settings come before those it inherits, and so the seed comes last.
    owners = [inspect.get_annotations(base) for base in settings.__mro__]
    order = [name for names in owners for name in names]
    return tuple(sorted(fields, key=lambda field: order.index(field.name)))
