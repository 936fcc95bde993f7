"""What turns a cell's trials into a score: a fitted model, or a model-free measure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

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
from wmtui.engine.summaries import Measures, measures_for
from wmtui.engine.trials import SUBJECT, Groups, ModelledTrials


@dataclass(frozen=True)
class Estimator:
    choice: ModelChoice | None
    """None for the model-free measures."""
    model_free: Measures | None = None

    @property
    def measures(self) -> Measures:
        """Those of its kind of response."""
        if self.choice:
            return measures_for(self.choice)
        assert self.model_free
        return self.model_free

    @property
    def name(self) -> str:
        return self.choice.name if self.choice else "model-free"

    @property
    def quantities(self) -> Mapping[str, Quantity]:
        return self.choice.model.quantities if self.choice else self.measures.quantities

    @property
    def spans_set_sizes(self) -> bool:
        return self.layout.spans_set_sizes

    @property
    def layout(self) -> Model:
        """Measures take the trials as the mixture does: by set size, and many at a time."""
        if self.choice:
            return self.choice.model
        return replace(get_model("mixture"), needs=self.measures.needs)

    def cells(
        self, trials: ModelledTrials, by: Sequence[str], person: Sequence[str] = SUBJECT
    ) -> Groups:
        return groups_for(trials, self.layout, by, person)

    def batches(
        self, trials: ModelledTrials, cells: Groups, person: Sequence[str] = SUBJECT
    ) -> Iterator[Batch]:
        model = self.layout
        return (batch for batch, _ in batches_of(trials, model, cells, chunk_for(model), person))

    def estimates(self, period: int, batch: Batch) -> dict[str, Floats]:
        """Every quantity in each cell, and NaN where there is none to average or test."""
        if self.choice:
            return fit_batch(self.choice.model, batch).usable(self.choice.model, period)
        found = self.measures.describe(batch.design, batch.errors, batch.offsets, period)
        for name in found.keys() - set(self.measures.unbiased):
            found[name] = np.where(batch.sizes < LEAST_TRIALS, np.nan, found[name])
        return found


def estimator_of(name: str, choice: ModelChoice, signed: bool = True) -> Estimator:
    """`bias` is the model's parameter if it has one, and otherwise the mean error."""
    if name in choice.model.quantities:
        return Estimator(choice)
    measures = measures_for(choice, signed)
    if name not in measures.quantities:
        known = ", ".join(choice.model.quantities)
        raise InputError(
            f"{choice.name} has no parameter {name!r}. It has {known}, and the model-free measures "
            f"are {', '.join(measures.quantities)}."
        )
    if measures.quantities[name].is_direction and not signed:
        raise InputError(f"These errors have no signs, so they have no {name}.")
    return Estimator(None, measures)


def by_estimator(
    names: Sequence[str], choice: ModelChoice, signed: bool
) -> dict[Estimator, list[str]]:
    found: dict[Estimator, list[str]] = {}
    for name in names:
        found.setdefault(estimator_of(name, choice, signed), []).append(name)
    return found
