"""The error rates in docs/contexts.md: `pytest -s tests/validation/validate_accounts.py`."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from tests.engine.contexts.observers import (
    answering,
    length,
    nearby,
    quadrants,
    recency,
    ring,
    with_responses,
)
from wmtui.engine.contexts import accounts
from wmtui.engine.contexts.accounts import Scorer, cluster_tests
from wmtui.engine.contexts.analysis import analyse
from wmtui.engine.contexts.recall import baseline_pulls
from wmtui.engine.contexts.runs import Run, observer_for, proceed
from wmtui.engine.contexts.settings import ContextSettings, SweepSettings
from wmtui.engine.contexts.simulate import simulate_locations
from wmtui.engine.contexts.streams import streams_of
from wmtui.engine.contexts.sweep import sweep
from wmtui.engine.work import Runner, finish

STUDIES, SUBJECTS = 400, 8
WITHOUT_CLUSTERS = {
    "radial bias alone": lambda x: 0.1 * ring(x),
    "cubic radial bias": lambda x: -0.2 * x * length(x) ** 2,
    "quadrant prototypes": lambda x: 0.1 * quadrants(x),
    "off-centre, flattened": lambda x: [0.02, -0.02] - x * [0, 0.1],
    "previous dot": lambda x: 0.15 * recency(x, 0),
    "previous dot if within 0.15": lambda x: 0.4 * nearby(x, 0.15),
    "previous dot if within 0.5": lambda x: 0.3 * nearby(x, 0.5),
    **{
        f"recency {decay}": lambda x, decay=decay: 0.2 * recency(x, decay)
        for decay in (0.2, 0.55, 0.7, 0.8, 0.95, 1)
    },
}
LOOKALIKES = {"last 4 dots if within 0.2": lambda x: 0.2 * nearby(x, 0.2, back=4)}


@pytest.fixture(params=["robbins2014", "clear", "overlapping"])
def dots(request, monkeypatch):
    """robbins2014's eight streams, or 40 from which each study draws its eight."""
    kept, compute = {}, accounts.rival_pulls

    def once_a_subject(stream):
        return kept.get(stream.subject) or kept.setdefault(stream.subject, compute(stream))

    monkeypatch.setattr(accounts, "rival_pulls", once_a_subject)
    print(f"\n{request.param}")
    if request.param == "robbins2014":
        return request.getfixturevalue("robbins2014").locations
    return simulate_locations(request.param, "simulated", subjects=40)


def filtered(stream, settings):
    observer = observer_for(settings, stream.subject.study)
    runs = (Run(stream, observer, settings.seed, number) for number in range(settings.runs))
    return np.mean([run.start().finish().trace.pull[0] for run in runs], axis=0)


def known(stream):
    observer = observer_for(ContextSettings(), stream.subject.study)
    return baseline_pulls(stream, observer, 0.5)["known"][0]


def claim_rates(dots, observers, studies=STUDIES):
    """Of the verdict. Odd studies have heavy-tailed noise, and even ones Gaussian."""
    streams, rng, rates = streams_of(dots, ContextSettings()), np.random.default_rng(1), {}
    ours = [filtered(stream, ContextSettings()) for stream in streams]
    for name, observer in observers.items():
        pulls, claims = [observer(stream) for stream in streams], []
        for study in range(studies):
            rows = []
            for who in rng.choice(len(streams), SUBJECTS, replace=False):
                work = Scorer(answering(streams[who], pulls[who], rng, study % 2)).added(ours[who])
                while (row := proceed(work)) is None:
                    pass
                rows.append(row)
            claims.append(cluster_tests(pd.DataFrame(rows))["adds"])
        radial, rates[name] = np.mean(claims, axis=0)
        gaussian, heavy = (np.mean(claims[start::2], axis=0)[1] for start in (0, 1))
        print(
            f"{name:28} {rates[name]:6.1%} (Gaussian {gaussian:.1%}, heavy {heavy:.1%}); "
            f"beside radial alone {radial:.1%}"
        )
    return rates


def of_points(observers):
    return {name: lambda stream, f=f: f(stream.points) for name, f in observers.items()}


def test_clusters_are_seldom_claimed_where_there_are_none(dots):
    assert max(claim_rates(dots, of_points(WITHOUT_CLUSTERS)).values()) <= 0.07


def test_clusters_are_found(dots):
    """Each observer runs one filter of their own, with other random numbers than the test's."""
    own = ContextSettings(runs=1, seed=99)
    observers = {
        f"{name}, weight {weight}": lambda stream, f=f, weight=weight: weight * f(stream)
        for name, f in {
            "filter": lambda stream: filtered(stream, own),
            "true blocks": known,
        }.items()
        for weight in (0.25, 0.5, 1)
    }
    rates = claim_rates(dots, observers | of_points(LOOKALIKES), 200)
    assert min(rates["filter, weight 1"], rates["true blocks, weight 1"]) >= 0.8


@pytest.mark.parametrize("layout", ["clear", "overlapping", "none"])
def test_the_demos_observer_through_the_whole_analysis(layout):
    """With no clusters to use, that observer has only a pull towards the mean of all the dots."""
    studies = (simulate_locations(layout, "simulated", seed=seed) for seed in range(50))
    settings = ContextSettings(runs=3, draws=1)
    results = (finish(analyse(trials, settings, Runner())) for trials in studies)
    rate = np.mean([result.accounts.tests["adds"].iloc[-1] for result in results])
    print(f"\n{layout}: {rate:.0%}")
    assert rate <= 0.07 if layout == "none" else rate >= 0.8


def swept(dots, observer, studies):
    streams, rng = streams_of(dots, ContextSettings()), np.random.default_rng(2)
    pulls = [observer(stream) for stream in streams]
    for study in range(studies):
        answered = [answering(*each, rng, study % 2) for each in zip(streams, pulls, strict=True)]
        settings = SweepSettings(runs=3, seed=study)
        yield finish(sweep(with_responses(dots, answered), settings, Runner())).fit


def test_choosing_settings_on_the_other_subjects_invents_no_clusters(robbins2014):
    fits = swept(robbins2014.locations, lambda stream: 0.2 * recency(stream.points, 0.8), 100)
    rate = np.mean([fit.tests["adds"].iloc[-1] for fit in fits])
    print(f"\nHeld-out claims under recency: {rate:.0%}")
    assert rate <= 0.07


@pytest.mark.parametrize("truth", [(0.01, 0.9, 0.1), (10, 0.1, 0.1)])
def test_recovery_of_the_settings(robbins2014, truth):
    names = "alpha", "rho", "sigma"
    settings = ContextSettings(**dict(zip(names, truth, strict=True)), runs=1, seed=99)
    fits = list(swept(robbins2014.locations, lambda stream: 0.5 * filtered(stream, settings), 20))
    chosen = {name: Counter(float(fit.best[name]) for fit in fits) for name in names}
    found = np.mean([fit.tests["adds"].iloc[-1] for fit in fits])
    print(f"\nTrue {truth}: {chosen}, clusters found in {found:.0%}")
    assert chosen["sigma"][truth[2]] >= 16
    assert found >= 0.8
