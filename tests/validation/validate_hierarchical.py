"""The sampler in Geweke's test under proper priors, and against JAGS where that is installed."""

import shutil

import numpy as np
import pytest

from tests.benchmarks.bench_hierarchical import jags
from tests.engine.capacity.hierarchical.simulated import geweke_scores
from wmtui.engine.capacity.hierarchical.model import PARAMETERS
from wmtui.engine.capacity.hierarchical.posterior import HierarchicalSettings, sample_posterior
from wmtui.engine.multilevel.diagnostics import diagnose
from wmtui.engine.work import Runner, finish


@pytest.mark.parametrize("subjects", [3, 12])
def test_geweke(subjects):
    scores = geweke_scores(replicates=30_000, rounds=6, sweeps=10, subjects=subjects)
    worst = max(scores, key=lambda name: abs(scores[name]))
    print(
        f"\n{subjects} subjects: largest of {len(scores)} scores is {scores[worst]:.2f} ({worst})"
    )
    assert abs(scores[worst]) < 3.6


@pytest.mark.skipif(not shutil.which("jags"), reason="JAGS is not installed")
def test_agrees_with_jags(bays2018):
    settings = HierarchicalSettings(ess=10_000)
    posterior = finish(sample_posterior(bays2018.circular, settings, Runner()))
    for name, theirs in zip(PARAMETERS, jags(posterior.estimates)[0], strict=False):
        ours = posterior.of(name)
        error = np.hypot(*(draws.std() / diagnose(draws).ess ** 0.5 for draws in (ours, theirs)))
        print(f"\n{name}: {ours.mean():.3f}, JAGS {theirs.mean():.3f}, error {error:.3f}", end="")
        assert abs(ours.mean() - theirs.mean()) < 4 * error
