"""Identity: who is a subject, and is any trial there twice? Nothing here is assumed."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wmtui.datasets.blocks import blocks, evenly
from wmtui.datasets.checks.findings import DRAWN, Finding, Remedy
from wmtui.datasets.files.sources import stem_of
from wmtui.datasets.files.table import Table
from wmtui.datasets.names import is_sequence, key, some_of
from wmtui.engine.numerics.arrays import Bools, Floats

_SESSION = re.compile(
    r"([-_ /]?(ses|sess|session|run|block|day|part|comp-result))[-_ ]?\d+", re.IGNORECASE
)
_PERSON = re.compile("(?<![a-z])id|id$|subj|partic|user|worker|person|name$|code$|initials")
_ONE_A_FILE = Remedy("If each file is one subject", ["--subject", "none"])
_BASE = 0x9E3779B97F4A7C15
_BASES = _BASE, pow(_BASE, -1, 2**64)
_MOST_TRIALS = 10_000
"""Of one person, in a file that does not say whose they are."""


def plain(label: str) -> str:
    """A label without its case and its padding of spaces and zeros."""
    return re.sub(r"(?<![0-9.,])0+(?=[0-9])|\s+", "", label.casefold())


def alike_labels(columns: Mapping[str, "pd.Categorical[Any]"]) -> Iterator[Finding]:
    for name, labels in columns.items():
        spellings: dict[str, list[str]] = {}
        for label in labels.categories.tolist():
            spellings.setdefault(plain(label), []).append(label)
        if pairs := [" and ".join(own) for own in spellings.values() if len(own) > 1]:
            text = f"In {name}, labels differ only by case or padding: {some_of(pairs, 4)}."
            yield Finding("labels", text, [Remedy("If they are the same", ["--merge-labels"])])


def runs_as_people(files: Sequence[str]) -> Iterator[Finding]:
    """For files that would each be a subject, and whose folders or names put them in groups."""
    groupings = {
        "{subject}/*": [file.split("/")[0] if "/" in file else "" for file in files],
        "{subject}_*": [stem_of(file).partition("_")[0] for file in files],
    }
    # A few large groups are conditions, such as young and old, unless they are numbered.
    for pattern, names in list(groupings.items()):
        sizes, are_numbered = Counter(names).values(), all(re.search(r"\d", name) for name in names)
        if len(sizes) == 1 or not all(names) or (len(sizes) < max(sizes) and not are_numbered):
            del groupings[pattern]
    if word := next(filter(None, map(_SESSION.search, files)), None):
        folder = "*/" if "/" in word.string[: word.start()] else ""
        pattern = f"{folder}{{subject}}{word[1] if word.start() else ''}*"
        groupings = {pattern: [_SESSION.sub("", file) for file in files], **groupings}
    for pattern, names in groupings.items():
        name, size = Counter(names).most_common(1)[0]
        if size > 1:
            first, second, *_ = compress(files, [own == name for own in names])
            text = f"{first} and {second} may be one person's. No column says who the subjects are."
            remedy = Remedy("If such files are one person's", ["--subject-pattern", pattern])
            yield Finding("subjects", text, [remedy, _ONE_A_FILE])


def hidden_people(columns: Mapping[str, "pd.Categorical[Any]"], trials: int) -> Iterator[Finding]:
    """For one file that would be one subject. `columns` are its unused ones with few values."""
    likely = {}
    for name, labels in columns.items():
        levels, stretches = len(labels.categories), 1 + np.count_nonzero(np.diff(labels.codes))
        is_named = bool(_PERSON.search(key(name))) and not re.search("stim|item|trial", key(name))
        is_blocked = levels == stretches and levels > (1 if is_named else 2)
        is_likely = is_blocked or (is_named and levels > 4)
        if is_likely and trials >= 20 * levels and not is_sequence(name):
            likely[name] = not is_named, not is_blocked
    names = sorted(likely, key=likely.__getitem__)[:3]
    if names or trials > _MOST_TRIALS:
        text = f"No subject column was recognised, so all {trials:,} trials would be one person's."
        remedies = [Remedy(f"If {name} tells people apart", ["--subject", name]) for name in names]
        picture = _course("trial", names[0], columns[names[0]].codes + 1.0) if names else {}
        yield Finding("subjects", text, [*remedies, _ONE_A_FILE], picture)


def _course(counter: str, label: str, values: Floats) -> dict[str, Floats]:
    """A picture of the values in their order."""
    drawn = evenly(len(values), DRAWN)
    return {counter: np.arange(1, len(values) + 1, dtype=float)[drawn], label: values[drawn]}


def merged_file(
    column: str, files: Iterable[object], subjects: Iterable[object]
) -> Iterator[Finding]:
    """A file of several subjects, each of whom also has a file alone."""
    pairs = pd.DataFrame({"file": files, "subject": subjects}).drop_duplicates().astype(str)
    is_own = ~pairs["file"].duplicated(keep=False)
    covered = pairs["subject"].isin(pairs["subject"][is_own])[~is_own].groupby(pairs["file"]).mean()
    for file in covered.index[covered > 0.5]:
        text = f"{file} holds subjects who have files of their own, so it may merge those files."
        remedy = Remedy("To leave it out", ["--where", f"{column}!={file}"])
        yield Finding("repeats", text, [remedy])


def saved_again(table: Table, subjects: str, copies: Bools) -> Finding:
    """The finding for the rows that `repeats` has marked."""
    whose, start = some_of(table.text(subjects)[copies].unique()), table.place(int(copies.argmax()))
    text = (
        f"{copies.sum():,} trials of subject {whose} repeat earlier ones, from {start}, as when "
        "data are saved again."
    )
    remedy = Remedy("To keep the first copy of each", ["--drop-repeats"])
    picture = _course("row", "repeats so far", copies.cumsum(dtype=float))
    return Finding("repeats", text, [remedy], picture)


def repeats(answers: Floats, stimuli: Floats | None) -> Bools:
    """The trials that copy earlier ones: a stretch too long for chance, or each its neighbour."""
    sample, n = answers[:: len(answers) // 5_000 + 1], len(answers)
    chance = ((np.unique(sample, return_counts=True)[1] / len(sample)) ** 2).sum()
    surprise = 3 * math.log(n) + 15
    length = max(12, math.ceil(1.2 * surprise / max(-math.log(chance), 0.01)))
    # In single precision, since two copies that were parsed apart may differ in the last digit.
    trials = answers.astype(np.float32)
    if stimuli is not None:
        trials += stimuli.astype(np.float32) * np.float32(math.pi)
    again = np.append(False, trials[1:] == trials[:-1])
    if again.mean() > 0.1 + 10 * chance and _turning(answers[~again][:1_000]).mean() > 0.3:
        return again
    if n < 2 * length:
        return np.zeros(n, bool)
    # In millions of rows, a sample that is chosen by content holds both copies of a stretch.
    limit = 2**59 if n > 200_000 else 2**64 - 1
    some = np.sort(np.concatenate([own[own <= limit] for own in _hashes(trials, length)]))
    if (some[1:] != some[:-1]).all():
        return np.zeros(n, bool)
    # Common, sorted or constant values recur without being copies.
    codes = pd.factorize(answers)[0]
    is_copy = pd.Series(np.concatenate([*_hashes(trials, length)])).duplicated().to_numpy()
    is_copy = is_copy & (_window_sums(np.log(n / np.bincount(codes))[codes], length) > surprise)
    is_copy &= _window_sums(_turning(answers), length - 2) >= 3
    return np.asarray(_window_sums(np.pad(is_copy, length - 1), length) > 0)


def _hashes(values: NDArray[np.float32], length: int) -> Iterator[Any]:
    """A polynomial hash of each window, by prefix sums that wrap round at 2⁶⁴."""
    parts = [values[at.start : at.stop + length - 1] for at in blocks(len(values) - length + 1)]
    powers, inverses = (np.full(len(parts[0]), base, np.uint64).cumprod() for base in _BASES)
    for part in parts:
        sums = _window_sums(pd.util.hash_array(part) * powers[: len(part)], length)
        yield sums * inverses[: len(sums)]


def _window_sums(values: Any, length: int) -> Any:
    sums = values.cumsum()
    return sums[length - 1 :] - np.append(sums[:1] * 0, sums[:-length])


def _turning(values: Floats) -> Bools:
    steps = np.diff(values)
    return steps[1:] * steps[:-1] < 0
