"""What the models of change detection share. Each gives a hit rate and a false-alarm rate.

A likelihood is that of the single answer, which is 1 for "change". A response bias has a value for
each base rate of changes, since people answer "change" more where changes are common.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wmtui.engine.models.density import Block, Density, per_trial
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Parameter
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import INNER, kernel
from wmtui.engine.trials.changes import BASE_RATE, CHANGE
from wmtui.engine.trials.design import Design, Needs

SET_SIZES, BASE_RATES, IS_WHOLE = range(3)
"""The rows of a model's table. The first two end in −1."""


class Task(NamedTuple):
    """The design that a model's parameters follow."""

    display: str = "single"
    set_sizes: tuple[int, ...] = (2, 4, 6)
    base_rates: tuple[int, ...] = (0,)
    """Percentages, or 0 alone for one bias in all the trials."""

    def table(self) -> Floats:
        table = np.full((3, 1 + max(len(self.set_sizes), len(self.base_rates))), -1.0)
        table[SET_SIZES, : len(self.set_sizes)] = self.set_sizes
        table[BASE_RATES, : len(self.base_rates)] = self.base_rates
        table[IS_WHOLE] = self.display == "whole"
        return table

    def biases(self, bias: Parameter) -> tuple[Parameter, ...]:
        if len(self.base_rates) == 1:
            return (bias,)
        return tuple(
            replace(
                bias,
                name=f"{bias.name}_{rate}" if rate else bias.name,
                label=f"{bias.label} at {rate}% changes" if rate else bias.label,
                only_where=(BASE_RATE, rate),
            )
            for rate in self.base_rates
        )


def detection_model(
    task: Task, density: Density, parameters: tuple[Parameter, ...], **words: str
) -> Model:
    """The biases come last among the parameters. `words` are its name, description and sources."""

    def draw(values: Floats, design: Design, rng: np.random.Generator) -> Floats:
        return (rng.random(len(design)) < p_change(model, values, design)).astype(np.float64)

    model = Model(
        name=words["name"],
        description=words["description"],
        source=words["source"],
        citation=words["citation"],
        spans_set_sizes=True,
        parameters=parameters,
        headline=tuple(parameter.name for parameter in parameters),
        kernels=per_trial(density),
        draw=draw,
        needs=Needs(covariates=(CHANGE, BASE_RATE), base_rates=task.base_rates),
        table=task.table,
    )
    return model


def p_change(model: Model, values: Floats, design: Design) -> Floats:
    """Each trial's probability of the answer "change"."""
    return model.density(values, design, np.ones(len(design)))


@kernel(**INNER)
def place_in(row: Floats, value: float) -> int:
    """Of a set size or a base rate in its row of the table, or 0 if it is not there."""
    for index in range(len(row)):
        if row[index] == value:
            return index
    return 0


@kernel(**INNER)
def set_answers(hits: Floats, false_alarms: Floats, trials: Block, out: Floats) -> None:
    """From the two rates at each base rate."""
    base_rates = trials.table[BASE_RATES]
    for trial in range(len(out)):
        index = place_in(base_rates, trials.covariates[trial, 1])
        p = hits[index] if trials.covariates[trial, 0] else false_alarms[index]
        out[trial] = p if trials.errors[trial] else 1 - p
