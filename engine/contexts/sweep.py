"""The fit to recall over a grid of α, ρ, σ and the number of particles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from wmtui.engine.contexts import recall
from wmtui.engine.contexts.filter import Observer
from wmtui.engine.contexts.model import cluster_prior, fixed_moves
from wmtui.engine.contexts.runs import Paused, Run, perform
from wmtui.engine.contexts.settings import BudgetSettings, SweepSettings
from wmtui.engine.contexts.streams import has_responses, streams_of
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import LocationTrials
from wmtui.engine.work import Progress, Runner, Work

_MOST_RUNS = 5_000_000

Grid = SweepSettings | BudgetSettings


@dataclass(frozen=True, eq=False)
class SweepResult:
    cells: pd.DataFrame
    baselines: pd.DataFrame
    """A row for each baseline and σ."""
    runs: int
    subjects: int


def sweep(trials: LocationTrials, settings: Grid, runner: Runner) -> Work[SweepResult]:
    """σ does not touch the filter, so one run serves every σ. Each finished run is a partial."""
    streams = streams_of(trials, settings)
    if not has_responses(trials):
        raise InputError(
            "This compares the model's recall with the subjects', and the data have no responses.",
            "Name their columns with {x_response} and {y_response}.",
        )
    sigmas = _values(settings.sigma)
    cells = list(
        product(_values(settings.alpha), _values(settings.rho), sorted(settings.particles))
    )
    if (total := settings.runs * len(cells) * len(streams)) > _MOST_RUNS:
        raise InputError(
            f"This would be {total:,} runs of the filter, and the limit is {_MOST_RUNS:,}.",
            "Use fewer {runs} or a smaller grid.",
        )
    observers = [
        {study: _observer(settings, study, *cell) for study in trials.studies} for cell in cells
    ]
    radius, baselines = recall.mean_radius(streams), []
    for index, stream in enumerate(streams):
        pulls = recall.baseline_pulls(stream, observers[0][stream.subject.study], radius)
        baselines.append(recall.tally(recall.cosines(np.array(list(pulls.values())), stream)))
        if index % 16 == 15:
            yield Progress(0.0, "Baselines")
    baseline_table = _baseline_table(np.array(baselines), list(pulls), sigmas, settings.seed)

    results = np.empty((settings.runs, len(cells) * len(streams), len(sigmas), 4))

    def result(runs: int) -> SweepResult:
        finished = results[:runs].reshape(runs, len(cells), len(streams), len(sigmas), 4)
        table = _cell_table(finished, cells, sigmas, settings.seed)
        return SweepResult(table, baseline_table, runs, len(streams))

    for number in range(settings.runs):
        runs = [
            Run(stream, by_study[stream.subject.study], settings.seed, number)
            for by_study in observers
            for stream in streams
        ]
        done = 0
        for batch in perform(_score, runs, runner, resume=f"run{number}"):
            for scored in batch:
                results[number, done] = scored
                done += 1
            whole = number + (done == len(runs))
            fraction = (number + done / len(runs)) / settings.runs
            yield Progress(fraction, "Filtering", partial(result, whole) if whole else None)


def _values(setting: float | tuple[float, ...]) -> list[float]:
    return sorted(setting) if isinstance(setting, tuple) else [setting]


def _observer(settings: Grid, study: str, alpha: float, rho: float, particles: int) -> Observer:
    moves, prior = fixed_moves(alpha, rho, settings.sticky_rule), cluster_prior(settings, study)
    return Observer(moves, prior, particles, settings.filter, _values(settings.sigma))


def _score(run: Run) -> Paused[Floats]:
    """For each σ: the tally of cosines, the log evidence and the number of clusters."""
    running = run.start()
    yield from running.run()
    scored = np.empty((len(run.observer.sigmas), 4))
    scored[:, :2] = recall.tally(recall.cosines(running.trace.pull, run.stream))
    scored[:, 2:] = running.log_evidence, running.trace.steps["n_clusters"][-1]
    return scored


def _cell_table(
    results: Floats, cells: Sequence[tuple[float, float, int]], sigmas: Sequence[float], seed: int
) -> pd.DataFrame:
    runs, _, subjects, *_ = results.shape
    by_row = results.transpose(1, 3, 0, 2, 4).reshape(-1, runs, subjects, 4)
    rows = [(alpha, rho, sigma, particles) for alpha, rho, particles in cells for sigma in sigmas]
    grid = pd.DataFrame(rows, columns=["alpha", "rho", "sigma", "particles"])
    log_evidence, n_clusters = by_row[..., 2:].mean(axis=(1, 2)).T
    scores = recall.scores(by_row[..., :2], seed)
    return grid.join(scores).assign(log_evidence=log_evidence, n_clusters=n_clusters)


def _baseline_table(
    tallies: Floats, names: Sequence[str], sigmas: Sequence[float], seed: int
) -> pd.DataFrame:
    by_row = np.moveaxis(tallies, 0, 2).reshape(-1, 1, len(tallies), 2)
    scores = recall.scores(by_row, seed)[
        ["cosine", "subjects_low", "subjects_high", "t_low", "t_high", "n"]
    ]
    return pd.DataFrame(list(product(names, sigmas)), columns=["model", "sigma"]).join(scores)
