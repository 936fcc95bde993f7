"""The fit to recall over a grid of α, ρ, σ and the number of particles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from wmtui.engine.contexts import recall
from wmtui.engine.contexts.accounts import Scorer
from wmtui.engine.contexts.filter import Observer
from wmtui.engine.contexts.held_out import SettingsFit, fit_settings
from wmtui.engine.contexts.model import cluster_prior, fixed_moves
from wmtui.engine.contexts.runs import Paused, Run, Runs, perform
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
    fit: SettingsFit | None
    runs: int
    subjects: int


class _Scores(NamedTuple):
    """Of one subject at one α, ρ and number of particles."""

    by_run: Floats
    """(sigmas, runs, 4): the tally of cosines, the log evidence and the number of clusters."""
    added: Floats
    """(sigmas, `MEASURES`), for the mean pull of the runs."""


def sweep(trials: LocationTrials, settings: Grid, runner: Runner) -> Work[SweepResult]:
    """σ does not touch the filter, so one run serves every σ. Each subject gives a partial."""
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
    rows = [(alpha, rho, sigma, particles) for alpha, rho, particles in cells for sigma in sigmas]
    grid = pd.DataFrame(rows, columns=["alpha", "rho", "sigma", "particles"])
    scored: list[_Scores] = []

    def result(subjects: int) -> SweepResult:
        finished = scored[: subjects * len(cells)]
        by_run = np.reshape([each.by_run for each in finished], (subjects, len(grid), -1, 4))
        added = np.reshape([each.added for each in finished], (subjects, len(grid), -1))
        fit = fit_settings(grid, [stream.subject for stream in streams], added)
        return SweepResult(
            _cell_table(grid, by_run, settings.seed).assign(gain=fit.gains if fit else np.nan),
            _baseline_table(np.array(baselines[:subjects]), list(pulls), sigmas, settings.seed),
            fit,
            settings.runs,
            subjects,
        )

    work = [
        Runs(Run(stream, by_study[stream.subject.study], settings.seed, 0), settings.runs)
        for stream in streams
        for by_study in observers
    ]
    for batch in perform(_score, work, runner, resume="cells"):
        scored += batch
        whole = len(scored) // len(cells)
        fraction = len(scored) / len(work)
        yield Progress(fraction, "Filtering", partial(result, whole) if whole else None)


def _values(setting: float | tuple[float, ...]) -> list[float]:
    return sorted(setting) if isinstance(setting, tuple) else [setting]


def _observer(settings: Grid, study: str, alpha: float, rho: float, particles: int) -> Observer:
    moves, prior = fixed_moves(alpha, rho, settings.sticky_rule), cluster_prior(settings, study)
    return Observer(moves, prior, particles, settings.filter, _values(settings.sigma))


def _score(runs: Runs) -> Paused[_Scores]:
    stream, sigmas = runs.first.stream, len(runs.first.observer.sigmas)
    by_run, pulls = np.empty((sigmas, runs.count, 4)), np.zeros((sigmas, len(stream), 2))
    for run in runs:
        running = run.start()
        yield from running.run()
        by_run[:, run.number, :2] = recall.tally(recall.cosines(running.trace.pull, stream))
        by_run[:, run.number, 2:] = running.log_evidence, running.trace.steps["n_clusters"][-1]
        pulls += running.trace.pull
    scorer, added = Scorer(stream), []
    for pull in pulls / runs.count:
        length = np.sqrt((pull**2).sum(axis=1).mean())
        added.append([*(yield from scorer.added(pull)).values(), length])
    return _Scores(by_run, np.array(added))


def _cell_table(grid: pd.DataFrame, by_run: Floats, seed: int) -> pd.DataFrame:
    """`by_run` is (subjects, rows of the grid, runs, 4)."""
    by_row = np.moveaxis(by_run, 0, 2)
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
