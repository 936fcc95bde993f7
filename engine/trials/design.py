"""A design: trials without their responses, as the arrays that a model reads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.trials import ChangeTrials, CircularTrials, ModelledTrials
from wmtui.engine.trials.changes import BASE_RATE, CHANGE

Rows = slice | Ints | Bools
NON_TARGETS = "the values of the non-targets"
DISTANCES = "every non-target's value and its place or distance"


class Needs(NamedTuple):
    """What a model reads of each trial, beside its set size."""

    non_targets: bool = False
    distances: bool = False
    covariates: tuple[str, ...] = ()
    base_rates: tuple[int, ...] = ()
    """Only a model of change detection has any: the percentages of changes, or 0 for one rate."""

    @classmethod
    def of_all(cls, needs: Iterable[Self]) -> Self:
        non_targets, distances, *lists = zip(*needs, strict=True)
        covariates, base_rates = (tuple(dict.fromkeys(sum(own, ()))) for own in lists)
        return cls(any(non_targets), any(distances), covariates, base_rates)

    def unmet_by(self, trials: ModelledTrials) -> str | None:
        """The first thing that the trials lack, as a noun phrase."""
        kind = ChangeTrials if self.base_rates else CircularTrials
        if not isinstance(trials, kind):
            return kind.holds
        if self.distances and not _has_all_distances(trials):
            return DISTANCES
        if self.non_targets and np.isnan(trials.non_target_errors).all():
            return NON_TARGETS
        for name in self.covariates:
            if name not in trials.frame or np.isnan(trials.covariate(name)).any():
                return f"a number for {name} on every trial"
        return None


def _has_all_distances(trials: ModelledTrials) -> bool:
    if trials.non_target_places is None:
        return False
    shown = ~np.isnan(trials.non_target_errors)
    is_complete = (shown.sum(axis=1) == trials.frame["set_size"].to_numpy() - 1).all()
    return bool(shown.any() and is_complete and not np.isnan(trials.non_target_places[shown]).any())


@dataclass(frozen=True, eq=False)
class Design:
    """Every array has one row a trial. What no model in use needs has no columns."""

    set_sizes: Ints
    non_targets: Floats
    """Radians from the target's value, (trials, m), and NaN where none was shown."""
    distances: Floats
    """Of the non-targets from the target's place, (trials, m)."""
    covariates: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, trials: ModelledTrials, needs: Needs, rows: Rows = slice(None)) -> Self:
        design = cls.of_set_sizes(trials.frame["set_size"].to_numpy()[rows])
        if needs.non_targets:
            non_targets = trials.answers[rows, None] - trials.non_target_errors[rows]
            design = replace(design, non_targets=non_targets)
        if needs.distances:
            assert trials.non_target_places is not None, "`Needs.unmet_by` is asked first"
            design = replace(design, distances=np.abs(trials.non_target_places[rows]))
        if needs.covariates:
            own = trials.select(np.arange(len(trials))[rows] if isinstance(rows, slice) else rows)
            design = replace(design, covariates={c: own.covariate(c) for c in needs.covariates})
        return design

    @classmethod
    def of_set_sizes(cls, set_sizes: ArrayLike) -> Self:
        """With a trial for each, of which nothing else is known."""
        sizes = np.asarray(set_sizes, np.int64)
        return cls(sizes, np.empty((len(sizes), 0)), np.empty((len(sizes), 0)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Designs with the same columns, end to end."""
        return cls(
            np.concatenate([part.set_sizes for part in parts]),
            np.concatenate([part.non_targets for part in parts]),
            np.concatenate([part.distances for part in parts]),
            {
                c: np.concatenate([part.covariates[c] for part in parts])
                for c in parts[0].covariates
            },
        )

    def __len__(self) -> int:
        return len(self.set_sizes)

    def __getitem__(self, rows: Rows) -> Self:
        covariates = {name: values[rows] for name, values in self.covariates.items()}
        arrays = self.set_sizes[rows], self.non_targets[rows], self.distances[rows]
        return type(self)(*arrays, covariates)

    @property
    def non_target_counts(self) -> Ints:
        return np.asarray((~np.isnan(self.non_targets)).sum(axis=1))

    @property
    def strata(self) -> Ints:
        """A number for each kind of trial that a sample of them should keep in proportion."""
        if CHANGE not in self.covariates:
            return self.set_sizes
        within = 100 * self.covariates[CHANGE] + self.covariates[BASE_RATE]
        return 200 * self.set_sizes + within.astype(np.int64)

    def _with_changes(self, rng: np.random.Generator, base_rates: Sequence[int]) -> Self:
        """Each run of one set size has every base rate, and its exact share of changes."""
        runs = np.cumsum(np.diff(self.set_sizes, prepend=0) != 0)
        turn, level = np.divmod(np.lexsort([rng.random(len(self)), runs]), len(base_rates))
        rates = np.array(base_rates, np.float64)[level]
        percents = np.where(rates, rates, 50)
        changes = (turn + 1) * percents // 100 - turn * percents // 100
        return replace(self, covariates={CHANGE: changes, BASE_RATE: rates})

    def with_random_items(self, rng: np.random.Generator, needs: Needs) -> Self:
        """With non-targets whose values, and places on a ring, are uniform on the circle."""
        if needs.base_rates:
            return self._with_changes(rng, needs.base_rates)
        if needs.covariates:
            raise InputError(f"A stated design has no {needs.covariates[0]}. Name data that do.")
        most = int(np.max(self.set_sizes, initial=1)) - 1
        shown = np.arange(most) < self.set_sizes[:, None] - 1

        def angles() -> Floats:
            return np.where(shown, rng.uniform(-np.pi, np.pi, shown.shape), np.nan)

        design = replace(self, non_targets=angles())
        return replace(design, distances=np.abs(angles())) if needs.distances else design
