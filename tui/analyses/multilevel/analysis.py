"""`wmtui multilevel`."""

from dataclasses import dataclass

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.inference.biases.regressor import with_regressor
from wmtui.engine.inference.pairing import PAIRINGS
from wmtui.engine.models.registry import CAPACITY_NAMES, CHANGE_NAMES, NAMES
from wmtui.engine.multilevel.analysis import MultilevelFit, fit_multilevel
from wmtui.engine.multilevel.sampling import Effort
from wmtui.engine.multilevel.specification import Specification, parts_of
from wmtui.engine.settings import setting
from wmtui.engine.work import Runner, Work
from wmtui.tui.analyses.biases.in_models import AttractionSettings, attracted, with_its_methods
from wmtui.tui.analyses.modelling.choices import (
    ConstraintSettings,
    constrained,
    model_setting,
    usable_choice,
)
from wmtui.tui.analyses.modelling.support import has_subjects
from wmtui.tui.analyses.multilevel import report
from wmtui.tui.running.declaration import MODELLED, Analysis, View


@dataclass(frozen=True, kw_only=True)
class MultilevelSettings(ConstraintSettings, AttractionSettings):
    by: tuple[str, ...] = setting(
        (),
        "A factor. Factors are crossed, with set size too in a per-cell model.",
        columns="factors",
    )
    covariates: tuple[str, ...] = setting(
        (),
        "A column of numbers, of subjects or trials.",
        option="--covariate",
        columns="covariates",
    )
    model: str = model_setting(
        "The model that is fitted.", (*NAMES, *CHANGE_NAMES, *CAPACITY_NAMES)
    )
    correlated: bool = setting(False, "Let a parameter's effects correlate across subjects.")
    formulas: tuple[str, ...] = setting(
        (), "One parameter's terms, as in 'kappa ~ cue + (cue || subject)'.", option="--formula"
    )
    priors: tuple[str, ...] = setting(
        (), "As in 'sd=student_t(3,0,2.5)' or 'kappa:effect=normal(0,0.5)'.", option="--prior"
    )
    versus: tuple[str, ...] = setting(
        (), "A rival to cross-validate against: a model, formulas, or both, with commas between."
    )
    pairing: str = setting(
        "auto", "independent if each group's subjects were numbered from 1.", choices=PAIRINGS
    )
    ess: int = setting(
        Effort().ess, "Effective draws that every coefficient needs.", low=400, high=3000
    )
    max_draws: int = setting(
        Effort().max_draws, "Give up at this many draws a chain.", low=100, high=10**6
    )


def run(dataset: Dataset, settings: MultilevelSettings, runner: Runner) -> Work[MultilevelFit]:
    rivals = [_rival(text, settings.model) for text in settings.versus]
    names = [settings.model, *(name for name, _ in rivals)]
    choices = [usable_choice(name, settings, dataset, settings.by) for name in names]
    choices = yield from attracted(choices, settings, dataset, runner)
    choice, *others = constrained(choices, settings, dataset)
    first = Specification(
        choice,
        settings.by,
        settings.covariates,
        settings.formulas,
        settings.priors,
        settings.correlated,
        settings.pairing,
    )
    stated = [first, *map(first.rival, others, (formulas for _, formulas in rivals))]
    effort = Effort(settings.ess, settings.max_draws, settings.seed)
    trials = dataset.modelled
    if choice.attraction:
        factors, _ = first.factors_and_covariates(trials)
        trials = yield from with_regressor(dataset.circular, choice.attraction, settings, factors)
    yield from fit_multilevel(trials, stated, effort, runner)


def _rival(text: str, model: str) -> tuple[str, list[str]]:
    """Its model's name, and its formulas."""
    names = [part for part in parts_of(text) if "~" not in part]
    if len(names) > 1:
        raise InputError(f"--versus {text!r} names {len(names)} models. Give each a --versus.")
    return names[0] if names else model, [part for part in parts_of(text) if "~" in part]


_EFFECTS = """\
One model is fitted to everyone's trials at once. Each subject has their own parameters, drawn \
from a population whose means depend on the factors and covariates. Press s to tick those.

Marks are population means, with 95% credible intervals. They start as an approximation, and \
sharpen as draws arrive. Within subjects they can overlap although the difference is reliable, so \
go by the tables.

BF10 weighs a term against its absence: above 3 favours the term, and below 1/3 its absence. It \
depends on the prior's width, so it is also shown for half and twice that width. The last sheet \
has paragraphs for a paper, and e exports them with the figures."""

_SHRUNKEN = """\
This subject's estimate in each condition, with its 95% interval, beside the best fit to those \
trials alone. The fewer the trials, the further the model pulls an estimate towards the population \
and the subject's other conditions.

The scatter plots show that for everyone. Click a point to go to its subject. Shrunken estimates \
are not independent, so test effects and covariates in the model, and not on these."""

_PREDICTIONS = """\
Could the model have produced these data? Each panel is a condition: its hit and false-alarm \
rates, or the share of errors of each \
size, over all subjects, against the range that 95% of simulations from the posterior give.

A statistic over 3 SDs from its prediction is a misfit. An effect on a parameter of a model \
that misfits may belong to the model, so try another one. The last table scores each model that is \
set under versus by how well it predicts a trial that is left out."""

_CHAINS = """\
Four chains start apart and explore the same posterior. Their lines should overlap, with no drift. \
These are the coefficients with the fewest effective draws.

Sampling goes on until every coefficient has an R-hat under 1.01 and enough effective draws (ESS), \
with next to no divergent draws. If the cap comes first, no conclusion is drawn."""

ANALYSIS = Analysis[MultilevelSettings, MultilevelFit](
    name="multilevel",
    title=report.TITLE,
    kind=MODELLED,
    settings=MultilevelSettings,
    run=run,
    report=lambda outcome: with_its_methods(
        report.multilevel_report(outcome.result), [outcome.result.multilevel.choice], outcome
    ),
    views=(
        View("Effects", "Multilevel", _EFFECTS, lambda it, _: report.effects_page(it.result)),
        View(
            "Effects",
            "Shrunken",
            _SHRUNKEN,
            lambda it, who: report.subject_page(it.result, who),
            per_subject=True,
        ),
        View(
            "Effects",
            "Predictions",
            _PREDICTIONS,
            lambda it, _: report.predictions_section(it.result),
        ),
        View("Effects", "Chains", _CHAINS, lambda it, _: report.chains_section(it.result)),
    ),
    applies=has_subjects,
)
