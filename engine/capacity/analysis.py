"""The capacity analysis: estimates first, then their calibration."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from wmtui.engine.capacity.agreement import METHODS, Agreement, Scope, agreement
from wmtui.engine.capacity.calibration import Calibrated, Calibration, Verdict, calibrate
from wmtui.engine.capacity.cells import Sample
from wmtui.engine.capacity.estimates import Estimates, estimate_capacities
from wmtui.engine.settings import AnalysisSettings, setting
from wmtui.engine.trials import CircularTrials
from wmtui.engine.work import Progress, Runner, Work, nested

_FITTING_SHARE = 0.01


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
    calibration: Calibration | None = None

    @property
    def standard(self) -> Agreement:
        return self.methods["standard"]

    @property
    def simulations(self) -> int:
        return self.calibration.simulations if self.calibration else 0

    @property
    def calibrating(self) -> bool:
        return self.simulations < self.planned_simulations

    def calibrated(self, scope: Scope) -> Calibrated | None:
        return self.calibration.scopes.get(scope) if self.calibration else None

    def verdict(self, scope: Scope) -> Verdict | None:
        """None without a finished calibration."""
        test = self.calibrated(scope)
        return test.verdict if test and not self.calibrating else None


def analyse_capacity(
    trials: CircularTrials, settings: CapacitySettings, runner: Runner
) -> Work[CapacityResult]:
    yield Progress(0.0, "Fitting")
    sample = Sample.of(trials)
    estimates = yield from nested(estimate_capacities(sample), 0, _FITTING_SHARE)
    methods = {}
    for name, method in METHODS.items():
        methods[name] = agreement(estimates, method)
        yield Progress(_FITTING_SHARE, "Testing")
    tests = methods["standard"].tests
    observed = {scope: test for scope, test in tests.items() if not np.isnan(test.f)}
    planned = settings.calibration if observed else 0

    def result(calibration: Callable[[], Calibration] | None = None) -> CapacityResult:
        return CapacityResult(estimates, methods, planned, calibration() if calibration else None)

    if not planned:
        yield Progress(1.0, "Fitting", result)
        return
    yield Progress(_FITTING_SHARE, "Fitting slots", result)
    tested = sample.select(estimates.complete)
    for step in calibrate(tested, observed, planned, settings.seed, runner):
        fraction = 1 - (1 - _FITTING_SHARE) * (1 - step.fraction)
        yield Progress(fraction, step.stage, partial(result, step.result))
