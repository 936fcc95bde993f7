"""The paper's Monte Carlo: how r and p fall when the slots model, or its hybrid, is true."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.capacity.equality import Equality, equality_test
from wmtui.engine.capacity.estimates import estimate_capacities
from wmtui.engine.capacity.replicates import replicate, subject_seeds
from wmtui.engine.capacity.scenarios import (
    MonteCarloSettings,
    Scenario,
    joined_design,
    paper_scenario,
    scenarios_from,
)
from wmtui.engine.capacity.simulation import Simulator
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.statistics import quotient
from wmtui.engine.trials import CircularTrials
from wmtui.engine.work import Progress, Runner, Work, nested

R_EDGES = np.linspace(-1, 1, 41)
LOG_P_EDGES = np.linspace(-8, 0, 41)
"""Of log10 p. The first bin also holds all that is smaller."""


class Summary(NamedTuple):
    """Over the repetitions whose test was defined. "Low" is at most the observed value."""

    mean_r: float
    mean_p: float
    p_low_r: float
    p_low_p: float
    p_both: float
    p_rejected: float
    """The share in which the F test rejects the true model at 0.05."""


@dataclass(frozen=True, eq=False)
class Tally:
    """All that is kept of one experiment's repetitions, so that memory stays flat."""

    scenario: Scenario
    tested: int = 0
    totals: Floats = field(default_factory=lambda: np.zeros(len(Summary._fields)))
    r_counts: Ints = field(default_factory=lambda: np.zeros(len(R_EDGES) - 1, np.int64))
    p_counts: Ints = field(default_factory=lambda: np.zeros(len(LOG_P_EDGES) - 1, np.int64))

    def plus(self, tests: Equality) -> Self:
        defined = ~np.isnan(tests.p)
        r, p = tests.r[defined], tests.p[defined]
        # A comparison with an undefined observed value is undefined too.
        low_r = np.heaviside(self.scenario.observed_r - r, 1)
        low_p = np.heaviside(self.scenario.observed_p - p, 1)
        log_p = np.log10(np.maximum(p, 10 ** LOG_P_EDGES[0]))
        return replace(
            self,
            tested=self.tested + len(r),
            totals=self.totals + np.sum([r, p, low_r, low_p, low_r * low_p, p < 0.05], axis=1),
            r_counts=self.r_counts + np.histogram(r, R_EDGES)[0],
            p_counts=self.p_counts + np.histogram(log_p, LOG_P_EDGES)[0],
        )

    @property
    def summary(self) -> Summary:
        return Summary(*quotient(self.totals, self.tested).tolist())


@dataclass(frozen=True, eq=False)
class MonteCarloResult:
    tallies: dict[str, Tally]
    repetitions: int
    """So far."""
    skipped: tuple[str, ...] = ()
    """Studies with too few subjects who have both estimates to describe a population."""


def monte_carlo(
    trials: CircularTrials | None, settings: MonteCarloSettings, runner: Runner
) -> Work[MonteCarloResult]:
    if trials is None or settings.design == "paper":
        scenarios = [paper_scenario(settings)]
    else:
        estimates = yield from nested(estimate_capacities(trials), 0, 0)
        scenarios = scenarios_from(estimates, settings)
    tallies = {scenario.name: Tally(scenario) for scenario in scenarios}
    from_data = trials.studies if trials is not None and settings.design == "data" else ()
    skipped = tuple(study for study in from_data if study not in tallies)
    result = partial(MonteCarloResult, tallies, 0, skipped)
    yield Progress(float(not scenarios), "Simulating", result)
    if not scenarios:
        return

    simulator = _simulator(scenarios, settings)
    for fraction, batch in replicate(simulator, settings.repetitions, runner, "simulation"):
        if batch:
            tallies = {
                study: tallies[study].plus(equality_test(batch.k_pm[:, rows], batch.k_sd[:, rows]))
                for study, rows in simulator.design.studies.items()
            }
            result = partial(MonteCarloResult, tallies, batch.replicates.stop, skipped)
        yield Progress(fraction, "Simulating", result)


def _simulator(scenarios: list[Scenario], settings: MonteCarloSettings) -> Simulator:
    design = joined_design([scenario.design for scenario in scenarios])
    populations = np.array([each.population for each in scenarios for _ in each.design.subjects])
    shape = settings.shape if settings.variant == "hybrid" else 0.0
    # Nothing here pools the studies, so they may share their streams.
    seeds = subject_seeds((number for _, number in design.subjects), settings.seed, "montecarlo")
    return Simulator(design, seeds, populations, shape)
