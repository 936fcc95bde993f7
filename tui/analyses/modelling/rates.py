"""Fits to change detection, drawn over the observed rates."""

from collections.abc import Sequence

from wmtui.engine.fitting.distributions import spread_of_subjects
from wmtui.engine.fitting.rates import mean_rates
from wmtui.engine.fitting.table import Fits
from wmtui.engine.trials import ChangeTrials, Subject
from wmtui.tui.document.rates import rate_charts
from wmtui.tui.plots.figures import Chart

MEAN_RATES = "Points are the subjects' mean rates, and lines the means of their fitted rates."


def fitted_rates(
    trials: ChangeTrials, models: Sequence[Fits], subject: Subject | None = None
) -> list[Chart]:
    """One subject's, or else the means of all."""
    subjects = [subject] if subject else spread_of_subjects(trials)
    fitted = [mean_rates(trials, subjects, fits, fitted=True) for fits in models]
    return rate_charts(mean_rates(trials, subjects, models[0]), fitted, models[0].conditions)
