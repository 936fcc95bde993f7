"""What turns a cell's trials into a score: a fitted model, or a model-free measure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.fit import fit_batch
from wmtui.engine.fitting.flags import LEAST_TRIALS
from wmtui.engine.fitting.problem import Batch
from wmtui.engine.fitting.table import batches_of, chunk_for, groups_for
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Quantity
from wmtui.engine.models.registry import ModelChoice, get_model
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.summaries.measures import MEASURES, describe
from wmtui.engine.trials import SUBJECT, CircularTrials, Groups

UNBIASED = "mean_abs_error"
"""A mean has no bias however few its trials. The other measures and all fits have some."""


@dataclass(frozen=True)
class Estimator:
    choice: ModelChoice | None
    """None for the model-free measures."""
    signed: bool = True

    @property
    def name(self) -> str:
        return self.choice.name if self.choice else "model-free"

    @property
    def quantities(self) -> Mapping[str, Quantity]:
        return self.choice.model.quantities if self.choice else MEASURES

    @property
    def spans_set_sizes(self) -> bool:
        return self.layout.spans_set_sizes

    @property
    def layout(self) -> Model:
        """Measures take the trials as the mixture does: by set size, and the errors alone."""
        return self.choice.model if self.choice else get_model("mixture")

    def cells(
        self, trials: CircularTrials, by: Sequence[str], person: Sequence[str] = SUBJECT
    ) -> Groups:
        return groups_for(trials, self.layout, by, person)

    def batches(
        self, trials: CircularTrials, cells: Groups, person: Sequence[str] = SUBJECT
    ) -> Iterator[Batch]:
        model = self.layout
        return (batch for batch, _ in batches_of(trials, model, cells, chunk_for(model), person))

    def estimates(self, period: int, batch: Batch) -> dict[str, Floats]:
        """Every quantity in each cell, and NaN where there is none to average or test."""
        if self.choice:
            return fit_batch(self.choice.model, batch).usable(self.choice.model, period)
        found = describe(batch.errors, batch.offsets, period, self.signed)
        for name in found.keys() - {UNBIASED}:
            found[name] = np.where(batch.sizes < LEAST_TRIALS, np.nan, found[name])
        return found


def estimator_of(name: str, choice: ModelChoice, signed: bool = True) -> Estimator:
    """`bias` is the model's parameter if it has one, and otherwise the mean error."""
    if name in choice.model.quantities:
        return Estimator(choice)
    if name not in MEASURES:
        known = ", ".join(choice.model.quantities)
        raise InputError(
            f"{choice.name} has no parameter {name!r}. It has {known}, and the model-free measures "
            f"are {', '.join(MEASURES)}."
        )
    if MEASURES[name].is_direction and not signed:
        raise InputError(f"These errors have no signs, so they have no {name}.")
    return Estimator(None, signed)


def by_estimator(
    names: Sequence[str], choice: ModelChoice, signed: bool
) -> dict[Estimator, list[str]]:
    found: dict[Estimator, list[str]] = {}
    for name in names:
        found.setdefault(estimator_of(name, choice, signed), []).append(name)
    return found
