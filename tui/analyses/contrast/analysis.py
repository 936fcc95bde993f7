"""`contrast`: a parameter across conditions or groups."""

from dataclasses import dataclass

from wmtui.datasets.dataset import Dataset
from wmtui.engine.inference.contrast import Contrast, contrast
from wmtui.engine.inference.factors import PAIRINGS, choose_factor
from wmtui.engine.models.registry import NAMES
from wmtui.engine.settings import setting
from wmtui.engine.work import Progress, Runner, Work
from wmtui.tui.analyses.contrast.report import contrast_report, effect_page, rival_section
from wmtui.tui.analyses.modelling.choices import ModelSettings, choice_of, usable_choice
from wmtui.tui.analyses.modelling.planning import (
    refuse_unused,
)
from wmtui.tui.analyses.modelling.stated import names_in
from wmtui.tui.running.declaration import Analysis, View


@dataclass(frozen=True, kw_only=True)
class ContrastSettings(ModelSettings):
    across: str | None = setting(
        None,
        "The column to compare. By default a condition, else set_size, else study.",
        columns="factors",
    )
    levels: tuple[str, ...] = setting(
        (), "A level to compare, the baseline first. By default all.", option="--level"
    )
    parameters: tuple[str, ...] = setting(
        (), "A parameter to test, such as sd. By default the main ones.", option="--parameter"
    )
    model: str = setting("mixture", "The model that is fitted.", choices=NAMES)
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
    choice = usable_choice(settings.model, settings, dataset)
    if settings.pool:
        refuse_unused(settings, ["by"], "and --pool are opposites. Keep one.")
    by = settings.by if settings.by or settings.pool else None
    factor, trials = choose_factor(
        dataset.circular, settings.across, settings.levels, settings.pairing, by
    )
    others = [choice_of(name, settings, dataset) for name in NAMES if settings.other_models]
    yield from contrast(trials, factor, choice, names_in(settings.parameters), others, runner)


ANALYSIS = Analysis(
    name="contrast",
    title="Contrast",
    kind="circular",
    settings=ContrastSettings,
    run=run,
    report=lambda outcome: contrast_report(outcome.result),
    views=[
        View(
            "Plan",
            "Contrast",
            "Did the manipulation do anything? The model is fitted to each subject at each level, "
            "apart for other conditions whose cells are large enough, "
            "and the estimates are compared: paired if subjects did several levels, as independent "
            "groups if not. Dots are subjects, and diamonds are means with 95% intervals. In a "
            "paired design those can overlap although the difference is reliable, so go by the "
            "table. The last sheet has the paragraph for a paper. Press s to choose the column, "
            "levels, parameter or model, and e to export the text and figures.",
            page=lambda outcome, subject: effect_page(outcome.result, subject),
        ),
        View(
            "Plan",
            "Robustness",
            "The same test under every other model that has the parameter and suits the data. A "
            "model agrees if each comparison has the same verdict and direction. An effect that "
            "one model alone finds may belong to that model's assumptions, not to memory.",
            page=lambda outcome, _: rival_section(outcome.result, outcome.finished),
        ),
    ],
)
