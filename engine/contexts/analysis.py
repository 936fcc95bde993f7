"""Clustering, recall and prediction at one setting of the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wmtui.engine.contexts import accounts, clustering, prediction, recall
from wmtui.engine.contexts.filter import check_history
from wmtui.engine.contexts.runs import Paused, Run, observer_for, perform, proceed
from wmtui.engine.contexts.settings import ContextSettings
from wmtui.engine.contexts.streams import Stream, streams_of
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.statistics import mean_of_defined, standard_deviation
from wmtui.engine.trials import LocationTrials, Subject
from wmtui.engine.work import Progress, Runner, Work

COSINE_EDGES = np.linspace(-1, 1, 21)


@dataclass(frozen=True, eq=False)
class Picture:
    """What is drawn of a subject's first run."""

    clusters: Ints
    """In the most probable particle at the end."""
    similarity: NDArray[np.float16]
    pull: Floats


@dataclass(frozen=True, eq=False)
class _RunResult:
    pull: Floats
    distances: Floats
    measures: tuple[float, float, float, float]
    """Log evidence, clusters, adjusted Rand index and the clusters' spread."""
    picture: Picture | None


@dataclass(frozen=True, eq=False)
class SubjectFit:
    stream: Stream
    picture: Picture
    known_pull: Floats | None
    tallies: dict[str, Floats]
    """(runs, 2) for each model: the sum and the number of its cosines."""
    histogram: Floats
    """The model's cosines in a run, on average, between `COSINE_EDGES`."""
    distances: Floats
    row: dict[str, float]
    """Its row of the table of subjects."""
    score: accounts.SubjectScore | None
    """None if its likelihood cannot be fitted."""


@dataclass(frozen=True, eq=False)
class ContextResult:
    fits: dict[Subject, SubjectFit]
    subjects: pd.DataFrame
    recall: pd.DataFrame
    """No rows where there are no responses."""
    differences: pd.DataFrame
    accounts: accounts.GroupScore | None
    """None if no subject's likelihood can be fitted."""
    histogram: Floats
    probes: pd.DataFrame
    prediction: pd.DataFrame
    correlation: pd.DataFrame
    answered: int
    shown: Subject
    densities: dict[int, Floats]
    """The predictive density at some of the shown subject's probes, by their place from 0."""


def analyse(
    trials: LocationTrials, settings: ContextSettings, runner: Runner, shown: Subject | None = None
) -> Work[ContextResult]:
    """`shown` is the subject whose probes are to be drawn, by default the first."""
    streams = streams_of(trials, settings)
    check_history(max(map(len, streams)), settings.particles)
    observers = {study: observer_for(settings, study) for study in trials.studies}
    runs = [
        Run(stream, observers[stream.subject.study], settings.seed, number)
        for stream in streams
        for number in range(settings.runs)
    ]
    example = runs[trials.subjects.index(shown or trials.subjects[0]) * settings.runs]
    densities = {}
    for probe in prediction.example_probes(example.stream, settings.show_probes):
        for density in prediction.predictive_density(example, probe):
            if density is not None:
                densities[probe] = density
            yield Progress(0.0, "Predicting")
    radius = recall.mean_radius(streams)
    # Coarser matrices keep the result of thousands of subjects small.
    one_run = partial(_run, settings.draws, 200 if len(streams) <= 200 else 50)
    fits: list[SubjectFit] = []
    pending: list[_RunResult] = []
    result = partial(_result, fits, settings.seed, example.stream.subject, densities)
    for results in perform(one_run, runs, runner):
        pending += results
        done = (len(fits) * settings.runs + len(pending)) / len(runs)
        while len(pending) >= settings.runs:
            fitting = _fit(runs[len(fits) * settings.runs], pending[: settings.runs], radius)
            while (fit := proceed(fitting)) is None:
                yield Progress(done, "Filtering", result if fits else None)
            fits.append(fit)
            del pending[: settings.runs]
        yield Progress(done, "Filtering", result if fits else None)


