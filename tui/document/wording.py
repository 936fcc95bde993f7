"""Numbers and lists as they appear in sentences and tables."""

import math
from collections.abc import Iterable, Sequence

UNDEFINED = "–"


def number(value: float, spec: str = ".2f") -> str:
    """`spec` is a format specification, or "p" for a p-value."""
    if math.isnan(value):
        return UNDEFINED
    if spec == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    text = format(value, spec)
    return text.removeprefix("-") if not text.strip("-0.%") else text


def p_value(value: float, name: str = "p") -> str:
    return f"{name} < 0.001" if value < 0.001 else f"{name} = {number(value, 'p')}"


def interval(low: float, high: float, spec: str = ".2f") -> str:
    return f"[{number(low, spec)}, {number(high, spec)}]"


def count(n: int, singular: str, plural: str = "") -> str:
    return f"{n:,} {singular if n == 1 else plural or singular + 's'}"


def listing(items: Iterable[object], most: int = 12) -> str:
    """`1, 2 and 4`, cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def set_size_phrase(set_sizes: Sequence[int]) -> str:
    return f"{'set sizes' if len(set_sizes) > 1 else 'set size'} {listing(set_sizes)}"


def column_name(name: str) -> str:
    """A column as a sentence or an axis names it. A file with no header has only numbers."""
    if name == "set_size":
        return "set size"
    return f"column {name}" if name.isdecimal() else name


def column_listing(names: Iterable[str], most: int = 12) -> str:
    return listing(map(column_name, names), most)


def level_phrase(column: str, level: str) -> str:
    """A level by itself if it is a word, and otherwise after its column's name."""
    if len(level) > 1 and level[0].isalpha():
        return level
    name = column_name(column)
    return f"{name} = {level}" if name[-1:].isdecimal() else f"{name} {level}"
