"""Four chains, run until their diagnostics pass or they reach a cap."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from wmtui.engine.capacity.estimates import Estimates, estimate_capacities
from wmtui.engine.capacity.hierarchical.chain import Chain, Stretch, advance, scattered_start
from wmtui.engine.capacity.hierarchical.model import PARAMETERS, observations, reported
from wmtui.engine.capacity.likelihood.population import PopulationPosterior, estimate_population
from wmtui.engine.capacity.likelihood.subject import SubjectTrials
from wmtui.engine.errors import InputError
from wmtui.engine.multilevel.diagnostics import (
    CHAINS,
    Diagnostics,
    diagnose,
    summary_of,
)
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.settings import AnalysisSettings, setting
from wmtui.engine.trials import SUBJECT, CircularTrials, Subject
from wmtui.engine.work import Progress, Runner, Work, chunks, finish, nested

WARM_UP = 500
FEWEST_SUBJECTS = 5

_PAPERS_SHARE = 0.3
_MOST_KEPT = 8_000
# One subject's part in a sweep takes about half a microsecond.
_SUBJECT_SWEEPS_A_STRETCH = 50_000
_SUBJECT_SWEEPS_BEFORE_CHECKING = 600_000


@dataclass(frozen=True, kw_only=True)
class HierarchicalSettings(AnalysisSettings):
    ess: int = setting(1000, "Effective draws that every parameter needs.", low=400, high=10_000)
    max_draws: int = setting(128_000, "Give up at this many draws a chain.", low=100, high=10**7)


@dataclass(frozen=True, eq=False)
class Posterior:
    estimates: Estimates
    """Its complete subjects are those in the model."""
    needed_ess: int
    chains: Sequence[Chain]
    draws: Floats = field(default_factory=lambda: np.empty((len(PARAMETERS), CHAINS, 0)))
    """(parameters, chains, draws kept)."""
    length: int = 0
    """Draws a chain after warm-up, of which every `thinning`th is kept."""
    thinning: int = 1
    diagnostics: Sequence[Diagnostics] = (Diagnostics(),) * len(PARAMETERS)
    """From the last check."""
    from_trials: PopulationPosterior | None = None
    """The same question asked of the trials, once the chains have finished."""

    def of(self, parameter: str) -> Floats:
        return np.asarray(self.draws[PARAMETERS.index(parameter)])

    @property
    def failing(self) -> list[str]:
        checked = zip(PARAMETERS, self.diagnostics, strict=True)
        return [name for name, found in checked if not found.passes(self.needed_ess)]

    @cached_property
    def summary(self) -> pd.DataFrame:
        return summary_of(PARAMETERS, self.draws, self.diagnostics)

    @cached_property
    def subjects(self) -> list[Subject]:
        return [self.estimates.design.subjects[i] for i in np.flatnonzero(self.estimates.complete)]

    @cached_property
    def shrinkage(self) -> pd.DataFrame:
        """Each subject's own estimates beside the mean and SD of their posterior."""

        def mean(name: str) -> Floats:
            return np.asarray(np.mean([c.subjects[name] for c in self.chains], 0) / self.length)

        frame, complete = pd.DataFrame(self.subjects, columns=SUBJECT), self.estimates.complete
        for name, own in (("sd", self.estimates.k_sd), ("pm", self.estimates.k_pm)):
            centre = mean(f"sum_{name}")
            frame[f"k_{name}"], frame[f"k_{name}_mean"] = own[complete], centre
            frame[f"k_{name}_sd"] = np.sqrt(np.maximum(mean(f"squares_{name}") - centre**2, 0))
        return frame.assign(p_beyond_set_sizes=mean("beyond"))

    @property
    def p_beyond_set_sizes(self) -> float:
        """That the mean K_SD exceeds every set size, where the data cannot say how large it is."""
        largest = self.estimates.design.set_sizes[self.estimates.complete].max()
        return float(np.mean(self.of("mu_sd") > largest))


