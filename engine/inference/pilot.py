"""A pilot study as the source of a power analysis's people and effect."""

import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.table import fit_trials, trials_in
from wmtui.engine.inference.conditions import levels_of, likely_conditions, pooled_conditions
from wmtui.engine.inference.contrast import Effect
from wmtui.engine.inference.crossing import Crossing, choose_design
from wmtui.engine.inference.effects import StatedEffect
from wmtui.engine.inference.estimators import Estimator
from wmtui.engine.inference.factors import Factorial, cells_of
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import unwrapped
from wmtui.engine.simulation.population import Population
from wmtui.engine.simulation.subjects import stated_design
from wmtui.engine.trials import SUBJECT, Groups, ModelledTrials
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Progress, Runner, Work, nested

_STAGE = "Preparing the pilot"


@dataclass(frozen=True, eq=False)
class Pilot:
    population: Population
    design: Design
    """With the typical number of trials at each set size."""
    factorial: Factorial | None
    effects: Mapping[str, Effect]
    left_out: int
    """The subjects who lack one of the set sizes."""
    mixed_periods: bool
    pooled: tuple[str, ...]
    """The conditions whose trials are fitted together."""


def pilot_design(
    trials: ModelledTrials, across: Sequence[str], levels: Sequence[str], factors: int
) -> tuple[Factorial | None, ModelledTrials]:
    """A pilot need not have the plan's factors, unless they are named. With its trials."""
    if across or levels:
        design, chosen = choose_design(trials, Crossing(across, levels))
        if max(design.shape) > 2 or len(design.factors) > factors or "set_size" in design.names:
            raise InputError(
                "power plans for two conditions or groups, or for two such factors.",
                "Name each condition with {across}, and two of its levels with {level}.",
            )
        return design, chosen
    binary = [name for name in likely_conditions(trials) if len(levels_of(trials, name)) == 2]
    for count in range(factors, 0, -1):
        for names in itertools.combinations(binary, count):
            with suppress(InputError):
                return choose_design(trials, Crossing(names))
    return None, trials


def fit_pilot(
    trials: ModelledTrials,
    factorial: Factorial | None,
    choice: ModelChoice,
    effect: StatedEffect,
    set_sizes: Sequence[int],
    runner: Runner,
) -> Work[Pilot]:
    """Its subjects are the population: in the first cell, if it has factors."""
    by, names = factorial.names if factorial else [], [effect.quantity_in(choice)]
    factors = factorial.factors if factorial else ()
    if factorial and not effect.name:
        names = [quantity.name for quantity in choice.model.leading]
    people = [*dict.fromkeys([*SUBJECT, *by])]
    yield Progress(0.0, _STAGE)
    cells = trials.groups([*people, "set_size"])
    keys = cells.keys
    sizes = _pilot_set_sizes(keys["set_size"].to_numpy(), len(Groups.of(keys, people)), set_sizes)
    wanted = keys["set_size"].isin(sizes)
    tested = wanted.groupby([keys[name] for name in people], observed=True).transform("sum")
    kept = (wanted & (tested == len(sizes))).to_numpy()
    if 0 not in cells_of(keys[kept], factors):
        raise InputError(
            "No pilot subject has all these set sizes.", "Choose fewer with {set_sizes}."
        )
    yield Progress(0.0, _STAGE)
    pooled = pooled_conditions(trials, by)
    trials = trials_in(trials, cells, kept)
    fits = yield from nested(fit_trials(trials, choice, by, runner=runner, assess=False), 0, 0.5)
    effects = {}
    if factorial:
        # The effect is the one that `contrast` finds, which may fit other conditions apart.
        estimator = Estimator(choice)
        scores = yield from nested(factorial.scores(trials, estimator, names, runner), 0.5, 1)
        effects = {name: Effect.of(factorial, estimator, name, scores[name]) for name in names}
    first = cells_of(fits.keys, factors) == 0
    each = 1 if choice.model.spans_set_sizes else len(sizes)
    values = fits.solutions.values[first]
    directions = [parameter.is_direction for parameter in choice.model.parameters]
    values[:, directions] = unwrapped(values[:, directions], 360, axis=0)
    values = values.reshape(-1, each, len(choice.model.names))
    # Every subject has a model-free measure.
    usable = fits.solutions.usable(choice.model, fits.periods)
    estimated = np.array([~np.isnan(usable.get(name, fits.n)[first]) for name in names])
    estimated = estimated.reshape(len(names), -1, each)
    # A subject whose fit describes mere guesses has no precision to pass on.
    sound = (estimated | ~estimated.any(axis=1, keepdims=True)).all(axis=(0, 2))
    if not (estimated.any() and sound.any()):
        raise InputError(
            f"No pilot subject has estimates of {', '.join(names)} at all the set sizes.",
            "Choose fewer with {set_sizes}, or state the values with {parameter}.",
        )
    counts = cells.sizes[kept].reshape(-1, len(sizes))
    design = stated_design(sizes, np.rint(1 / np.mean(1 / counts, axis=0)).astype(np.int64))
    period = factorial.period if factorial else int(fits.periods.max())
    pilot = Pilot(
        Population(choice, period, sizes, values[sound]),
        design,
        factorial,
        effects,
        _subjects_in(keys) - _subjects_in(fits.keys) + int((~sound).sum()),
        len(set(fits.periods.tolist())) > 1,
        pooled,
    )
    yield Progress(1.0, "Fitted the pilot", lambda: pilot)


def _subjects_in(keys: pd.DataFrame) -> int:
    return len(Groups.of(keys, SUBJECT))


def _pilot_set_sizes(tested: Floats, people: int, wanted: Sequence[int]) -> tuple[int, ...]:
    """By default those that at least nine subjects in ten have, or else the commonest."""
    sizes, counts = np.unique(tested, return_counts=True)
    if missing := sorted(set(wanted) - set(sizes.tolist())):
        raise InputError(
            f"The pilot has no set size {missing[0]}. Choose from {', '.join(map(str, sizes))},",
            "or state the values with {parameter}.",
        )
    common = sizes[counts >= 0.9 * people].tolist() or [int(sizes[counts.argmax()])]
    return tuple(sorted(set(wanted or common)))
