"""Whether a column of yes and no means what it was declared to, in each slice of the trials.

Accuracy read as the answer, or the answer read as accuracy, turns the false-alarm rate F into
1 − F, so that nearly everything seems to be called a change. Exchanged keys put F above H.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from wmtui.datasets.checks.findings import Finding, Remedy
from wmtui.datasets.checks.slices import Slicing
from wmtui.datasets.names import some_of
from wmtui.datasets.options import NONE
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import quotient
from wmtui.engine.summaries.changes import discrimination, rates
from wmtui.engine.trials.changes import CHANGE
from wmtui.engine.trials.design import Design

_DECISIVE = 4.0
"""Standard errors."""
_DECISIVE_IN_ALL = 2.5
"""All the trials together are one test, and not one of many."""
_LEAST_GAP = 0.15
"""Between the shares of changes at two levels, if they are to count as base rates."""
_FEWEST_FOR_CHANCE = 300


def misreadings(
    design: Design, answers: Floats, role: str, column: str, slicings: Sequence[Slicing]
) -> Iterator[Finding]:
    """`role` is `answer` or `correct`, as the column was declared."""
    other, meaning = ("correct", "accuracy") if role == "answer" else ("answer", "the answers")
    for slicing in [{}, *slicings]:
        codes, names = _slices(slicing, len(answers))
        found, n = rates(design, answers, codes, len(names))
        (hits, false_alarms), z = found, discrimination(found, n)
        z_false, least = (
            (2 * false_alarms - 1) * np.sqrt(n[1]),
            _DECISIVE if slicing else _DECISIVE_IN_ALL,
        )
        # Someone who says "change" to nearly everything in one condition is only biased.
        is_other = (z_false > least) & (hits > 0.5) & ((z < -2) if slicing else True)
        is_reversed = (z < -least) & ~is_other
        for wrong, cause, remedies in (
            (
                is_other,
                f"as if column {column} held {meaning}",
                [] if slicing else [Remedy(f"If it does (drop --{role})", [f"--{other}", column])],
            ),
            (
                is_reversed,
                f"as if the codes in column {column}, or those of the changes, were reversed",
                [],
            ),
        ):
            if wrong.any():
                first = int(wrong.argmax())
                whose = f"in {some_of(np.array(names)[wrong], 6)}, " if slicing else ""
                if len(slicing) == 1:
                    filters = (
                        word
                        for name in np.array(names)[wrong]
                        for word in ("--where", name.replace(" = ", "!=", 1))
                    )
                    remedies = [Remedy("To leave those out", list(filters))]
                yield Finding(
                    "answers",
                    f"{whose}the hit rate is {hits[first]:.2f} and the false-alarm rate "
                    f"{false_alarms[first]:.2f}, {cause}. --label can rename codes, as in "
                    f"{column}=0:yes,1:no.",
                    remedies,
                )
        if not slicing and len(answers) >= _FEWEST_FOR_CHANCE and z[0] < 2:
            yield Finding(
                "unrelated", f"column {column} is unrelated to the changes. Check both columns."
            )


def _slices(slicing: Slicing, trials: int) -> tuple[np.ndarray, list[str]]:
    if not slicing:
        return np.zeros(trials, np.int64), [""]
    codes, levels = pd.MultiIndex.from_arrays(list(slicing.values())).factorize()
    return codes, [" and ".join(map("{} = {}".format, slicing, own)) for own in levels]


def shares_of_changes(changes: Floats, labels: pd.Categorical) -> tuple[Floats, Floats]:
    """At each level, with the number of its trials."""
    n = np.bincount(labels.codes, minlength=len(labels.categories)).astype(np.float64)
    return quotient(np.bincount(labels.codes, changes, len(n)), n), n


def unnamed_base_rates(design: Design, factors: Mapping[str, pd.Categorical]) -> Iterator[Finding]:
    """With base rates pooled, hits come from the liberal blocks and false alarms from the rest."""
    changes = design.covariates[CHANGE]
    for name, labels in factors.items():
        shares, n = shares_of_changes(changes, labels)
        z = (shares - changes.mean()) * 2 * np.sqrt(n)
        # A level with one kind of trial alone is a description of the change, such as its size.
        is_mixed = ((shares > 0.02) & (shares < 0.98)).all()
        if (
            is_mixed
            and np.ptp(shares) > _LEAST_GAP
            and (z**2).sum() > len(z) + 10 * np.sqrt(2 * len(z))
        ):
            yield Finding(
                "",
                f"from {shares.min():.0%} to {shares.max():.0%} of the trials have a change, "
                f"depending on {name}. Pooling such blocks inflates capacity.",
                [
                    Remedy("If subjects could know the rate", ["--base-rate", name]),
                    Remedy("If they could not", ["--base-rate", NONE]),
                ],
            )
