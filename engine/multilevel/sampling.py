"""Sampling until R-hat, the effective sizes and the divergences pass, or a cap is reached."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from wmtui.engine.multilevel.chains import Chains
from wmtui.engine.multilevel.diagnostics import CHAINS, Diagnostics, diagnose, plain_r_hats
from wmtui.engine.multilevel.draws import Draws, evenly
from wmtui.engine.multilevel.nuts import DIVERGED
from wmtui.engine.multilevel.posterior import Posterior
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.work import Progress, Runner, chunks

ACCEPTANCES = (0.8, 0.95)
"""After too many divergences, the chains are tuned for the next of these and begin again."""
MOST_DIVERGENT = 0.002
"""A share of the draws."""
MOST_DIVERGENT_WITH_KINKS = 0.02
"""The likelihood falls without limit towards a kink, so some steps diverge there at any size."""
SUBJECTS_R_HAT_LIMIT = 1.05
_FIRST_CHECK = 500
_MOST_KEPT = 1500
_FEWEST_SHOWN, _MOST_SHOWN = 25, 200
_COORDINATES_A_STEP = 200_000


class Effort(NamedTuple):
    ess: int = 1000
    max_draws: int = 4000
    """A chain."""
    seed: int = 1


@dataclass(frozen=True, eq=False)
class Sampling:
    """How it went."""

    needed_ess: int
    acceptance: float
    most_divergent: float
    length: int = 0
    """Draws a chain after warm-up, of which every `thinning`th is kept."""
    thinning: int = 1
    divergences: int = 0
    diagnostics: Sequence[Diagnostics] = ()
    """Of each coefficient of the population."""
    subjects_r_hat: float = np.nan
    """The largest among the subjects' effects."""

    @property
    def failing(self) -> list[int]:
        return [i for i, each in enumerate(self.diagnostics) if not each.passes(self.needed_ess)]

    @property
    def diverges(self) -> bool:
        return self.divergences > self.most_divergent * CHAINS * max(self.length, _FIRST_CHECK)

    @property
    def has_mixed(self) -> bool:
        return not self.failing and self.subjects_r_hat < SUBJECTS_R_HAT_LIMIT

    @property
    def passes(self) -> bool:
        return self.has_mixed and not self.diverges


@dataclass(frozen=True, eq=False)
class Sample:
    """The draws that were kept, chain after chain."""

    sampling: Sampling
    positions: Floats
    statistics: Floats
    draws: Draws


def draw_sample(
    posterior: Posterior,
    effort: Effort,
    runner: Runner,
    preview: Callable[[Floats, int], Any] | None = None,
    done: float = 0.0,
    end: float = 1.0,
) -> Generator[Progress[Any], None, Sample]:
    """A stage of other work, which ends at `end`. `preview(positions, draws)` is its result."""
    (ess, max_draws, _), chains = effort, Chains(posterior, effort.seed, runner)
    most_divergent = MOST_DIVERGENT_WITH_KINKS if posterior.has_kinks else MOST_DIVERGENT
    for acceptance in ACCEPTANCES:
        for share in chains.warm_up(acceptance):
            yield Progress(done + (end - done) * 0.2 * share, "Warming up")
        done += (end - done) * 0.2
        sampling, shown, shown_at = (
            Sampling(ess, acceptance, most_divergent),
            None,
            _FEWEST_SHOWN // 2,
        )
        can_retune, positions, statistics = acceptance != ACCEPTANCES[-1], [], []
        # Nobody knows how long it will take, so each round fills a share of what is left.
        while sampling.length < max_draws and not sampling.has_mixed:
            begun, span = sampling.length, (end - done) * (0.4 if sampling.length else 0.7)
            count = min(max(begun // 2, _FIRST_CHECK - begun), max_draws - begun)
            for stretch in chains.advance(count):
                if stretch:
                    kept = slice(-sampling.length % sampling.thinning, None, sampling.thinning)
                    positions.append(stretch.positions[:, kept].copy())
                    statistics.append(stretch.statistics[:, kept])
                    sampling = replace(
                        sampling,
                        length=sampling.length + stretch.positions.shape[1],
                        divergences=sampling.divergences
                        + int(stretch.statistics[..., DIVERGED].sum()),
                    )
                if preview and sampling.length > 2 * shown_at:
                    some, shown_at = _some_of(positions), sampling.length
                    shown = cache(partial(preview, some, CHAINS * sampling.length))
                yield Progress(done + span * (sampling.length - begun) / count, "Sampling", shown)
            done += span
            step = 2 if sampling.length > _MOST_KEPT * sampling.thinning else 1
            positions, statistics = ([np.hstack(own)[:, ::step]] for own in (positions, statistics))
            sampling = replace(sampling, thinning=step * sampling.thinning)
            if sampling.diverges and can_retune:
                break
            sample = yield from _checked(posterior, sampling, positions[0], statistics[0], done)
            sampling = sample.sampling
        else:
            break
    return sample


def _some_of(positions: list[Floats]) -> Floats:
    whole = np.hstack(positions)
    return np.concatenate(whole[:, evenly(whole.shape[1], _MOST_SHOWN // CHAINS)])


def _checked(
    posterior: Posterior, sampling: Sampling, positions: Floats, statistics: Floats, done: float
) -> Generator[Progress[Any], None, Sample]:
    coordinates, stacked, parts = posterior.coordinates, np.concatenate(positions), []
    for rows in chunks(len(stacked), min(500, _COORDINATES_A_STEP // stacked.shape[1])):
        parts.append(Draws.at(coordinates, stacked[rows.start : rows.stop]))
        yield Progress(done, "Checking the chains")
    draws, diagnostics = Draws(*map(np.concatenate, zip(*parts, strict=True))), []
    for own in draws.population.T:
        diagnostics.append(diagnose(own.reshape(CHAINS, -1)))
        yield Progress(done, "Checking the chains")
    r_hat = plain_r_hats(positions[..., coordinates.population :]).max(initial=1)
    sampling = replace(sampling, diagnostics=diagnostics, subjects_r_hat=float(r_hat))
    return Sample(sampling, stacked, np.concatenate(statistics), draws)
