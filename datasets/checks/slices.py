"""The slices of a study that every check looks at, and the choice of the one at fault."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wmtui.datasets.blocks import evenly
from wmtui.datasets.checks.findings import DRAWN, Finding, Remedy
from wmtui.engine.numerics.arrays import Bools, Floats

Slicing = Mapping[str, "pd.Categorical[Any]"]
"""Columns by name, each combination of whose labels is a slice. With none it is the whole."""

_WHOLE_SAMPLE, _SLICE_SAMPLE, _LARGEST_SAMPLE = 20_000, 2_000, 200_000
_NAMED = 12


class Fix(NamedTuple):
    """A remedy: `words` for a whole study if there are any, and otherwise the `recodes`."""

    case: str
    recodes: Sequence[str] = ()
    words: Sequence[str] = ()


class Sign(NamedTuple):
    """What a check holds against one slice."""

    slice: int
    weight: float
    """Log-likelihood units, which add over slices."""
    kind: str
    cause: str
    fixes: Sequence[Fix]
    picture: Mapping[str, Floats]
    """For all of `Slices.rows`."""
    cleared: Bools | bool
    """The slices that could have shown this very fault, and do not."""


class Slices:
    """Samples of all the slices, end to end, so that one pass over `rows` serves them all."""

    def __init__(self, trials: int, slicings: Sequence[Slicing], study: Mapping[str, str]) -> None:
        """`study` has the study's column and label, where a file has several."""
        self._slicings, self.study = [{}, *slicings], study
        rows, sizes, self._thinning = [], [], []
        for slicing in self._slicings:
            count = math.prod(len(labels.categories) for labels in slicing.values())
            most = min(_SLICE_SAMPLE * count, _LARGEST_SAMPLE) if slicing else _WHOLE_SAMPLE
            chosen = np.arange(trials) if trials <= most else np.asarray(evenly(trials, most))
            codes = np.zeros(len(chosen), np.int64)
            for labels in slicing.values():
                codes = codes * len(labels.categories) + labels.codes[chosen]
            rows.append(chosen[np.argsort(codes, kind="stable")])
            sizes.append(np.unique(codes, return_counts=True)[1])
            self._thinning.append(trials / len(chosen))
        self.rows, self.n = np.concatenate(rows), np.concatenate(sizes)
        self.of_row = np.repeat(np.arange(len(self.n)), self.n)
        self._slicing_of = np.repeat(np.arange(len(sizes)), list(map(len, sizes)))
        self._starts = self.n.cumsum() - self.n
        self._is_fair = np.ones(len(self.n), bool)
        self.decisive = 9 + math.log(len(self.n))
        """Evidence that chance gives somewhere in about one file of 10,000."""

    def sum(self, values: Any) -> Any:
        """Of each slice. Here and below, `values` are those of `rows`."""
        return np.add.reduceat(values, self._starts, dtype=np.result_type(values, np.float32))

    def ends(self, values: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest, over all the columns if there are several."""
        columns = values.reshape(len(values), -1)
        low, high = (extreme.reduceat(columns, self._starts) for extreme in (np.fmin, np.fmax))
        return np.fmin.reduce(low, axis=1), np.fmax.reduce(high, axis=1)

    def where(self, chosen: Bools | bool) -> list[int]:
        """The chosen slices, less those set aside."""
        return list(np.flatnonzero(chosen & self._is_fair).tolist())

    def lacking(self, counts: Floats, at: int) -> Bools:
        """The slices that plainly have a smaller share of some odd values than slice `at`."""
        return np.asarray(counts[at] / self.n[at] * self.n > 3 * counts + 5)

    def set_aside_derived(self, *measures: Floats) -> None:
        """Columns such as `correct` or `quadrant`, whose slices are bound to look odd.

        Their levels alternate from trial to trial, and do not overlap on one of the measures.
        """
        ends = [self.ends(values) for values in measures]
        for index, slicing in enumerate(self._slicings):
            head = [labels.codes[:_SLICE_SAMPLE] for labels in slicing.values()]
            if len(head) == 1 and np.mean(head[0][1:] != head[0][:-1]) > 0.02:
                own = self._slicing_of == index
                gaps = (np.sort(low[own])[1:] - np.sort(high[own])[:-1] for low, high in ends)
                self._is_fair[own] &= not any((each >= -1e-3).all() for each in gaps)

    def finding(self, signs: Iterable[Sign], accepted: Collection[str]) -> Finding | None:
        """A fault in one session shows in every subject too, but explains most as a session's."""
        ranked = sorted(signs, key=lambda sign: round(sign.weight))
        by_slicing: list[list[Sign]] = [[] for _ in self._slicings]
        for at, sign in sorted({sign.slice: sign for sign in ranked}.items()):
            by_slicing[self._slicing_of[at]].append(sign)
        if by_slicing[0]:
            parts = [own if own and self._clears(own, _worst(own)) else [] for own in by_slicing]
            # A fault in a part shows in the whole too.
            if not any(self._clears(own, by_slicing[0][0]) for own in parts if own):
                parts[0] = by_slicing[0]
            by_slicing = parts
        if not (own := [sign for sign in self._at_fault(by_slicing) if sign.kind not in accepted]):
            return None
        worst = _worst(own)
        alike = [sign for sign in own if sign.kind == worst.kind]
        if not self._clears(alike, worst):
            # The other slices may have the fault unseen.
            alike = [worst._replace(slice=0)]
        return self._told(alike[:_NAMED], len(alike[_NAMED:]))

    def _clears(self, signs: Sequence[Sign], fault: Sign) -> bool:
        """Whether the whole, or a slice in the slicing of `signs`, is cleared of the fault."""
        is_among = np.isin(self._slicing_of, (0, self._slicing_of[signs[0].slice]))
        return bool(np.any(fault.cleared & is_among & self._is_fair))

    def _at_fault(self, by_slicing: Sequence[list[Sign]]) -> list[Sign]:
        """The coarsest slicing that explains about the most with about the fewest trials."""
        totals, blamed = np.zeros((2, len(by_slicing)))
        for index, (signs, thinning) in enumerate(zip(by_slicing, self._thinning, strict=True)):
            totals[index] = thinning * sum(max(sign.weight - self.decisive, 1) for sign in signs)
            blamed[index] = thinning * sum(self.n[sign.slice] for sign in signs)
        blamed[(totals < 0.97 * totals.max()) | (totals == 0)] = np.inf
        return by_slicing[int(np.argmax(blamed <= 1.6 * blamed.min()))]

    def _told(self, signs: list[Sign], more: int) -> Finding:
        worst = _worst(signs)
        places = [{**self.study, **self._labels(sign.slice)} for sign in signs]
        named = [" at ".join(f"{name} {label}" for name, label in at.items()) for at in places]
        text = worst.cause[0].upper() + worst.cause[1:]
        if places[0]:
            same = [at for at, sign in zip(named, signs, strict=True) if sign.cause == worst.cause]
            rest = [at for at in named if at not in same] + [f"{more:,} more"] * bool(more)
            text = f"In {', '.join(same)}: {worst.cause}"
            text += f" The same kind of fault is in {', '.join(rest)}." * bool(rest)
        remedies = []
        for index, fix in enumerate(worst.fixes):
            words = list(fix.words) if not places[0] else []
            for sign, at in zip(signs, places, strict=True) if not words else ():
                suffix = "".join(f"@{name}={label}" for name, label in at.items())
                for recode in (each for own in sign.fixes[index:][:1] for each in own.recodes):
                    words += ["--recode", recode + suffix]
            if words:
                remedies.append(Remedy(fix.case, words))
        if len(places[0]) == 1:
            filters = [f"{name}!={label}" for at in places for name, label in at.items()]
            words = [word for each in filters for word in ("--where", each)]
            remedies.append(Remedy("To leave them out", words))
        start = self._starts[worst.slice]
        shown = np.arange(start, start + self.n[worst.slice])[evenly(self.n[worst.slice], DRAWN)]
        picture = {label: values[shown].ravel() for label, values in worst.picture.items()}
        return Finding(worst.kind, text, remedies, picture)

    def _labels(self, index: int) -> dict[str, str]:
        row = self.rows[self._starts[index]]
        slicing = self._slicings[self._slicing_of[index]]
        return {name: str(labels[row]) for name, labels in slicing.items()}


def _worst(signs: Iterable[Sign]) -> Sign:
    return max(signs, key=lambda sign: sign.weight)
