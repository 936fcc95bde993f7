"""The test of one capacity against two, calibrated by simulation, and the verdict that rests on it.

G is a sum over subjects, so a few hundred simulated copies of each, combined at random, give any
study's distribution of G under slots.
"""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from wmtui.engine.capacity.agreement import Scope
from wmtui.engine.capacity.cells import CellCounts
from wmtui.engine.capacity.likelihood.search import (
    K_GUESS,
    K_PLATEAU,
    LAPSES,
    LOG_LIKELIHOOD,
    LOG_SD1,
    MOTOR,
)
from wmtui.engine.capacity.likelihood.subject import ONE, TWO, Null, SubjectTrials, Surface, g_of
from wmtui.engine.numerics.arrays import Bools, Floats
from wmtui.engine.numerics.seeds import generator, stream_seed
from wmtui.engine.numerics.statistics import monte_carlo_p
from wmtui.engine.trials import SUBJECT
from wmtui.engine.work import Progress, Runner, Work, chunks

CRITERION = 0.05
FEWEST_SIMULATIONS = 19
"""With fewer, no p-value can reach the criterion."""
_USUAL_COPIES = 200
_MOST_REUSES = 5


class Verdict(StrEnum):
    """There is no "slots fit": failing to reject a model is no evidence for it."""

    INCONSISTENT = "inconsistent with slots"
    INCONCLUSIVE = "inconclusive"


class GTest(NamedTuple):
    n: int
    g: float
    simulated: Floats
    """G under slots, which is empty until it is calibrated."""

    @property
    def p(self) -> float:
        as_large, simulations = (self.simulated >= self.g).sum(), len(self.simulated)
        return float(monte_carlo_p(as_large, simulations)) if simulations else np.nan

    @property
    def verdict(self) -> Verdict | None:
        if not len(self.simulated):
            return None
        return Verdict.INCONSISTENT if self.p <= CRITERION else Verdict.INCONCLUSIVE


@dataclass(frozen=True, eq=False)
class TwoCapacities:
    """Arrays have a row for each subject of `design`."""

    design: CellCounts
    fits: Floats
    """(subjects, `ONE` and `TWO`, the columns of a fit)."""
    surfaces: Sequence[Surface]
    intervals: Floats
    has_non_targets: Bools
    swap_rates: Floats | float = np.nan
    """Those that were simulated."""
    simulated: Mapping[Scope, Floats] = field(default_factory=dict)
    """By study."""

    def test(self, scope: Scope) -> GTest | None:
        """None for a study without a subject to test."""
        if scope is None:
            rows, studies = slice(None), list(self.simulated.values())
            simulated = np.sum(studies, axis=0) if studies else np.empty(0)
        elif scope in self.design.studies:
            rows, simulated = self.design.studies[scope], self.simulated.get(scope, np.empty(0))
        else:
            return None
        return GTest(len(self.fits[rows]), float(g_of(self.fits[rows]).sum()), simulated)

    @cached_property
    def subjects(self) -> pd.DataFrame:
        one, two = self.fits[:, ONE].T, self.fits[:, TWO].T
        ends = [f"k_{name}_{end}" for name in ("guess", "plateau") for end in ("low", "high")]
        return pd.DataFrame(self.design.subjects, columns=list(SUBJECT)).assign(
            log_likelihood_one=one[LOG_LIKELIHOOD],
            k=one[K_GUESS],
            log_likelihood_two=two[LOG_LIKELIHOOD],
            k_guess=two[K_GUESS],
            k_plateau=two[K_PLATEAU],
            sd1_full_circle=np.degrees(np.exp(two[LOG_SD1])),
            lapse=two[LAPSES],
            motor_share=two[MOTOR],
            g=g_of(self.fits),
            **dict(zip(ends, self.intervals.T, strict=True)),
            simulated_swap_rate=self.swap_rates,
        )


def fit_capacities(
    design: CellCounts, subjects: Sequence[SubjectTrials], runner: Runner
) -> Work[TwoCapacities]:
    rows = []
    for row in runner.map(_fit, subjects):
        rows.append(row)
        yield Progress(len(rows) / len(subjects), "Fitting two capacities")
    fits, surfaces, intervals = zip(*rows, strict=True)
    has_non_targets = np.array([each.has_non_targets for each in subjects])
    found = TwoCapacities(design, np.array(fits), surfaces, np.array(intervals), has_non_targets)
    yield Progress(1.0, "Fitting two capacities", lambda: found)


def _fit(subject: SubjectTrials) -> tuple[Floats, Surface, Floats]:
    surface = subject.surface()
    return subject.fits, surface, surface.intervals


def copies_for(simulations: int, subjects: int) -> int:
    """Of each subject. A small study has few combinations of them, and so needs more."""
    return max(min(simulations, _USUAL_COPIES), -(-simulations // min(subjects, _MOST_REUSES)))


def calibrate_g(
    found: TwoCapacities,
    subjects: Sequence[SubjectTrials],
    seeds: Sequence[int],
    simulations: int,
    runner: Runner,
) -> Work[TwoCapacities]:
    """With a seed for each subject."""
    stage, nulls = "Calibrating G", []
    for null in runner.map(SubjectTrials.null, subjects):
        nulls.append(null)
        yield Progress(0.1 * len(nulls) / len(subjects), stage)
    names = [study for study, _ in found.design.subjects]
    sizes = Counter(names)
    parts = [
        chunks(copies_for(simulations, sizes[name]), each.copies_at_once)
        for name, each in zip(names, subjects, strict=True)
    ]
    tasks = (
        (each, null, len(copies), stream_seed(own_seed, copies.start) >> 1)
        for each, null, own_seed, own in zip(subjects, nulls, seeds, parts, strict=True)
        for copies in own
    )
    results = runner.map(_simulate, tasks, resume="two capacities")
    simulated: dict[Scope, Floats] = {study: np.zeros(simulations) for study in sizes}
    for row, own in enumerate(parts):
        copies = []
        for part in itertools.islice(results, len(own)):
            copies.append(part)
            yield Progress(0.1 + 0.9 * (row + len(copies) / len(own)) / len(subjects), stage)
        dealt = np.resize(np.concatenate(copies), simulations)
        simulated[names[row]] += generator(seeds[row], "dealing").permutation(dealt)
    rates = np.array([null.swap_rate for null in nulls])
    yield Progress(1.0, stage, lambda: replace(found, swap_rates=rates, simulated=simulated))


def _simulate(task: tuple[SubjectTrials, Null, int, int]) -> Floats:
    subject, null, copies, seed = task
    return subject.simulated_g(np.tile(null.mixtures, (copies, 1, 1)), seed)
