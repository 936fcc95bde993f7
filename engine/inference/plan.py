"""A planned study: its design, its simulated people, and its test."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from wmtui.engine.inference.effects import Change, measure, true_scores
from wmtui.engine.inference.factors import mean_over_cells
from wmtui.engine.inference.significance import crossed_weights, groups_t
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.seeds import replicate_seeds, uniform_rows
from wmtui.engine.numerics.statistics import pearson_of_defined
from wmtui.engine.simulation.population import Population
from wmtui.engine.simulation.subjects import stated_design

_CURVE_POINTS = 60
_GROUPS = ("first", "second", "third", "fourth")


class Outside(NamedTuple):
    """A variable to correlate with."""

    r: float
    """Between its true values and those of the quantity."""
    reliability: float


@dataclass(frozen=True)
class PowerPlan:
    subjects: tuple[int, ...]
    """In each group."""
    trials: tuple[int, ...]
    """At each set size in each condition."""
    within: int
    between: int
    """The numbers of factors with two levels: one in all for a difference, two for an
    interaction, and none for a correlation."""
    outside: Outside | None
    alpha: float
    repetitions: int
    seed: int

    @property
    def is_interaction(self) -> bool:
        return self.within + self.between == 2

    @cached_property
    def sizes(self) -> Ints:
        """Every sample size that is tested: each experiment's first so many subjects."""
        spaced = np.linspace(2, max(self.subjects), _CURVE_POINTS).round().astype(np.int64)
        return np.union1d(spaced, self.subjects)

    def p_values(self, scores: Floats) -> Floats:
        """Of (..., columns, subjects), with the columns of `simulated_scores`."""
        if self.outside:
            return np.asarray(pearson_of_defined(scores[..., 0, :], scores[..., 1, :]).p)
        return np.asarray(groups_t(scores, signs(self.between), pooled=self.is_interaction).p)


def signs(factors: int) -> Floats:
    """The weights of the cells in a difference, or a difference of differences."""
    return crossed_weights([np.array([[-1.0, 1.0]])] * factors).ravel()


def people(population: Population, change: Change, plan: PowerPlan, subjects: range) -> Floats:
    """True values, (subjects, levels, cells, parameters): one person of each group, in turn.

    The last level alone has the effect.
    """
    groups = [population.draw(subjects, plan.seed, name) for name in _GROUPS[: 2**plan.between]]
    values = np.stack(groups, axis=1).repeat(2**plan.within, axis=1)
    if plan.outside:
        return values
    changes = np.zeros(values.shape[:2])
    if plan.within:
        # A subject's own deviation is split between the conditions. With no mean effect they are
        # then interchangeable, even where a limit of the parameter clips them.
        z_scores = special.ndtri(uniform_rows(subjects, len(groups), plan.seed, "change"))
        changes = np.kron(z_scores * change.spread / 2**plan.within, signs(plan.within))
    changes[:, -1] += change.mean
    return population.shifted(values, change.name, changes[..., None])


def simulated_scores(
    population: Population,
    change: Change,
    plan: PowerPlan,
    baseline: tuple[float, float],
    subjects: range,
) -> Floats:
    """(subjects, trials, columns). The same people serve every number of trials.

    A column is a group's scores, as differences where conditions vary within subjects. Any outside
    variable comes last. `baseline` is the mean and SD of the population's true scores.
    """
    values, own, scores = people(population, change, plan, subjects), signs(plan.within), []
    for trials in plan.trials:
        design = stated_design(population.set_sizes, trials)
        seeds = replicate_seeds(subjects, values.shape[1], plan.seed, "power", trials)
        estimates = measure(population, values, design, change.name, seeds, len(own))
        is_within = plan.within and not plan.between
        levels = mean_over_cells(estimates, True) if is_within else estimates.mean(axis=-1)
        scores.append((levels.reshape(len(subjects), -1, len(own)) * own).sum(axis=-1))
    if not plan.outside:
        return np.stack(scores, axis=1)
    true = (true_scores(population, values[:, 0], change.name) - baseline[0]) / baseline[1]
    r = plan.outside.r * np.sqrt(plan.outside.reliability)
    noise = special.ndtri(uniform_rows(subjects, 1, plan.seed, "outside"))
    outside = r * true[:, None] + np.sqrt(1 - r**2) * noise
    pairs = [np.hstack([each, np.where(np.isnan(each), np.nan, outside)]) for each in scores]
    return np.stack(pairs, axis=1)
