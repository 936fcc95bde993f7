"""`contrast`: parameters or measures across conditions and groups."""

from dataclasses import dataclass

from wmtui.datasets.dataset import Dataset
from wmtui.engine.inference.biases.regressor import with_regressor
from wmtui.engine.inference.contrast import Contrast, contrast
from wmtui.engine.inference.crossing import Crossing, choose_design
from wmtui.engine.inference.pairing import PAIRINGS
from wmtui.engine.settings import setting
from wmtui.engine.work import Progress, Runner, Work
from wmtui.tui.analyses.biases.in_models import AttractionSettings, attracted, with_its_methods
from wmtui.tui.analyses.contrast.report import contrast_report, effect_page, rival_section
from wmtui.tui.analyses.modelling.choices import (
    ModelSettings,
    choice_of,
    model_setting,
    names_for,
    usable_choice,
)
from wmtui.tui.analyses.modelling.planning import refuse_unused
from wmtui.tui.analyses.modelling.stated import names_in
from wmtui.tui.analyses.modelling.support import has_contrast
from wmtui.tui.running.declaration import MODELLED, Analysis, View


@dataclass(frozen=True, kw_only=True)
class ContrastSettings(ModelSettings, AttractionSettings):
    across: tuple[str, ...] = setting(
        (),
        "A factor to compare; several are crossed. By default a condition, else set_size or study.",
        columns="factors",
    )
    covariates: tuple[str, ...] = setting(
        (), "A number for each subject, to adjust for.", option="--covariate", columns="covariates"
    )
    parameters: tuple[str, ...] = setting(
        (),
        "A parameter to test, such as sd, or a model-free measure: mean_abs_error, circular_sd, "
        "bias or kurtosis, or in change detection k or d_prime. By default the main parameters.",
        option="--parameter",
    )
    levels: tuple[str, ...] = setting(
        (), "A level to compare, or COLUMN=LEVEL, baseline first. By default all.", option="--level"
    )
    model: str = model_setting("The model that is fitted.")
    pairing: str = setting(
        "auto", "auto pairs the levels if most subjects have several.", choices=PAIRINGS
    )
    by: tuple[str, ...] = setting(
        (),
        "Fit this condition's levels apart, and average. By default the likely ones.",
        columns="conditions",
    )
    pool: bool = setting(False, "Pool the trials of all other conditions before fitting.")
    other_models: bool = setting(True, "Repeat the tests under the models that share a parameter.")


def run(dataset: Dataset, settings: ContrastSettings, runner: Runner) -> Work[Contrast]:
    yield Progress(0.0, "Finding the design")
    if settings.pool:
        refuse_unused(settings, ["by"], "and --pool are opposites. Keep one.")
    by = settings.by if settings.by or settings.pool else None
    stated = Crossing(settings.across, settings.levels, settings.pairing, by, settings.covariates)
    design, trials = choose_design(dataset.modelled, stated)
    split = [*design.names, *design.by]
    choice = usable_choice(settings.model, settings, dataset, split)
    others = [
        choice_of(name, settings, dataset, split)
        for name in names_for(dataset)
        if settings.other_models
    ]
    choice, *others = yield from attracted([choice], settings, dataset, runner, others)
    if choice.attraction:
        # The trial before may be at a level that the design leaves out.
        whole = dataset.circular, choice.attraction, settings, split
        design, trials = choose_design((yield from with_regressor(*whole)), stated)
    names = names_in(settings.parameters)
    yield from contrast(trials, design, choice, names, others, dataset.signed, runner)


ANALYSIS = Analysis(
    name="contrast",
    title="Contrast",
    kind=MODELLED,
    settings=ContrastSettings,
    run=run,
    report=lambda outcome: with_its_methods(
        contrast_report(outcome.result),
        [each.estimator.choice for each in outcome.result.effects],
        outcome,
    ),
    views=[
        View(
            "Effects",
            "Contrast",
            "Did the manipulation do anything? The model is fitted to each subject in each cell, "
            "and the estimates are compared: within subjects if they did several levels, and "
            "between groups if not. Dots are subjects, and bars are 95% intervals of means. Within "
            "subjects those can overlap although the difference is reliable, so go by the tables. "
            "The last sheet has the paragraph for a paper.\n\nPress s to choose the factors, a "
            "covariate, the model, or a model-free measure such as mean_abs_error. Several factors "
            "get an analysis of variance, in which lines that are not parallel suggest an "
            "interaction. Its Welch p does not assume that groups vary alike: go by that one where "
            "the two differ. Press e to export the text and figures.",
            page=lambda outcome, subject: effect_page(outcome.result, subject),
        ),
        View(
            "Effects",
            "Robustness",
            "The same test under every other model that has the parameter and suits the data. A "
            "model agrees if each comparison has the same verdict and direction. An effect that "
            "one model alone finds may belong to that model's assumptions, not to memory.",
            page=lambda outcome, _: rival_section(outcome.result, outcome.finished),
        ),
    ],
    applies=has_contrast,
)
