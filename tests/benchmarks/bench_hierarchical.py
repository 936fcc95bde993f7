"""The sampler against JAGS, in CPU seconds for 1,000 effective draws of the worst parameter."""

import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.measure import Row, command
from wmtui.datasets.load import load
from wmtui.engine.capacity.hierarchical.posterior import HierarchicalSettings, sample_posterior
from wmtui.engine.multilevel.diagnostics import diagnose
from wmtui.engine.work import Runner, finish

MODEL = """
model {
  for (c in 1:length(spread)) {
    spread[c] ~ dnorm(sd1[who[c]] * sqrt(min(size[c], max(k[who[c], 1], 0))), tau) T(0,)
  }
  for (s in 1:length(observed)) {
    k[s, 1:2] ~ dmnorm(mu, omega)
    observed[s] ~ dnorm(k[s, 2], tau_pm) T(0,)
    sd1[s] ~ dnorm(m, tau_1) T(0,)
  }
  m ~ dnorm(10, 0.001) T(0,)
  for (j in 1:2) { mu[j] ~ dnorm(4, 0.001) T(0,) }
  tau ~ dgamma(0.001, 0.001)
  tau_1 ~ dgamma(0.001, 0.001)
  tau_pm ~ dgamma(0.001, 0.001)
  omega ~ dwish(identity, 2)
  covariance <- inverse(omega)
  for (j in 1:2) {
    reported[j] <- mu[j]
    reported[j + 2] <- sqrt(covariance[j, j])
  }
  reported[5] <- covariance[1, 2] / (reported[3] * reported[4])
}
"""


def r_dump(**values):
    return "".join(f"{name} <- c({', '.join(map(str, v))})\n" for name, v in values.items())


def jags(estimates, draws=20_000, chains=4):
    """Draws of the five parameters, (5, chains, draws), and the CPU seconds they took."""
    sd, keep = estimates.capacities.sd[estimates.complete], estimates.complete
    present = ~np.isnan(sd)
    data = r_dump(
        spread=sd[present],
        who=np.nonzero(present)[0] + 1,
        size=estimates.design.set_sizes[keep][present],
        observed=estimates.k_pm[keep],
    )
    starts = "".join(f'parameters in "start{c}", chain({c + 1})\n' for c in range(chains))
    script = (
        f'model in "model"\ndata in "data"\ncompile, nchains({chains})\n{starts}initialize\n'
        f"adapt 500\nupdate 500\nmonitor reported\nupdate {draws}\ncoda *\n"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model").write_text(MODEL)
        (folder / "script").write_text(script)
        (folder / "data").write_text(data + "identity <- structure(c(1,0,0,1), .Dim=c(2,2))\n")
        for chain in range(chains):
            generator = f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {chain + 1}\n'
            start = r_dump(sd1=estimates.capacities.plateau.scale[keep], mu=[3, 4])
            (folder / f"start{chain}").write_text(generator + start)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        subprocess.run(["jags", "script"], cwd=folder, check=True, capture_output=True)
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        columns = [np.loadtxt(path)[:, 1] for path in sorted(folder.glob("CODAchain*.txt"))]
    return np.stack([column.reshape(5, draws) for column in columns], axis=1), seconds


def seconds_for_1000(draws, seconds):
    return 1000 * seconds / min(diagnose(parameter).ess for parameter in draws[:5])


def rows():
    trials = load(["bays2018"]).circular
    finish(sample_posterior(trials, HierarchicalSettings(max_draws=100), Runner()))
    start = time.process_time()
    posterior = finish(sample_posterior(trials, HierarchicalSettings(), Runner()))
    ours = seconds_for_1000(posterior.draws, time.process_time() - start)
    theirs = seconds_for_1000(*jags(posterior.estimates)) if shutil.which("jags") else None
    baseline = "JAGS" if theirs else "JAGS (not installed)"
    yield Row("Hierarchical model, 1,000 effective draws", ours, baseline, theirs, 200)
    seconds, megabytes = command("hierarchical", "bays2018")
    yield Row("wmtui hierarchical bays2018", seconds, megabytes=megabytes)
