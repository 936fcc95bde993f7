"""A run that can be looked at as it was after any trial."""

from dataclasses import dataclass

import numpy as np

from wmtui.engine.contexts.clustering import match_identities, most_probable
from wmtui.engine.contexts.clusters import write_predictives
from wmtui.engine.contexts.future import unwhiten
from wmtui.engine.contexts.model import ClusterPrior
from wmtui.engine.contexts.runs import Run
from wmtui.engine.contexts.state import CLUSTER, DF, T_FIELDS, Records
from wmtui.engine.contexts.streams import Stream
from wmtui.engine.numerics.arrays import Floats, Ints

_ELLIPSE_SCALES = 2.0
# An ellipse holds still until it would move by this many radii, about one dot on screen. Else
# every point makes it shimmer, and its rows are sent again.
_LEAST_MOVE = 0.025
_ANGLES = np.linspace(0, 2 * np.pi, 41)[:, None]


@dataclass(frozen=True, eq=False)
class Frame:
    """The most probable particle after `len(identities)` trials, and the filter's record so far."""

    stream: Stream
    identities: Ints
    """Each point's cluster, under a number that lasts from frame to frame."""
    ellipses: dict[int, Floats]
    """By identity, the (2, vertices) outline at twice the scale of the cluster's predictive."""
    recalled: Floats
    steps: Records

    @property
    def trial(self) -> int:
        return len(self.identities)


class Replay:
    """One thread may take `filter` further while another looks at the trials it has passed."""

    def __init__(self, run: Run) -> None:
        self.stream = run.stream
        self.filter = run.start(history=True)

    def frame(self, trial: int, before: Frame | None = None) -> Frame:
        """After `trial` points, with the clusters' identities carried over from another frame."""
        labels, steps = most_probable(self.filter, trial), self.filter.trace.steps[:trial]
        earlier = before.identities if before else np.empty(0, np.int64)
        identities = match_identities(earlier, labels)
        prior = _at_scale(self.filter.observer.clusters, steps["log_spread"][-1])
        outlines = _ellipses(self.stream.points[:trial], labels, prior)
        recalled = self.stream.points[trial - 1] + self.filter.trace.pull[0, trial - 1]
        ellipses = dict(zip(identities.tolist(), outlines, strict=True))
        for identity, outline in before.ellipses.items() if before else ():
            if identity in ellipses and np.abs(ellipses[identity] - outline).max() < _LEAST_MOVE:
                ellipses[identity] = outline
        return Frame(self.stream, identities[labels], ellipses, recalled, steps)


def _at_scale(prior: ClusterPrior, log_spread: float) -> ClusterPrior:
    nearest = [np.abs(np.log(prior.spreads) - log_spread).argmin()]
    return prior._replace(kappa0=prior.kappa0[nearest], lambda0=prior.lambda0[nearest])


def _ellipses(points: Floats, labels: Ints, prior: ClusterPrior) -> Floats:
    clusters = np.zeros(labels.max() + 1, CLUSTER)
    clusters["n"] = np.bincount(labels)
    clusters["x"], clusters["y"] = (np.bincount(labels, axis) / clusters["n"] for axis in points.T)
    dx, dy = points[:, 0] - clusters["x"][labels], points[:, 1] - clusters["y"][labels]
    for name, products in (("xx", dx * dx), ("xy", dx * dy), ("yy", dy * dy)):
        clusters[name] = np.bincount(labels, products)
    table = np.empty((T_FIELDS, len(clusters)))
    write_predictives(clusters, 0, len(clusters), prior, table)
    radius = _ELLIPSE_SCALES / np.sqrt(table[DF])
    outlines = unwhiten(table, radius * np.cos(_ANGLES), radius * np.sin(_ANGLES))
    return np.array(outlines).transpose(2, 0, 1)
