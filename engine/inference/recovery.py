"""Whether a design can recover each model's parameters, and tell the models apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from wmtui.engine.fitting.fit import Solutions, aic, bic
from wmtui.engine.fitting.table import checked_conditions
from wmtui.engine.inference.comparison import winners
from wmtui.engine.models.model import Model
from wmtui.engine.models.registry import ModelChoice, get_model
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.circular import nearest_turn
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.numerics.statistics import deviations, pearson
from wmtui.engine.simulation.stated import with_value, without_swaps
from wmtui.engine.simulation.subjects import (
    CHUNK_SECONDS,
    Responses,
    require_room,
    seconds_a_subject,
    simulate_subjects,
    trials_per_fit,
    with_trials,
)
from wmtui.engine.trials import SUBJECT, ModelledTrials
from wmtui.engine.trials.design import Design, Needs
from wmtui.engine.work import Progress, Runner, Work, chunks

CRITERIA = ("aic", "bic")
FEWEST_FOR_FITS = 8
"""With fewer subjects, their fits are too few values to correlate with anything."""


@dataclass(frozen=True)
class RecoveryPlan:
    choices: tuple[ModelChoice, ...]
    repetitions: int
    period: int
    seed: int
    ranges: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Quantities drawn uniformly between two values, in each model that has them."""

    def __post_init__(self) -> None:
        for choice in self.choices:
            for name in self.ranges.keys() & choice.model.quantities:
                for end in self.ranges[name]:
                    choice.model.values_of({name: end}, self.period)

    @property
    def needs(self) -> Needs:
        return Needs.of_all(choice.model.needs for choice in self.choices)


class Template(NamedTuple):
    """A subject to simulate. With a real subject's responses, their fit gives the true values."""

    design: Design
    real: Responses | None = None


def observed_templates(
    trials: ModelledTrials,
    by: Sequence[str],
    plan: RecoveryPlan,
    from_fits: bool | None = None,
    count: int | None = None,
) -> list[Template]:
    """One for each subject and level of `by`, or as many as are simulated, spread evenly.

    `count` replaces the number of trials at each set size.
    """
    if from_fits is None:
        from_fits = len(trials.subjects) >= FEWEST_FOR_FITS
    groups = trials.groups([*SUBJECT, *checked_conditions(trials, get_model("mixture"), by)])
    set_sizes, templates = trials.frame["set_size"].to_numpy(), []
    for group in np.unique(np.linspace(0, len(groups) - 1, plan.repetitions).round()):
        require_room(len(rows := groups.rows(int(group))))
        rows = rows[np.argsort(set_sizes[rows], kind="stable")]
        design = Design.of(trials, plan.needs, rows)
        real = Responses(design, design, trials.answers[rows]) if from_fits else None
        templates.append(Template(with_trials(design, count) if count else design, real))
    return templates


def usual_models(several_set_sizes: bool) -> list[str]:
    """A few that a design could tell apart."""
    if several_set_sizes:
        return ["mixture", "slots", "slots-averaging", "variable-precision"]
    return ["mixture", "sdm", "tcc"]


def usual_models_for(trials: ModelledTrials, by: Sequence[str]) -> list[str]:
    """The same, with `swap` too if everyone has non-targets."""
    groups = trials.groups([*SUBJECT, *checked_conditions(trials, get_model("mixture"), by)])
    sizes, starts = trials.frame["set_size"].to_numpy()[groups.order], groups.offsets[:-1]
    smallest, largest = np.minimum.reduceat(sizes, starts), np.maximum.reduceat(sizes, starts)
    names = usual_models(bool((smallest < largest).all()))
    shown = (~np.isnan(trials.non_target_errors)).sum(axis=1)[groups.order]
    return [*names, "swap"] if np.add.reduceat(shown, starts).all() else names


