"""The capacity analysis: the paper's estimates, the verdict, and then F and r calibrated."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wmtui.engine.capacity.agreement import METHODS, Agreement, Scope, agreement
from wmtui.engine.capacity.calibration import Calibrated, Calibration, calibrate
from wmtui.engine.capacity.cells import Sample
from wmtui.engine.capacity.estimates import Estimates, estimate_capacities
from wmtui.engine.capacity.likelihood.subject import SubjectTrials
from wmtui.engine.capacity.likelihood.verdict import (
    GTest,
    TwoCapacities,
    Verdict,
    calibrate_g,
    fit_capacities,
)
from wmtui.engine.capacity.replicates import subject_seeds
from wmtui.engine.settings import AnalysisSettings, setting
from wmtui.engine.trials import CircularTrials
from wmtui.engine.work import Progress, Runner, Work, nested

_ESTIMATED, _FITTED, _JUDGED = 0.01, 0.05, 0.65
"""The shares of the work that are done by the end of each stage."""


@dataclass(frozen=True, kw_only=True)
class CapacitySettings(AnalysisSettings):
    calibration: int = setting(
        999,
        "Simulations of the slots model behind the verdict. 0 skips them.",
        low=0,
        high=100_000,
    )


@dataclass(frozen=True, eq=False)
class CapacityResult:
    estimates: Estimates
    methods: dict[str, Agreement]
    """The standard estimates' tests, then the bilinear alternatives'."""
    planned_simulations: int
    two_capacities: TwoCapacities | None = None
    """Of the subjects who have both estimates."""
    calibration: Calibration | None = None
    """Of the paper's tests."""

    @property
    def standard(self) -> Agreement:
        return self.methods["standard"]

    @property
    def simulations(self) -> int:
        """Of the paper's tests, so far."""
        return self.calibration.simulations if self.calibration else 0

    def calibrated(self, scope: Scope) -> Calibrated | None:
        return self.calibration.scopes.get(scope) if self.calibration else None

    def test(self, scope: Scope) -> GTest | None:
        return self.two_capacities.test(scope) if self.two_capacities else None

    def verdict(self, scope: Scope) -> Verdict | None:
        """None until G is calibrated."""
        return test.verdict if (test := self.test(scope)) else None


def analyse_capacity(
    trials: CircularTrials, settings: CapacitySettings, runner: Runner
) -> Work[CapacityResult]:
    yield Progress(0.0, "Fitting")
    sample = Sample.of(trials)
    estimates = yield from nested(estimate_capacities(sample), 0, _ESTIMATED)
    methods = {}
    for name, method in METHODS.items():
        methods[name] = agreement(estimates, method)
        yield Progress(_ESTIMATED, "Testing")
    planned = settings.calibration if estimates.complete.any() else 0
    result = CapacityResult(estimates, methods, planned)
    yield Progress(_ESTIMATED, "Fitting", partial(replace, result))
    if estimates.complete.any():
        tested = sample.select(estimates.complete)
        subjects = SubjectTrials.each_of(trials, tested.design.subjects)
        fitting = fit_capacities(tested.design, subjects, runner)
        found = yield from nested(fitting, _ESTIMATED, _FITTED if planned else 1)
        result = replace(result, two_capacities=found)
    if planned:
        seeds = subject_seeds(tested.fingerprints, settings.seed, "two capacities").tolist()
        calibrating = calibrate_g(found, subjects, seeds, planned, runner)
        found = yield from nested(calibrating, _FITTED, _JUDGED, partial(replace, result))
        result = replace(result, two_capacities=found)
    tests = methods["standard"].tests
    observed = {scope: test for scope, test in tests.items() if not np.isnan(test.f)}
    if not (planned and observed):
        yield Progress(1.0, "Testing", partial(replace, result))
        return

    def so_far(calibration: Callable[[], Calibration] | None) -> CapacityResult:
        return replace(result, calibration=calibration() if calibration else None)

    for step in calibrate(tested, observed, planned, settings.seed, runner):
        fraction = 1 - (1 - _JUDGED) * (1 - step.fraction)
        yield Progress(fraction, step.stage, partial(so_far, step.result))
