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
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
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
    causes = (
        f"column {column} held {meaning}.",
        f"the codes of column {column}, or of the changes, were reversed. --label can rename them, "
        f"as in {column}=0:yes,1:no.",
    )
    for slicing in [{}, *slicings]:
        codes, names = _slices(slicing, len(answers))
        found, n = rates(design, answers, codes, len(names))
        for cause, wrong in zip(causes, _misread(found, n, bool(slicing)), strict=True):
            if not wrong.any():
                continue
            named, (hit, false_alarm) = np.array(names)[wrong].tolist(), found[:, wrong.argmax()]
            remedies = []
            if len(slicing) == 1:
                filters = [("--where", name.replace(" = ", "!=", 1)) for name in named]
                remedies.append(Remedy("To leave those out", sum(filters, ())))
            elif not slicing and cause is causes[0]:
                remedies.append(Remedy(f"If it does, in place of --{role}", [f"--{other}", column]))
            whose = f"in {some_of(named, 6)}, " if slicing else ""
            text = f"the hit rate is {hit:.2f} and the false-alarm rate {false_alarm:.2f}, as if "
            yield Finding("answers", whose + text + cause, remedies)
        if not slicing and len(answers) >= _FEWEST_FOR_CHANCE and discrimination(found, n)[0] < 2:
            yield Finding("unrelated", f"column {column} is unrelated to the changes. Check both.")


def _misread(found: Floats, n: Floats, is_slice: bool) -> tuple[Bools, Bools]:
    """The slices that seem to hold the other kind of column, and those that seem reversed."""
    (hits, false_alarms), z = found, discrimination(found, n)
    # Within two standard errors of a half, F is much the same under either reading.
    is_other = (false_alarms > 0.5 + np.sqrt(quotient(1, n[1]))) & (hits > 0.5)
    if is_slice:
        # Saying "change" to nearly everything, in one subject or block, may be only a bias.
        is_other &= z < -_DECISIVE
    return is_other, (z < -(_DECISIVE if is_slice else _DECISIVE_IN_ALL)) & ~is_other


def is_outcome(design: Design, answers: Floats, labels: pd.Categorical) -> bool:
    """Whether a column records accuracy or the key pressed, so that its slices mean nothing."""
    is_right = answers == design.covariates[CHANGE]
    return any((shares_by_level(own, labels)[0] % 1 == 0).all() for own in (is_right, answers))


def _slices(slicing: Slicing, trials: int) -> tuple[Ints, list[str]]:
    if not slicing:
        return np.zeros(trials, np.int64), [""]
    codes, levels = pd.MultiIndex.from_arrays(list(slicing.values())).factorize()
    return codes, [" and ".join(map("{} = {}".format, slicing, own)) for own in levels]


def shares_by_level(values: Floats | Bools, labels: pd.Categorical) -> tuple[Floats, Floats]:
    """The share of ones at each level, with the number of its trials."""
    n = np.bincount(labels.codes, minlength=len(labels.categories)).astype(np.float64)
    return quotient(np.bincount(labels.codes, values, len(n)), n), n


def unnamed_base_rates(design: Design, factors: Mapping[str, pd.Categorical]) -> Iterator[Finding]:
    """With base rates pooled, hits come from the liberal blocks and false alarms from the rest."""
    changes = design.covariates[CHANGE]
    for name, labels in factors.items():
        shares, n = shares_by_level(changes, labels)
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
