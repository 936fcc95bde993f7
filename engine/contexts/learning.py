"""A filter that learns ρ, α and the clusters' scale as it goes, beside one that fixes ρ and α."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from wmtui.engine.contexts import recall
from wmtui.engine.contexts.filter import Observer
from wmtui.engine.contexts.model import cluster_prior, fixed_moves, learned_moves
from wmtui.engine.contexts.runs import Paused, Run, perform
from wmtui.engine.contexts.settings import LearningSettings
from wmtui.engine.contexts.streams import streams_of
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import mean_of_defined
from wmtui.engine.trials import SUBJECT, LocationTrials, Subject
from wmtui.engine.work import Progress, Runner, Work

PARAMETERS = ("rho", "alpha", "spread")
_FILTERS = ("learning", "fixed")


@dataclass(frozen=True, eq=False)
class _RunResult:
    estimates: Floats
    """(3, trials): ρ, log α and the log of the clusters' spread."""
    measures: Floats
    """The tally of cosines, the log evidence and the number of clusters."""


@dataclass(frozen=True, eq=False)
class LearningResult:
    estimates: dict[Subject, Floats]
    """(3, trials): each of `PARAMETERS` after each trial. The last two are geometric means."""
    average: Floats
    """The same over the subjects who have that many trials."""
    final: Floats
    """The average over subjects of each one's last estimates."""
    subjects: pd.DataFrame
    filters: pd.DataFrame
    differences: pd.DataFrame
    """The learning filter's advantage in `cosine` and in `log_evidence`."""

    def by_trial(self) -> pd.DataFrame:
        """`step` counts a subject's trials from 1, in the order that the filter saw them."""
        lengths = self.subjects["n"].to_numpy()
        who = self.subjects[list(SUBJECT)].astype("category")
        table = who.loc[who.index.repeat(lengths)].reset_index(drop=True)
        table["step"] = np.concatenate([np.arange(length) + 1 for length in lengths])
        table[list(PARAMETERS)] = np.concatenate(list(self.estimates.values()), axis=1).T
        return table


def learner_for(settings: LearningSettings, study: str) -> Observer:
    """It learns the scale of any data, unless the settings ask for a fixed one."""
    if settings.cluster_prior == "auto":
        settings = replace(settings, cluster_prior="learned")
    prior = cluster_prior(settings, study)
    return Observer(learned_moves(), prior, settings.particles, settings.filter, (settings.sigma,))


def learn(
    trials: LocationTrials, settings: LearningSettings, runner: Runner
) -> Work[LearningResult]:
    streams = streams_of(trials, settings)
    observers = {}
    for study in trials.studies:
        learner, prior = learner_for(settings, study), cluster_prior(settings, study)
        moves = fixed_moves(settings.alpha, settings.rho)
        observers[study] = learner, replace(learner, moves=moves, clusters=prior)
    runs = [
        Run(stream, observer, settings.seed, number)
        for stream in streams
        for observer in observers[stream.subject.study]
        for number in range(settings.runs)
    ]
    each = len(_FILTERS) * settings.runs
    logs: dict[Subject, Floats] = {}
    measures: list[Floats] = []
    pending: list[_RunResult] = []
    for results in perform(_run, runs, runner):
        pending += results
        while len(pending) >= each:
            learned = [result.estimates for result in pending[: settings.runs]]
            logs[streams[len(logs)].subject] = np.mean(learned, axis=0)
            measures.append(np.array([result.measures for result in pending[:each]]))
            del pending[:each]
        result = partial(_result, logs, measures, settings.seed) if logs else None
        yield Progress((len(logs) * each + len(pending)) / len(runs), "Learning", result)


def _run(run: Run) -> Paused[_RunResult]:
    running = run.start()
    yield from running.run()
    steps = running.trace.steps
    tally = recall.tally(recall.cosines(running.trace.pull[0], run.stream))
    return _RunResult(
        np.array([steps["rho"], steps["log_alpha"], steps["log_spread"]]),
        np.array([*tally, running.log_evidence, steps["n_clusters"][-1]]),
    )


def _natural(logs: Floats) -> Floats:
    return np.concatenate([logs[:1], np.exp(logs[1:])])


def _average(logs: Sequence[Floats]) -> Floats:
    longest = max(own.shape[1] for own in logs)
    sums, counts = np.zeros((len(PARAMETERS), longest)), np.zeros(longest)
    for own in logs:
        sums[:, : own.shape[1]] += own
        counts[: own.shape[1]] += 1
    return _natural(sums / counts)


def _result(logs: dict[Subject, Floats], measures: Sequence[Floats], seed: int) -> LearningResult:
    estimates = {subject: _natural(own) for subject, own in logs.items()}
    # (filters, runs, subjects, measures)
    runs = np.array(measures).reshape(len(logs), len(_FILTERS), -1, 4).transpose(1, 2, 0, 3)
    cosine = recall.pooled(runs[..., :2], axis=1)
    log_evidence, n_clusters = np.moveaxis(runs[..., 2:].mean(axis=1), -1, 0)
    subjects = pd.DataFrame(list(logs))
    last = np.array([own[:, -1] for own in estimates.values()])
    subjects = subjects.assign(
        **dict(zip(PARAMETERS, last.T, strict=True)),
        n_clusters=n_clusters[0],
        cosine=cosine[0],
        cosine_fixed=cosine[1],
        log_evidence=log_evidence[0],
        log_evidence_fixed=log_evidence[1],
        n=[own.shape[1] for own in logs.values()],
    )
    filters = pd.DataFrame({"filter": _FILTERS}).join(recall.scores(runs[..., :2], seed))
    filters = filters.assign(
        log_evidence=mean_of_defined(log_evidence), n_clusters=mean_of_defined(n_clusters)
    )
    differences = recall.paired_differences(
        {"cosine": cosine[0] - cosine[1], "log_evidence": log_evidence[0] - log_evidence[1]}
    ).rename(columns={"baseline": "measure"})
    average = _average(list(logs.values()))
    final = _average([own[:, -1:] for own in logs.values()])[:, 0]
    return LearningResult(estimates, average, final, subjects, filters, differences)
