"""What F and r would be in these very studies, if the slots-plateau model were true."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from wmtui.engine.capacity.agreement import Scope, scopes
from wmtui.engine.capacity.cells import Sample
from wmtui.engine.capacity.equality import Equality, equality_test
from wmtui.engine.capacity.replicates import replicate, subject_seeds
from wmtui.engine.capacity.simulation import Simulator, SlotsPopulation
from wmtui.engine.capacity.slots_plateau import COST, SlotsFits, fit_slots_plateau
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import monte_carlo_p
from wmtui.engine.work import Progress, Runner, Work

_FITTING_SHARE = 0.05


class Calibrated(NamedTuple):
    """One scope's simulated statistics, without those that were undefined."""

    f: Floats
    r: Floats
    p: float
    """The share with F at least as large as the observed."""
    r_p: float
    """The share with r at least as small."""


@dataclass(frozen=True, eq=False)
class Calibration:
    null: SlotsFits
    """The parameters that were simulated, for each subject of the sample."""
    simulations: int
    """So far."""
    scopes: dict[Scope, Calibrated]


def calibrated(observed: Equality, f: Floats, r: Floats) -> Calibrated:
    defined = ~(np.isnan(f) | np.isnan(r))
    f, r = f[defined], r[defined]
    p = monte_carlo_p((f >= observed.f).sum(), len(f))
    return Calibrated(f, r, float(p), float(monte_carlo_p((r <= observed.r).sum(), len(r))))


def calibrate(
    sample: Sample, observed: dict[Scope, Equality], simulations: int, seed: int, runner: Runner
) -> Work[Calibration]:
    """`sample` holds the subjects who entered the `observed` tests, all of which are defined."""
    design, parts = sample.design, []
    blocks = design.blocks(COST)
    fits = runner.map(fit_slots_plateau, map(sample.block, blocks), resume="null")
    for rows, part in zip(blocks, fits, strict=True):
        parts.append(part)
        yield Progress(_FITTING_SHARE * rows.stop / len(design), "Fitting slots")
    null = SlotsFits(*map(np.concatenate, zip(*parts, strict=True)))
    populations = np.array([SlotsPopulation(*fit) for fit in zip(null.k, null.sd1, strict=True)])
    seeds = subject_seeds(sample.fingerprints, seed, "calibration")
    simulator = Simulator(design, seeds, populations)

    members = {**scopes(design), None: slice(None)}
    drawn = {scope: np.empty((2, simulations)) for scope in observed}

    def so_far(done: int) -> Calibration:
        tests = {scope: calibrated(observed[scope], *drawn[scope][:, :done]) for scope in drawn}
        return Calibration(null, done, tests)

    result = None
    for fraction, batch in replicate(simulator, simulations, runner, "calibration"):
        if batch:
            for scope in observed:
                test = equality_test(batch.k_pm[:, members[scope]], batch.k_sd[:, members[scope]])
                drawn[scope][:, batch.replicates] = test.f, test.r
            result = partial(so_far, batch.replicates.stop)
        yield Progress(1 - (1 - _FITTING_SHARE) * (1 - fraction), "Calibrating", result)
