"""Cells as text or as numbers. A column is either float64 or a categorical of trimmed text."""

import json
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from wmtui.engine.numerics.arrays import Bools, Floats

Cells = Floats | pd.Categorical

_WORDS = ("NA", "N/A", "NaN", "-NaN", "None", "Null", "Undefined", "<NA>")
_SIGNS = ("", ".", "-", "--", "–", "—", "?", "[]")
_SPREADSHEET_ERRORS = ("#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?")
MISSING_WORDS = frozenset(
    spelling
    for word in (*_WORDS, *_SIGNS, *_SPREADSHEET_ERRORS)
    for spelling in (word, word.lower(), word.upper())
)
_PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?"
NUMBER = re.compile(_PLAIN.replace(r"\.", "[.,]").replace("[-+]", "[-+−]", 1))
_GROUPED = r"[-+]?[1-9][0-9]{{0,2}}{mark}[0-9]{{3}}"
_MOST_KEYS = 100
_CALL = re.compile(r"\[?(?:(?:np|numpy)\.\w+|array|tensor)\((.*?)(?:, *dtype=[\w.]+)?\)\]?")
_ONE_KEY = re.compile(r"""\{\s*["']([^"']*)["']\s*:\s*([^:{}]*?)\s*\}""")
_WORDS_ROUND_A_NUMBER = re.compile(r"([^\d.,#]*?)([-+−]?\d*[.,]?\d+)([^\d.,]*)")


def cells_of(values: "pd.Series[Any]") -> Cells:
    """Any column in one of the two forms. Whole numbers become text, as long identifiers need."""
    if values.dtype.kind == "f":
        numbers = values.to_numpy(np.float64)
        # R's NA is a signalling NaN, which arithmetic would warn of.
        gaps = np.isnan(numbers)
        is_signalling = gaps.any() and not numbers.view(np.int64)[gaps.argmax()] & 1 << 51
        return np.where(gaps, np.nan, numbers) if is_signalling else numbers
    if values.dtype == object:
        values = values.map(text_of)
    return as_text(values)


