"""Whether a design can recover each model's parameters, and tell the models apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from wmtui.engine.fitting.fit import aic, bic, usable
from wmtui.engine.fitting.table import Solutions
from wmtui.engine.inference.comparison import winners
from wmtui.engine.models.model import Model
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.circular import nearest_turn
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.numerics.statistics import deviations, pearson
from wmtui.engine.simulation.schedules import CHUNK_SECONDS, Responses, Template, respond
from wmtui.engine.simulation.stated import SWAP_MEASURES, with_value, without_swaps
from wmtui.engine.work import Progress, Runner, Work, chunks

CRITERIA = ("aic", "bic")


@dataclass(frozen=True)
class RecoveryPlan:
    choices: tuple[ModelChoice, ...]
    repetitions: int
    period: int
    seed: int
    ranges: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Quantities drawn uniformly between two values, in each model that has them."""


class Batch(NamedTuple):
    """Subjects simulated from one model."""

    model: int
    cells: Ints
    """(fits, 2): the repetition, and the set size or 0 for a fit that spans them."""
    true: Floats
    recovered: Floats
    """Both (fits, quantities)."""
    scores: Floats
    """(criteria, fitted models, subjects)."""


@dataclass(frozen=True, eq=False)
class Recovery:
    plan: RecoveryPlan
    batches: tuple[Batch, ...]
    set_sizes: tuple[int, ...]
    trials: tuple[int, int]
    """The fewest and the most at one set size."""
    from_fits: bool
    set_sizes_vary: bool
    """Whether some subjects lack some of the set sizes."""

    @cached_property
    def by_model(self) -> dict[ModelChoice, Batch]:
        """Each model's batches as one."""
        joined = {}
        for index, choice in enumerate(self.plan.choices):
            if own := [batch for batch in self.batches if batch.model == index]:
                joined[choice] = _joined(own)
        return joined

    @property
    def done(self) -> int:
        return sum(batch.scores.shape[2] for batch in self.batches)

    def confusion(self, criterion: str) -> Floats:
        """The share of each row's simulated subjects that each column's model fits best."""
        size = len(self.plan.choices)
        shares = np.full((size, size), np.nan)
        for batch in self.by_model.values():
            best = winners(batch.scores[CRITERIA.index(criterion)])
            shares[batch.model] = np.bincount(best, minlength=size) / len(best)
        return shares

    def pairs(self, choice: ModelChoice, name: str) -> tuple[Floats, Floats, Ints]:
        """True values, their estimates (NaN where withheld) and set sizes."""
        batch, column = self.by_model[choice], list(choice.model.quantities).index(name)
        known = ~np.isnan(batch.true[:, column])
        return batch.true[known, column], batch.recovered[known, column], batch.cells[known, 1]

    def accuracy(
        self, choice: ModelChoice, name: str, set_size: int | None = None
    ) -> dict[str, float]:
        true, recovered, sizes = self.pairs(choice, name)
        chosen = sizes == set_size if set_size else np.ones(len(sizes), np.bool_)
        kept = chosen & ~np.isnan(recovered)
        true, recovered, sizes = true[kept], recovered[kept], sizes[kept]
        errors = recovered - true if kept.any() else np.array([np.nan])
        if is_logarithmic(choice.model, name):
            true, recovered = np.log(true), np.log(recovered)
        return {
            "n": int(chosen.sum()),
            "no_estimate": int(chosen.sum() - kept.sum()),
            "r": _within_set_sizes(true, recovered, sizes),
            "median_error": float(np.median(errors)),
            "median_abs_error": float(np.median(np.abs(errors))),
            "rmse": float(np.sqrt(np.mean(errors**2))),
        }

    def simulations(self) -> pd.DataFrame:
        return pd.concat(
            [
                pd.DataFrame(
                    {
                        "model": choice.name,
                        "repetition": batch.cells[:, 0] + 1,
                        "set_size": pd.Series(batch.cells[:, 1], dtype="Int64").replace(0, pd.NA),
                        "parameter": name,
                        "true": batch.true[:, column],
                        "recovered": batch.recovered[:, column],
                    }
                )
                for choice, batch in self.by_model.items()
                for column, name in enumerate(choice.model.quantities)
            ],
            ignore_index=True,
        )


def is_logarithmic(model: Model, name: str) -> bool:
    return bool(getattr(model.quantities[name], "log", False))


def _within_set_sizes(true: Floats, recovered: Floats, sizes: Ints) -> float:
    """Pooled as they are, differences between set sizes would flatter the correlation."""
    if len(sizes) < 3:
        return np.nan
    own = sizes == np.unique(sizes)[:, None]
    return float(
        pearson(deviations(true, own).sum(axis=0), deviations(recovered, own).sum(axis=0)).r
    )


