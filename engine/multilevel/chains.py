"""Four chains of NUTS, tuned together and advanced in step."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from wmtui.engine.multilevel.diagnostics import CHAINS
from wmtui.engine.multilevel.jumps import Jumps, jump
from wmtui.engine.multilevel.nuts import ACCEPTANCE, sample
from wmtui.engine.multilevel.posterior import Posterior
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.random import new_states
from wmtui.engine.numerics.seeds import generator, stream_seed
from wmtui.engine.work import Runner

_DRAWS_A_STEP_SIZE = 5
_STEP_SIZES_A_WINDOW = (4, 8, 12, 8)
"""The scales are estimated anew after each window but the last."""
WARM_UP = _DRAWS_A_STEP_SIZE * sum(_STEP_SIZES_A_WINDOW)
_SECONDS_A_CALL = 0.04


class Stretch(NamedTuple):
    """Each is (chains, draws, ...)."""

    positions: Floats
    gradients: Floats
    statistics: Floats


def joined(stretches: list[Stretch]) -> Stretch:
    return Stretch(*(np.concatenate(own, axis=1) for own in zip(*stretches, strict=True)))


class Chains:
    """They share one step size and one set of scales, so a short warm-up has draws enough."""

    def __init__(self, posterior: Posterior, seed: int, runner: Runner) -> None:
        self._posterior, self._runner = posterior, runner
        coordinates, rng = posterior.coordinates, generator(seed, "starts")
        self._positions = coordinates.approximate_draws(CHAINS, rng)
        self._scales = np.ones(self._positions.shape[1])
        spreads = slice(len(coordinates.laplace.mean), coordinates.population)
        self._scales[spreads] = (2 * len(coordinates.laplace.slopes)) ** -0.5
        # Further apart than the posterior is wide, so that R-hat can tell if they fail to meet.
        population = slice(coordinates.population)
        scatter = rng.normal(size=(CHAINS, coordinates.population))
        self._positions[:, population] += 1.5 * self._scales[population] * scatter
        self._states = new_states(np.array([stream_seed(seed, "chain", i) for i in range(CHAINS)]))
        self.step = 0.5 * len(self._scales) ** -0.25
        self._draws_a_call, self._jumps = 1, Jumps.of(posterior) if posterior.has_kinks else None

    def advance(self, draws: int) -> Iterator[Stretch | None]:
        """Yields None whenever one chain pauses, and the new draws when all have.

        The clock decides only where they pause, which changes no draw.
        """
        while draws > 0:
            count, began, done = min(draws, self._draws_a_call), time.perf_counter(), []
            for own in self._runner.map(self._advance, [(i, count) for i in range(CHAINS)]):
                done.append(own)
                yield None
            rounds = -(-CHAINS // self._runner.workers)
            affordable = count * rounds * _SECONDS_A_CALL / (time.perf_counter() - began)
            self._draws_a_call, draws = int(np.clip(affordable, 1, 4 * count + 4)), draws - count
            stretch = Stretch(*map(np.stack, zip(*done, strict=True)))
            self._positions = stretch.positions[:, -1].copy()
            yield stretch

    def _advance(self, task: tuple[int, int]) -> tuple[Floats, Floats, Floats]:
        chain, count = task
        start, state = self._positions[chain], self._states[chain : chain + 1]
        if self._jumps is None:
            return sample(self._posterior, start, self.step, self._scales, state, count)
        draws = []
        for _ in range(count):
            start = jump(self._posterior, self._jumps, start, state)
            draws.append(sample(self._posterior, start, self.step, self._scales, state, 1))
            start = draws[-1][0][0]
        positions, gradients, statistics = map(np.vstack, zip(*draws, strict=True))
        return positions, gradients, statistics

    def warm_up(self, acceptance: float) -> Iterator[float]:
        """Tunes for this mean acceptance, and yields the share that is done."""
        done = 0
        for window, step_sizes in enumerate(_STEP_SIZES_A_WINDOW, 1):
            stretches, steps = [], list[float]()
            for index in range(step_sizes):
                new = []
                for stretch in self.advance(_DRAWS_A_STEP_SIZE):
                    new += [stretch] if stretch else []
                    yield done / WARM_UP
                stretches.append(joined(new))
                reached = stretches[-1].statistics[..., ACCEPTANCE].mean()
                self.step *= _step_ratio(reached, acceptance) ** ((1 + index) ** -0.5)
                done, steps = done + _DRAWS_A_STEP_SIZE, [*steps, self.step]
            self.step = float(np.exp(np.log(steps[step_sizes // 2 :]).mean()))
            if window < len(_STEP_SIZES_A_WINDOW):
                self._scales = _scales(joined(stretches[1:]), self._scales)


def _step_ratio(reached: float, wanted: float) -> float:
    """On a normal target, the mean acceptance is 2Φ(−c·ε²)."""
    ratio = ndtri(wanted / 2) / ndtri(np.clip(reached, 0.01, 0.9999) / 2)
    return float(np.clip(np.sqrt(ratio), 0.3, 1.6))


def _scales(window: Stretch, before: Floats) -> Floats:
    """sqrt(SD of x / SD of its slope), which for a normal is its SD from very few draws."""
    spread, steepness = window.positions.std(axis=(0, 1)), window.gradients.std(axis=(0, 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        scales = np.sqrt(spread / steepness)
    return np.where(np.isfinite(scales), scales.clip(before / 10, before * 10), before)
