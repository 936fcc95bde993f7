"""`compare`: the response models, ranked on the same trials."""

from dataclasses import dataclass, replace

from wmtui.datasets.dataset import Dataset
from wmtui.engine.fitting import distances
from wmtui.engine.fitting.non_targets import has_non_targets
from wmtui.engine.inference.comparison import Comparison, compare_models
from wmtui.engine.models.factorial.members import MEMBERS, Member
from wmtui.engine.models.registry import ALL_NAMES
from wmtui.engine.settings import setting
from wmtui.engine.work import Runner, Work
from wmtui.tui.analyses.compare.diagnostics import non_target_section
from wmtui.tui.analyses.compare.report import comparison_report
from wmtui.tui.analyses.modelling.choices import (
    ConstraintSettings,
    choice_of,
    constrained,
    names_for,
)
from wmtui.tui.analyses.modelling.planning import refuse_unused
from wmtui.tui.running.declaration import MODELLED, Analysis, View, has_angles


@dataclass(frozen=True, kw_only=True)
class CompareSettings(ConstraintSettings):
    models: tuple[str, ...] = setting(
        (),
        "A model to compare. By default all the general ones.",
        choices=ALL_NAMES,
        option="--model",
    )
    family: str | None = setting(
        None, "Compare a whole family of models, by its factors.", choices=("factorial",)
    )
    by: tuple[str, ...] = setting(
        (), "Fit each level of this condition COLUMN separately.", columns="conditions"
    )
    criterion: str = setting(
        "aic", "What ranks the models and counts wins.", choices=("aic", "bic", "cv")
    )
    swaps: bool = setting(
        True, "Where the data have non-targets, let every model but mixture swap."
    )
    cross_validate: bool = setting(False, "Add the 5-fold cross-validated likelihood.")


def run(dataset: Dataset, settings: CompareSettings, runner: Runner) -> Work[Comparison]:
    names = [name for name in ALL_NAMES if name in (settings.models or names_for(dataset))]
    settings = replace(settings, swaps=settings.swaps and has_non_targets(dataset.modelled))
    if settings.family:
        refuse_unused(settings, ["models"], "and --family both choose the models. Keep one.")
        names = [name for name in MEMBERS if settings.swaps or not Member.named(name).swaps]
    by_folds = settings.criterion == "cv"
    return compare_models(
        dataset.modelled,
        constrained(
            [choice_of(name, settings, dataset, settings.by) for name in names], settings, dataset
        ),
        settings.by,
        "cv_deviance" if by_folds else settings.criterion,
        settings.seed if by_folds or settings.cross_validate else None,
        runner,
        is_family=bool(settings.family),
    )


ANALYSIS = Analysis(
    name="compare",
    title="Model comparison",
    kind=MODELLED,
    settings=CompareSettings,
    run=run,
    report=lambda outcome: comparison_report(outcome.result, outcome.data),
    views=[
        View(
            "Models",
            "Ranking",
            "Every model is fitted to the same trials, and joins the ranking when it is done. "
            "Where the data have non-targets, every model but the mixture may swap. "
            "Lower AIC and BIC are better. The plot shows each model's mean distance from the best "
            "one, with a 95% interval over subjects: a model whose interval reaches zero is not "
            "reliably worse. Wins count the subjects for whom a model is best. People may differ "
            "in which model they follow: the frequency is a model's estimated share of the "
            "population, and PXP its protected exceedance probability. Press s to choose "
            "the models and the criterion, or to cross-validate.\n\n"
            "Press f for the factorial family of van den Berg, Awh and Ma (2014), and again to "
            "return. Its 30 models cross fixed precision (fp), slots plus averaging (sa), equal "
            "precision (ep) and variable precision (vp) with four rules for the number of items "
            "stored, and with swaps. The grid fills in as they finish, and then the factors are "
            "compared.",
            widget="wmtui.tui.analyses.compare.overlay:Ranking",
        ),
        View(
            "Models",
            "Curves",
            "This subject's responses under the group's best model and one challenger, and the "
            "subject's own ranking of all the models. Press m for the next challenger, or s to "
            "choose which models compete.",
            widget="wmtui.tui.analyses.compare.overlay:Curves",
            per_subject=True,
        ),
        View(
            "Models",
            "Residuals",
            "The share of trials in each bin less the share that a model predicts, for this "
            "subject and then averaged over subjects. One subject's residuals are mostly noise. A "
            "pattern that survives averaging is a misfit: a peak at zero between two dips means "
            "that the errors are more sharply peaked than the model allows. Bars are the best "
            "model and the line is a challenger. Press m for the next one.",
            widget="wmtui.tui.analyses.compare.overlay:Residuals",
            applies=has_angles,
        ),
        View(
            "Models",
            "Non-targets",
            "Responses relative to the items that were not probed, for this subject and then for "
            "all. A peak above the chance line means swaps. Chance pairs the same errors with "
            "other trials' non-targets, so it dips where items were kept apart. The means also "
            "show what the best model predicts.",
            page=lambda outcome, subject: non_target_section(outcome.result, outcome.data, subject),
            applies=lambda dataset: has_non_targets(dataset.modelled),
        ),
        View(
            "Models",
            "Distance",
            "Do items near the target draw more swaps? Each point is the share of responses that "
            "fell near a non-target at that distance, above chance, as a mean over subjects. The "
            "lines are what the best model and a challenger predict. Only imm and interference "
            "let swaps depend on distance. Press m for the next challenger.",
            widget="wmtui.tui.analyses.compare.overlay:Distance",
            applies=lambda dataset: not distances.NEEDS.unmet_by(dataset.modelled),
        ),
    ],
)