class Recovered(NamedTuple):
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
    batches: tuple[Recovered, ...]
    set_sizes: tuple[int, ...]
    trials: tuple[int, int]
    """The fewest and the most at one set size."""
    from_fits: bool
    set_sizes_vary: bool
    """Whether some subjects lack some of the set sizes."""

    @cached_property
    def by_model(self) -> dict[ModelChoice, Recovered]:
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
        if choice.model.quantities[name].log:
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
    designs = [template.design for template in templates]
    cells = [np.unique(design.set_sizes, return_counts=True) for design in designs]
    sizes, counts = np.concatenate(cells, axis=1)
    distinct, trials = tuple(np.unique(sizes).tolist()), (int(counts.min()), int(counts.max()))
    vary = len(sizes) < len(distinct) * len(designs)
    empty = Recovery(plan, (), distinct, trials, templates[0].real is not None, vary)
    seconds = max(sum(seconds_a_subject(d, c.model) + 1e-3 for c in plan.choices) for d in designs)
    # The models take turns, so that every row of the matrix fills in together.
    tasks = (
        (model, {number: templates[number % len(templates)] for number in numbers})
        for numbers in chunks(plan.repetitions, int(CHUNK_SECONDS / seconds))
        for model in range(len(plan.choices))
    )
    batches: list[Recovered] = []
    stage, done = "Simulating and refitting", 0
    yield Progress(0.0, stage)
    for batch in (runner or Runner()).map(partial(_batch, plan), tasks, resume="recovery"):
        batches.append(batch)
        done += batch.scores.shape[2]
        fraction = done / (plan.repetitions * len(plan.choices))
        yield Progress(fraction, stage, lambda: replace(empty, batches=tuple(batches)))


def _batch(plan: RecoveryPlan, task: tuple[int, Mapping[int, Template]]) -> Recovered:
    model, templates = task
    return _joined([_subject(plan, model, *item) for item in templates.items()])


def _joined(batches: Sequence[Recovered]) -> Recovered:
    models, cells, true, recovered, scores = zip(*batches, strict=True)
    stack = np.concatenate
    return Recovered(models[0], stack(cells), stack(true), stack(recovered), stack(scores, axis=2))


def _subject(plan: RecoveryPlan, index: int, repetition: int, template: Template) -> Recovered:
    choice, design = plan.choices[index], template.design
    model, rng = choice.model, generator(plan.seed, "recovery", choice.name, repetition)
    values, meaningful = _true_values(plan, model, template, rng)
    responses = simulate_subjects(
        model, values[None], design, [int(rng.integers(2**62))], plan.needs
    )
    fits = [responses.fit(each.model) for each in plan.choices]
    totals = np.array([each.log_likelihood.sum() for each in fits])
    counts = np.array([each.n_parameters.sum() for each in fits])
    scores = np.array([aic(totals, counts), bic(totals, counts, len(design))])
    true = np.column_stack(list(model.estimates(values, plan.period).values()))
    sizes = np.zeros(1, np.int64) if model.spans_set_sizes else np.unique(design.set_sizes)
    cells = np.column_stack([np.full(len(sizes), repetition), sizes])
    recovered = _usable(model, fits[index], plan.period)
    is_direction = [quantity.is_direction for quantity in model.quantities.values()]
    recovered = np.where(is_direction, nearest_turn(recovered, true, plan.period), recovered)
    return Recovered(index, cells, np.where(meaningful, true, np.nan), recovered, scores[..., None])


def _usable(model: Model, fits: Solutions, period: int) -> Floats:
    return np.column_stack(list(fits.usable(model, period).values()))


def _true_values(
    plan: RecoveryPlan, model: Model, template: Template, rng: np.random.Generator
) -> tuple[Floats, Bools]:
    """(cells, parameters), and which quantities have a true value worth recovering."""
    design, counts = template.design, trials_per_fit(template.design, model)
    if template.real is None:
        values = plausible_values(model, len(counts), rng)
        meaningful = np.ones((len(values), len(model.quantities)), np.bool_)
    else:
        fits = template.real.fit(model)
        values, meaningful = fits.values, ~np.isnan(_usable(model, fits, plan.period))
    for name, (low, high) in plan.ranges.items():
        if name in model.quantities:
            drawn = rng.uniform(low, high, len(values))
            values = with_value(model, values, name, drawn, plan.period)
    values[:, model.shared] = values[0, model.shared]
    if not model.spans_set_sizes:
        items = design.non_target_counts if design.non_targets.size else design.set_sizes - 1
        has_none = np.maximum.reduceat(items, counts.cumsum() - counts) == 0
        values = without_swaps(model, values, has_none)
        meaningful &= ~(
            has_none[:, None] & [q.needs_non_targets for q in model.quantities.values()]
        )
    return values, meaningful


def plausible_values(model: Model, rows: int, rng: np.random.Generator) -> Floats:
    """Uniform over each parameter's plausible range, or over its logarithm."""
    columns = []
    for parameter in model.parameters:
        (low, high), share = parameter.plausible, rng.random(rows)
        columns.append(low * (high / low) ** share if parameter.log else low + (high - low) * share)
    values = np.column_stack(columns)
    return np.where([each.is_whole for each in model.parameters], values.round(), values)