def estimate_correlations(
    trials: CircularTrials, settings: HierarchicalSettings, runner: Runner
) -> Work[Posterior]:
    """By the paper's model, and then from the trials."""
    for step in sample_posterior(trials, settings, runner):
        yield replace(step, fraction=step.fraction * _PAPERS_SHARE)
    posterior = finish(iter([step]))
    subjects = SubjectTrials.each_of(trials, posterior.subjects)
    found = yield from nested(
        estimate_population(subjects, settings.seed, runner), _PAPERS_SHARE, 1, step.result
    )
    yield _progress(1.0, "Finished", replace(posterior, from_trials=found))


def sample_posterior(
    trials: CircularTrials, settings: HierarchicalSettings, runner: Runner
) -> Work[Posterior]:
    estimates = yield from nested(estimate_capacities(trials), 0.0, 0.05)
    chains = _starts(estimates, settings.seed)
    subjects = len(chains[0].subjects)
    sweeps = int(np.clip(_SUBJECT_SWEEPS_A_STRETCH // subjects, 1, 1000))
    first_check = int(np.clip(_SUBJECT_SWEEPS_BEFORE_CHECKING // subjects, 1000, _MOST_KEPT))
    for part in chunks(WARM_UP, sweeps):
        moved = []
        for chain, _ in runner.map(advance, [Stretch(c, len(part), False) for c in chains]):
            moved.append(chain)
            yield Progress(0.05 + 0.1 * part.start / WARM_UP, "Warming up")
        chains = moved
    posterior = Posterior(estimates, settings.ess, chains)
    # Nobody knows how long it will take, so each doubling fills half of what is left of the bar.
    start, end = 0.15, 0.8
    while posterior.failing and posterior.length < settings.max_draws:
        goal = min(max(2 * posterior.length, first_check), settings.max_draws)
        parts = chunks(goal - posterior.length, sweeps)
        for done, part in enumerate(parts):
            fraction = start + (end - start) * done / len(parts)
            posterior = yield from _extended(posterior, len(part), runner, fraction)
        diagnostics = []
        for draws in posterior.draws:
            diagnostics.append(diagnose(draws))
            yield _progress(end, "Checking the chains", posterior)
        posterior = replace(posterior, diagnostics=diagnostics)
        start, end = end, (1 + end) / 2
    yield _progress(1.0, "Checking the chains", posterior)


def _starts(estimates: Estimates, seed: int) -> list[Chain]:
    complete, capacities = estimates.complete, estimates.capacities
    if (count := int(complete.sum())) < FEWEST_SUBJECTS:
        raise InputError(
            f"The hierarchical model needs at least {FEWEST_SUBJECTS} subjects, each better than "
            f"guessing at three or more set sizes, and these data have {count}. "
            "Add subjects, or name several studies together."
        )
    set_sizes = estimates.design.set_sizes[complete]
    subjects, cells = observations(set_sizes, capacities.sd[complete], capacities.k_pm[complete])
    k_sd, sd1 = capacities.k_sd[complete], capacities.plateau.scale[complete]
    return [
        scattered_start(subjects, cells, k_sd, sd1, generator(seed, "hierarchical", chain))
        for chain in range(CHAINS)
    ]


def _extended(
    posterior: Posterior, sweeps: int, runner: Runner, fraction: float
) -> Generator[Progress[Posterior], None, Posterior]:
    """Whenever too many draws are kept, every other one is dropped, so that memory stays flat."""
    chains, new = [], []
    for chain, draws in runner.map(advance, [Stretch(c, sweeps, True) for c in posterior.chains]):
        chains.append(chain)
        new.append(draws[-posterior.length % posterior.thinning :: posterior.thinning])
        yield _progress(fraction, "Sampling", posterior)
    kept = np.concatenate([posterior.draws, reported(np.stack(new))], axis=-1)
    step = 2 if kept.shape[-1] > _MOST_KEPT else 1
    return replace(
        posterior,
        chains=chains,
        draws=np.ascontiguousarray(kept[..., ::step]),
        length=posterior.length + sweeps,
        thinning=posterior.thinning * step,
    )


def _progress(fraction: float, stage: str, posterior: Posterior) -> Progress[Posterior]:
    def result() -> Posterior:
        # The tables are built here, on the worker's thread, to spare the screen's.
        _ = posterior.summary, posterior.shrinkage
        return posterior

    return Progress(fraction, stage, result if posterior.length else None)