def _run(draws: int, most_bins: int, run: Run) -> Paused[_RunResult]:
    stream, running = run.stream, run.start(history=True)
    distances = yield from prediction.predicted_distances(run, running, draws)
    yield from running.run()
    bins = min(len(stream), most_bins)
    ari, together = np.nan if stream.blocks is None else 0.0, np.zeros((bins, bins))
    for weights, labels in clustering.weighted_clusterings(running):
        if stream.blocks is not None:
            ari += float(weights @ clustering.adjusted_rand(labels, stream.blocks))
        if run.number == 0:
            together += clustering.similarity(weights, labels, bins)
        yield
    pull, last, picture = running.trace.pull[0], running.trace.steps[-1], None
    if run.number == 0:
        clusters = clustering.most_probable(running, len(stream))
        picture = Picture(clusters, together.astype(np.float16), pull)
    measures = running.log_evidence, last["n_clusters"], ari, np.exp(last["log_spread"])
    return _RunResult(pull, distances, measures, picture)


def _fit(run: Run, results: Sequence[_RunResult], radius: float) -> Paused[SubjectFit]:
    stream, picture = run.stream, results[0].picture
    assert picture is not None
    filtered = np.array([result.pull for result in results])
    model = recall.cosines(filtered, stream)
    measures = np.array([result.measures for result in results])
    tallies = {"particles": recall.tally(model)}
    row = {"cosine": float(recall.pooled(tallies["particles"], 0))}
    row |= zip(("log_evidence", "n_clusters", "ari", "spread"), measures.mean(axis=0), strict=True)
    row |= {"log_evidence_sd": standard_deviation(measures[:, 0]), "n": len(stream)}
    pulls = recall.baseline_pulls(stream, run.observer, radius)
    for name, pull in pulls.items():
        baseline = recall.cosines(pull[0], stream)
        tallies[name] = np.tile(recall.tally(baseline), (len(results), 1))
        row[_column("cosine", name)] = mean_of_defined(baseline)
        row[_column("over", name)] = mean_of_defined((model - baseline).ravel())
    known = pulls["known"][0] if "known" in pulls else None
    score = yield from accounts.Scorer(stream).score(filtered.mean(axis=0), known)
    return SubjectFit(
        stream,
        picture,
        known,
        tallies,
        np.histogram(model[~np.isnan(model)], COSINE_EDGES)[0] / len(results),
        np.mean([result.distances for result in results], axis=0),
        row,
        score,
    )


def _column(prefix: str, baseline: str) -> str:
    return f"{prefix}_{baseline.replace('-', '_')}"


def _result(
    fits: Sequence[SubjectFit], seed: int, shown: Subject, densities: dict[int, Floats]
) -> ContextResult:
    streams = [fit.stream for fit in fits]
    subjects = pd.DataFrame([fit.stream.subject._asdict() | fit.row for fit in fits])
    answered = sum(int(np.isfinite(stream.responses[:, 0]).sum()) for stream in streams)
    models = list(fits[0].tallies)
    tallies = np.array([[fit.tallies[model] for fit in fits] for model in models])
    scores = recall.scores(tallies.swapaxes(1, 2), seed)
    scores.loc[1:, ["sd_between_runs", "runs_low", "runs_high"]] = np.nan
    scores.insert(0, "model", models)
    differences = {name: subjects[_column("over", name)].to_numpy() for name in models[1:]}
    probes = prediction.probe_table(streams, [fit.distances for fit in fits])
    return ContextResult(
        {fit.stream.subject: fit for fit in fits},
        subjects,
        scores.assign(left_out=answered - scores["n"]).head(len(models) if answered else 0),
        recall.paired_differences(differences if answered else {}),
        accounts.group_score({fit.stream.subject: fit.score for fit in fits if fit.score}),
        np.sum([fit.histogram for fit in fits], axis=0),
        probes,
        prediction.by_horizon(probes),
        prediction.single_trial_correlation(probes),
        answered,
        shown,
        densities,
    )