def recover(
    templates: Sequence[Template], plan: RecoveryPlan, runner: Runner | None = None
) -> Work[Recovery]:
    """Each model simulates `repetitions` subjects, taking the templates in turn."""
    schedules = [template.simulated for template in templates]
    counts = np.concatenate([schedule.counts for schedule in schedules])
    sizes = np.unique(np.concatenate([schedule.set_sizes for schedule in schedules]))
    trials = int(counts.min()), int(counts.max())
    vary = len(counts) < len(sizes) * len(schedules)
    empty = Recovery(plan, (), tuple(sizes.tolist()), trials, templates[0].errors is not None, vary)
    seconds = max(sum(each.seconds(c.model) + 1e-3 for c in plan.choices) for each in schedules)
    # The models take turns, so that every row of the matrix fills in together.
    tasks = (
        (model, {number: templates[number % len(templates)] for number in numbers})
        for numbers in chunks(plan.repetitions, int(CHUNK_SECONDS / seconds))
        for model in range(len(plan.choices))
    )
    batches: list[Batch] = []
    stage, done = "Simulating and refitting", 0
    yield Progress(0.0, stage)
    for batch in (runner or Runner()).map(partial(_batch, plan), tasks, resume="recovery"):
        batches.append(batch)
        done += batch.scores.shape[2]
        fraction = done / (plan.repetitions * len(plan.choices))
        yield Progress(fraction, stage, lambda: replace(empty, batches=tuple(batches)))


def _batch(plan: RecoveryPlan, task: tuple[int, Mapping[int, Template]]) -> Batch:
    model, templates = task
    return _joined([_subject(plan, model, *item) for item in templates.items()])


def _joined(batches: Sequence[Batch]) -> Batch:
    models, cells, true, recovered, scores = zip(*batches, strict=True)
    stack = np.concatenate
    return Batch(models[0], stack(cells), stack(true), stack(recovered), stack(scores, axis=2))


def _subject(plan: RecoveryPlan, index: int, repetition: int, template: Template) -> Batch:
    choice, schedule = plan.choices[index], template.simulated
    model, rng = choice.model, generator(plan.seed, "recovery", choice.name, repetition)
    values, meaningful = _true_values(plan, choice, template, rng)
    swapping = any(each.model.uses_non_targets for each in plan.choices)
    responses = respond(model, values[None], schedule, [int(rng.integers(2**63))], swapping)
    fits = [responses.fit(each) for each in plan.choices]
    heights = np.array([each.log_likelihood.sum() for each in fits])
    counts = np.array([each.n_parameters.sum() for each in fits])
    scores = np.array([aic(heights, counts), bic(heights, counts, schedule.counts.sum())])
    true = np.column_stack(list(model.estimates(values, plan.period).values()))
    sizes = schedule.set_sizes if model.scope == "cell" else np.zeros(1, np.int64)
    cells = np.column_stack([np.full(len(sizes), repetition), sizes])
    recovered = _usable(model, fits[index], plan.period)
    is_direction = [quantity.is_direction for quantity in model.quantities.values()]
    recovered = np.where(is_direction, nearest_turn(recovered, true, plan.period), recovered)
    return Batch(index, cells, np.where(meaningful, true, np.nan), recovered, scores[..., None])


def _usable(model: Model, fits: Solutions, period: int) -> Floats:
    return np.column_stack(list(usable(model, fits.values, fits.flags, period).values()))


def _true_values(
    plan: RecoveryPlan, choice: ModelChoice, template: Template, rng: np.random.Generator
) -> tuple[Floats, Bools]:
    """(cells, parameters), and which quantities have a true value worth recovering."""
    model, schedule = choice.model, template.schedule
    if template.errors is None:
        values = plausible_values(model, len(schedule.cells(model)), rng)
        meaningful = np.ones((len(values), len(model.quantities)), np.bool_)
    else:
        assert schedule.non_targets is not None
        fits = Responses(schedule, template.errors[None], schedule.non_targets[None]).fit(choice)
        values, meaningful = fits.values, ~np.isnan(_usable(model, fits, plan.period))
    for name, (low, high) in plan.ranges.items():
        if name in model.quantities:
            values = with_value(
                model, values, name, rng.uniform(low, high, len(values)), plan.period
            )
    values[:, model.shared] = values[0, model.shared]
    if model.scope == "cell":
        values = without_swaps(model, values, ~schedule.allows_swaps)
        meaningful[np.ix_(~schedule.allows_swaps, np.isin([*model.quantities], SWAP_MEASURES))] = (
            False
        )
    return values, meaningful


def plausible_values(model: Model, rows: int, rng: np.random.Generator) -> Floats:
    """Uniform over each parameter's plausible range, or over its logarithm."""
    columns = []
    for parameter in model.parameters:
        (low, high), share = parameter.plausible, rng.random(rows)
        columns.append(low * (high / low) ** share if parameter.log else low + (high - low) * share)
    return np.column_stack(columns)
