"""Posterior densities, traces and shrinkage."""

from collections.abc import Mapping

import numpy as np

from wmtui.engine.capacity.hierarchical.posterior import Posterior
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import Subject
from wmtui.tui.document.wording import number
from wmtui.tui.plots.figures import Axis, Bars, Chart, Layer, Line, Points, Rule

PAPER_RHO = 0.14

_BINS = 40
_RHO_AXIS = Axis("correlation", (-1, 1), (-1, -0.5, 0, 0.5, 1))
_DENSITY_AXIS = Axis("density")


def posterior_charts(posterior: Posterior, with_paper: bool) -> list[Chart]:
    """As in the paper's figure 3, with the correlation first."""
    return [
        _rho_chart(posterior, with_paper),
        _pair_chart(posterior, "Mean capacity", {"mu_sd": "K_SD", "mu_pm": "K_Pm"}),
        _pair_chart(posterior, "SD of capacity", {"sigma_sd": "K_SD", "sigma_pm": "K_Pm"}),
    ]


def shrinkage_charts(posterior: Posterior, subject: Subject | None = None) -> list[Chart]:
    """Both on one scale, so that the eye can compare how far each estimate is pulled in."""
    values = posterior.shrinkage[["k_sd", "k_sd_mean", "k_pm", "k_pm_mean"]].to_numpy()
    limits = (min(0.0, np.floor(values.min())), np.ceil(values.max()))
    return [_shrinkage_chart(posterior, name, limits, subject) for name in ("K_SD", "K_Pm")]


def _shrinkage_chart(
    posterior: Posterior, name: str, limits: tuple[float, float], subject: Subject | None
) -> Chart:
    key = name.lower()
    own, shrunk = (posterior.shrinkage[column].to_numpy() for column in (key, f"{key}_mean"))
    layers: list[Layer] = [
        Line(limits, limits, dashed=True, label="no change", ink="muted"),
        Points(own, shrunk, scattered=True, subjects=posterior.subjects),
    ]
    if subject in posterior.subjects and subject:
        row = posterior.subjects.index(subject)
        label = f"subject {subject.subject}"
        layers.append(Points([own[row]], [shrunk[row]], label=label, ink="highlight"))
    x, y = Axis("own estimate (items)", limits), Axis("posterior mean", limits)
    return Chart(f"Shrinkage of {name}", x, y, layers, square=True)


def _density(draws: Floats, limits: tuple[float, float]) -> tuple[Floats, Floats]:
    counts, edges = np.histogram(draws, _BINS, limits)
    return edges, counts / (draws.size * (edges[1] - edges[0]))


def _rho_chart(posterior: Posterior, with_paper: bool) -> Chart:
    edges, heights = _density(posterior.of("rho"), (-1, 1))
    rho, top = posterior.summary.loc["rho"].to_dict(), 1.12 * heights.max()
    layers: list[Layer] = [
        Bars(edges, heights),
        Line([rho["hdi_low"], rho["hdi_high"]], [top, top], label="95% HDI", ink="plain"),
        Points([rho["mean"]], [top], label="mean", ink="plain"),
    ]
    if (found := posterior.from_trials) and found.passes:
        edges, heights = _density(found.draws[-1], (-1, 1))
        layers.append(Line((edges[1:] + edges[:-1]) / 2, heights, label="from the trials", ink=2))
    if with_paper:
        layers.insert(1, Rule(x=PAPER_RHO, label="paper", ink=1))
    return Chart("Correlation of K_SD and K_Pm", _RHO_AXIS, _DENSITY_AXIS, layers)


def _pair_chart(posterior: Posterior, title: str, labels: Mapping[str, str]) -> Chart:
    rows = posterior.summary.loc[list(labels)]
    # Halves keep the axis still as draws arrive, and the intervals keep long tails off it.
    low, high = rows["hdi_low"].min(), rows["hdi_high"].max()
    margin = 0.15 * (high - low)
    limits = (max(np.floor(2 * (low - margin)) / 2, 0.0), np.ceil(2 * (high + margin)) / 2)
    layers: list[Layer] = []
    for ink, (parameter, label) in enumerate(labels.items()):
        edges, heights = _density(posterior.of(parameter), limits)
        mean = rows["mean"][parameter]
        layers.insert(0, Line((edges[1:] + edges[:-1]) / 2, heights, ink=ink))
        layers.append(Points([mean], [0], label=f"{label} {number(mean)}", ink=ink))
    return Chart(title, Axis("items", limits), _DENSITY_AXIS, layers)