def as_text(values: Any) -> pd.Categorical:
    """Blank cells are the empty string."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes, distinct = values.array.codes, values.array.categories
    else:
        codes, distinct = pd.factorize(values)
    return relabelled(codes, [*map(text_of, distinct.tolist()), ""])


def relabelled(codes: Any, labels: Sequence[str]) -> pd.Categorical:
    """`labels[codes]`, where labels may repeat."""
    merged: dict[str, int] = {}
    numbers = [merged.setdefault(label, len(merged)) for label in labels]
    renumbered = np.array(numbers, np.min_scalar_type(-len(merged) - 1))
    categories = pd.Index(list(merged), dtype=object)
    return pd.Categorical.from_codes(renumbered[codes], categories, validate=False)


def without_unused(cells: Cells) -> Cells:
    if not isinstance(cells, pd.Categorical):
        return cells
    is_used = np.bincount(cells.codes, minlength=len(cells.categories)) > 0
    return relabelled(cells.codes, cells.categories.where(is_used, "").tolist())


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, np.ndarray | np.generic):
        return text_of(value.tolist())
    if isinstance(value, list | tuple):
        return f"[{', '.join(text_of(item) or 'NaN' for item in value)}]"
    if isinstance(value, dict):
        return json.dumps(value, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if pd.isna(value):
        return ""
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def is_missing(text: str) -> bool:
    return text.lower() in MISSING_WORDS


def parse_numbers(texts: Sequence[str]) -> tuple[Floats, Bools]:
    """The values, NaN where there is none, and which texts are neither numbers nor missing."""
    cells = pd.Series(texts, dtype="str")
    plain = cells.str.fullmatch(_PLAIN).to_numpy(bool)
    values, unreadable = np.full(len(cells), np.nan), np.zeros(len(cells), bool)
    values[plain] = cells[plain].astype("float64[pyarrow]")
    others = np.flatnonzero(~plain).tolist()
    for index, text in zip(others, _unwrapped([texts[at] for at in others]), strict=True):
        if not is_missing(text):
            values[index] = _typed_number(text)
            unreadable[index] = np.isnan(values[index])
    if np.isnan(values).all() and (numbers := _without_words(texts)):
        return parse_numbers(numbers)
    unreadable |= _grouping_in_doubt(cells, values)
    return np.where(unreadable, np.nan, values), unreadable


def _unwrapped(texts: Sequence[str]) -> list[str]:
    """The values inside `np.float64(12.5)`, and inside `{"angle": 12.5}` if all keys agree."""
    objects = list(map(_ONE_KEY.fullmatch, texts))
    if len({found[1] for found in objects if found}) == 1:
        texts = [found[2] if found else text for text, found in zip(texts, objects, strict=True)]
    return [call[1] if (call := _CALL.fullmatch(text)) else text for text in texts]


def _without_words(texts: Sequence[str]) -> list[str] | None:
    """The texts less the words, if several have a number and the same words stand round each."""
    words, numbers = set(), {}
    for text in filter(re.compile(r"\d").search, texts):
        if not (found := _WORDS_ROUND_A_NUMBER.fullmatch(text)):
            return None
        numbers[text] = found[2]
        # `1 item` goes with `2 items`, but `ms` not with `m`.
        words.add(re.sub(r"(?<=\w{3})s\b|\s", "", f"{found[1]} # {found[3]}".casefold()))
    if len(words) != 1 or len(set(numbers.values())) < 2 or not any(map(str.isalpha, *words)):
        return None
    if all(re.search(r"\w-\d", text) for text in numbers):  # a hyphen, as in `load-4`
        numbers = {text: number.removeprefix("-") for text, number in numbers.items()}
    return [numbers.get(text, text) for text in texts]


def fields_of(cells: Cells) -> dict[str, pd.Categorical]:
    """A column for each number in cells that are JSON objects, if those have several keys."""
    if not isinstance(cells, pd.Categorical):
        return {}
    objects = {}
    for code, text in enumerate(cells.categories.tolist()):
        if text.startswith('{"'):
            with suppress(ValueError):
                objects[code] = {name: text_of(each) for name, each in json.loads(text).items()}
    names = dict.fromkeys(name for each in objects.values() for name in each)
    fields = {}
    for name in names if 1 < len(names) <= _MOST_KEYS else ():
        texts = [objects.get(code, {}).get(name, "") for code in range(len(cells.categories))]
        if any(map(NUMBER.fullmatch, texts)):
            fields[name] = relabelled(cells.codes, texts)
    return fields


def _typed_number(text: str) -> float:
    """A number as people, spreadsheets and PsychoPy's one-item lists write it."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    text = re.sub(r"""^[\['"=\s]+|[\]'"°\s]+$""", "", text)
    text = re.sub(r"^([-+]?[0-9]{1,2})[ '’](?=[0-9]{3}\b)", r"\1", text)
    if re.fullmatch(r"[-+]?[0-9]{1,3}(,[0-9]{3}\.|\.[0-9]{3},)[0-9]+", text):
        text = re.sub("[.,]", "", text, count=1)
    text = text.replace(",", ".")
    return float(text) if re.fullmatch(_PLAIN + "|[-+]?[0-9.]+[eE]-[0-9]{3}", text) else np.nan


def _grouping_in_doubt(cells: "pd.Series[str]", values: Floats) -> Bools:
    """`1,024` among values that otherwise have no commas may be a thousand, as may `1.024`."""
    commas = cells.str.contains(",", regex=False).to_numpy(bool) & ~np.isnan(values)
    if not commas.any():
        return commas
    points = cells.str.contains(".", regex=False).to_numpy(bool) & ~np.isnan(values)
    for mark, marked in ((",", commas), (r"\.", points)):
        grouped = cells.str.fullmatch(_GROUPED.format(mark=mark)).to_numpy(bool)
        rare = 2 * grouped.sum() < np.sum(~np.isnan(values))
        if grouped.any() and rare and np.array_equal(grouped, marked & ~(commas & points)):
            return grouped
    return np.zeros(len(cells), bool)
