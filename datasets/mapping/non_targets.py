"""Non-targets, however they are stored, as response minus non-target, and their places."""

import math
import re

import numpy as np

from wmtui.datasets.blocks import blocks, by_blocks, evenly
from wmtui.datasets.checks.agreement import as_errors
from wmtui.datasets.checks.angles import ROUNDING
from wmtui.datasets.checks.codes import undeclared_code
from wmtui.datasets.mapping.columns import Columns
from wmtui.datasets.mapping.lists import Index, stored_values
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.names import key
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.circular import wrap

_MEANINGS = {
    "absolute": "absolute values",
    "relative": "relative to the target",
    "errors": "errors (response minus non-target)",
}
_ASK = (
    "Give --non-targets-as absolute, relative (non-target minus target) or errors (response minus "
    "non-target), or --non-targets none."
)
_SAMPLE = 20_000


class NonTargets:
    """Those of the kept rows. Only a trial's first N − 1 count: some programs fill them all."""

    def __init__(self, rows: Rows, columns: Columns, set_sizes: Ints) -> None:
        self._rows, self._columns, self._set_sizes = rows, columns, set_sizes
        self._sample, self.meaning = evenly(len(set_sizes), _SAMPLE), ""
        if not columns.non_targets or set_sizes.max() == 1:
            return
        self._values = stored_values(rows, columns.non_targets, set_sizes, "non-targets")
        self.meaning = rows.options.non_targets_as or self._usual_meaning()
        if self.meaning == "absolute" and "target" not in columns.chosen:
            raise rows.refusal(f"absolute non-targets need the target's column too. {_ASK}")
        rows.reading.append(f"Non-targets were read as {_MEANINGS[self.meaning]}.")
        shown = self.stored(self._sample)["non-targets"]
        if (code := undeclared_code(shown.ravel(), has_negatives=False)) is not None:
            raise rows.refusal(f"the non-targets hold {code:g}, a code. Add --missing {code:g}.")

    def _usual_meaning(self) -> str:
        rows, name = self._rows, key(self._columns.non_targets[0])
        has_target = "target" in self._columns.chosen
        if rows.options.non_targets and not has_target and not re.search("err|rel|nt|distr", name):
            raise rows.refusal(f"nothing says what the non-targets are measured from. {_ASK}")
        meaning = "relative" if "rel" in name or not has_target else "absolute"
        meaning = "errors" if "err" in name else meaning
        rows.notes.append(
            f"Non-targets were read as {_MEANINGS[meaning]}; --non-targets-as changes that."
        )
        return meaning

    def _unshown(self, values: Floats, at: Index) -> Bools:
        return (np.arange(1, values.shape[1] + 1)[:, None] >= self._set_sizes[at]).T

    def stored(self, at: Index) -> dict[str, Floats]:
        """Some trials' values as the file has them, for the checks."""
        if not self.meaning:
            return {}
        values = self._values(at)
        return {"non-targets": np.where(self._unshown(values, at), np.nan, values)}

    def errors_and_places(
        self, error: Floats, target: Floats | None, scale: Floats
    ) -> tuple[Floats, Floats | None]:
        """`error` and `target` are radians, and `scale` is each trial's radians per stored unit."""
        if not self.meaning:
            return np.empty((len(error), 0)), None
        rows, sample, set_sizes = self._rows, self._sample, self._set_sizes
        sizes = np.abs(self.stored(sample)["non-targets"].T * scale[sample])
        if np.any(sizes > 4 * math.pi * ROUNDING):
            raise rows.refusal(
                "the non-targets are too large to be in the responses' unit. Name other columns "
                "with --non-targets, or convert them, as with --recode non-targets=degrees."
            )

        def errors(at: Index) -> Floats:
            own = None if target is None else target[at]
            return wrap(as_errors(self.meaning, self._values(at).T * scale[at], error[at], own)).T

        def is_target(values: Floats, at: Index) -> Bools:
            same = np.abs(wrap(values - error[at, None])) < 1e-6
            return np.asarray(same & (same.cumsum(axis=1) == 1))

        some, several = errors(sample), set_sizes[sample] > 1
        among_shown = is_target(some, sample) & (np.arange(some.shape[1]) < set_sizes[sample, None])
        has_target = several.sum() >= 5 and among_shown[several].any(axis=1).mean() > 0.95
        # Where columns stand for positions, the target's own is the blank one.
        has_gaps = np.array_equal(np.sum(~np.isnan(some), axis=1), set_sizes[sample] - 1)
        if has_target:
            rows.notes.append("The non-targets include the target, which was removed from them.")
        elif not has_gaps and np.any(self._unshown(some, sample) & ~np.isnan(some)):
            rows.notes.append("Values of non-targets beyond a trial's set size were ignored.")

        most = set_sizes.max() - 1

        def shown(at: slice, places: Floats | None = None) -> Floats:
            values = errors(at)
            gaps = is_target(values, at) if has_target else np.isnan(values) & has_gaps
            values = values if places is None else places[at, : values.shape[1]]
            values = _packed(values, gaps)[:, :most]
            values[self._unshown(values, at)] = np.nan
            return values

        result = np.ascontiguousarray(by_blocks(len(error), shown))
        known = sum(np.count_nonzero(~np.isnan(result[at])) for at in blocks(len(result)))
        if known < np.sum(set_sizes) - len(set_sizes):
            short = np.sum(~np.isnan(result), axis=1) < set_sizes - 1
            rows.problems.append(
                f"Trials with fewer non-targets than their set size implies: {short.sum():,}, the "
                f"first at {rows.place(int(short.argmax()))}."
            )
        if (places := self._places(some.shape[1])) is None:
            return result, None
        return result, by_blocks(len(error), lambda at: shown(at, places))

    def _places(self, width: int) -> Floats | None:
        """A column for each column of non-targets."""
        rows, columns = self._rows, self._columns
        if not (names := columns.places or columns.distances):
            return None
        items = self._set_sizes + 1 if columns.places else self._set_sizes
        values = stored_values(rows, names, items, "")(slice(None))
        if columns.places:
            values = wrap((values[:, 1:] - values[:, :1]) * math.tau / rows.options.ring)
        if values.shape[1] < min(width, self._set_sizes.max() - 1):
            raise rows.refusal(
                "give --distances a column a non-target, or --places one more for the target."
            )
        spare = max(width - values.shape[1], 0)
        return np.pad(values, ((0, 0), (0, spare)), constant_values=np.nan)


def _packed(values: Floats, gaps: Bools) -> Floats:
    """Each row with its gaps closed, and NaN at its end."""
    values = np.where(gaps, np.nan, values)
    if not np.any(gaps[:, :-1] > gaps[:, 1:]):
        return values
    return np.take_along_axis(values, np.argsort(gaps, axis=1, kind="stable"), axis=1)
