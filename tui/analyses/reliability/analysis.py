"""`wmtui reliability`."""

from collections.abc import Generator
from typing import Any

from wmtui.datasets.dataset import Dataset
from wmtui.engine.capacity.plateau import FEWEST_SET_SIZES
from wmtui.engine.capacity.reliability import bootstrap_reliability
from wmtui.engine.errors import InputError
from wmtui.engine.inference.estimators import by_estimator
from wmtui.engine.inference.split_half import SplitHalves, split_halves
from wmtui.engine.summaries import measures_for
from wmtui.engine.work import Progress, Runner, Work
from wmtui.tui.analyses.modelling.choices import usable_choice
from wmtui.tui.analyses.modelling.stated import names_in
from wmtui.tui.analyses.modelling.support import has_capacities, has_subjects
from wmtui.tui.analyses.reliability.capacities import intervals_page, reliability_page
from wmtui.tui.analyses.reliability.report import capacity_page, halves_page, reliability_report
from wmtui.tui.analyses.reliability.settings import Reliabilities, Settings
from wmtui.tui.running.declaration import MODELLED, Analysis, View

_CAPACITIES = ("k_pm", "k_sd")
_HALVES = """\
Can these estimates tell subjects apart? Each subject's trials are dealt into two halves, and each \
estimate is correlated with itself across subjects. The dots show one such split. Reliability is \
the share of the variance between subjects that is not noise: below 0.5, most of it is. A \
correlation with anything else shrinks by its square root, so look here before you compute one.

With few trials, mean absolute error is often far more reliable than a fitted parameter. Press s \
to choose the parameters or measures, the model, or conditions to keep apart."""

_RELIABILITY = """\
Could noise alone hide the agreement between K_Pm and K_SD? Each subject's trials are resampled \
twice, and each estimate is correlated with itself across subjects. The histograms show those \
correlations, and their mean is the paper's bootstrap reliability. It flatters noise, since both \
resamples share the real sample's noise. Split-half reliability uses two halves of the trials \
instead, and comes closer to what a second session would give.

The corrected r is what the correlation between K_Pm and K_SD would be without that noise. Under a \
slots model it would be high. It is withheld where the reliabilities cannot support it."""

_INTERVALS = """\
How well each subject's two estimates are known: the middle 95% of their values over bootstrap \
resamples of the trials. An interval that reaches the smallest or largest set size is cut off by \
the design, and the true value may lie beyond it."""


def run(dataset: Dataset, settings: Settings, runner: Runner) -> Work[Reliabilities]:
    trials, choice = dataset.modelled, usable_choice(settings.model, settings, dataset, settings.by)
    usual = [*(quantity.name for quantity in choice.model.leading), measures_for(choice).usual]
    names = names_in(settings.parameters)
    others = [name for name in names if name not in _CAPACITIES]
    if others != names and not has_capacities(dataset):
        raise InputError(f"The two capacities need errors at {FEWEST_SET_SIZES} set sizes.")
    wanted = by_estimator(others or usual, choice, dataset.signed)
    result, start = Reliabilities(None, SplitHalves((), 0)), 0.0
    if has_capacities(dataset) and (others != names or not names):
        work, start = bootstrap_reliability(dataset.circular, settings, runner), 0.5
        result = yield from _part(work, result, "capacities", 0, start)
    splitting = split_halves(
        trials, wanted, settings.by, settings.repetitions, settings.seed, runner
    )
    yield from _part(splitting, result, "halves", start, 1)


def _part(
    work: Work[Any], result: Reliabilities, field: str, start: float, end: float
) -> Generator[Progress[Reliabilities], None, Reliabilities]:
    """Work whose results so far fill one field of the whole."""

    def so_far() -> Reliabilities:
        return result._replace(**{field: step.result()}) if step.result else result

    for step in work:
        has_any = step.result or result.capacities
        yield Progress(
            start + (end - start) * step.fraction, step.stage, so_far if has_any else None
        )
    return so_far()


ANALYSIS = Analysis[Settings, Reliabilities](
    name="reliability",
    title="Reliability",
    kind=MODELLED,
    settings=Settings,
    run=run,
    report=reliability_report,
    views=(
        View("People", "Split-half", _HALVES, halves_page),
        View(
            "People",
            "Reliability",
            _RELIABILITY,
            capacity_page(reliability_page),
            applies=has_capacities,
        ),
        View(
            "People",
            "Intervals",
            _INTERVALS,
            capacity_page(intervals_page),
            applies=has_capacities,
            per_subject=True,
        ),
    ),
    applies=has_subjects,
)
