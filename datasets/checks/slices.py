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
_TURNED = ("rotation", "mirror")
"""Faults that slices may have by different amounts."""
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
    cleared: Bools | bool = False
    """The slices that plainly do not have this fault, if the whole can show it without them."""


class Slices:
    """Samples of all the slices, end to end, so that one pass over `rows` serves them all."""

    def __init__(self, trials: int, slicings: Sequence[Slicing] = ()) -> None:
        self._slicings = [{}, *slicings]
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
        self._is_blameless = np.zeros(len(self._slicings), bool)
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

    def set_aside_derived(self, *measures: Floats) -> None:
        """Columns such as `correct` or `quadrant`, whose slices are bound to look odd.

        Their levels alternate from trial to trial, and do not overlap on one of the measures.
        """
        ends = [self.ends(values) for values in measures]
        for index, slicing in enumerate(self._slicings):
            head = [labels.codes[:_SLICE_SAMPLE] for labels in slicing.values()]
            if len(head) == 1 and np.mean(head[0][1:] != head[0][:-1]) > 0.02:
                own = self._slicing_of == index
                if any(
                    (np.sort(low[own])[1:] >= np.sort(high[own])[:-1] - 1e-3).all()
                    for low, high in ends
                ):
                    self._is_fair[own] = False

    def never_blame(self, column: str) -> None:
        """A fault that shows only in some of its slices is the whole's."""
        self._is_blameless |= [list(slicing) == [column] for slicing in self._slicings]

    def finding(
        self, signs: Iterable[Sign], accepted: Collection[str], within: Mapping[str, str]
    ) -> Finding | None:
        """A fault in one session shows in every subject too, but it explains most as a session's.

        `within` has the label of the study, where a file has several.
        """
        strongest = {
            sign.slice: sign for sign in sorted(signs, key=lambda sign: round(sign.weight))
        }
        best = self._at_fault(strongest)
        own = [sign for at, sign in sorted(strongest.items()) if self._slicing_of[at] == best]
        if not (own := [sign for sign in own if sign.kind not in accepted]):
            return None
        kind = max(own, key=lambda sign: sign.weight).kind
        alike = [sign for sign in own if sign.kind == kind]
        worst = max(alike[:_NAMED], key=lambda sign: sign.weight)
        if self._is_blameless[best]:
            return self._told(whole := worst._replace(slice=0), [whole], 0, within)
        return self._told(worst, alike[:_NAMED], len(alike[_NAMED:]), within)

    def _at_fault(self, signs: Mapping[int, Sign]) -> int:
        """The coarsest slicing that explains about the most with about the fewest trials.

        It must leave some slice without the fault, or have them turned by unlike amounts.
        """
        totals, blamed = np.zeros((2, len(self._slicings)))
        for at, sign in signs.items():
            totals[self._slicing_of[at]] += max(sign.weight - self.decisive, 1)
            blamed[self._slicing_of[at]] += self.n[at]
        totals, blamed = totals * self._thinning, blamed * self._thinning
        if (whole := signs.get(0)) is not None:
            free = self._slicing_of[[at for at in self.where(whole.cleared) if at not in signs]]
            is_free = np.isin(np.arange(len(totals)), free)
            is_free |= (whole.kind in _TURNED) & (totals > 1.5 * totals[0])
            totals *= is_free & ~self._is_blameless
        blamed[(totals < 0.97 * totals.max()) | (totals == 0)] = np.inf
        return int(np.argmax(blamed <= 1.6 * blamed.min()))

    def _told(
        self, worst: Sign, signs: list[Sign], more: int, within: Mapping[str, str]
    ) -> Finding:
        places = [{**within, **self._labels(sign.slice)} for sign in signs]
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
