"""`fit`: one response model, fitted to every subject."""

from dataclasses import dataclass

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.fitting.summary import FittedModel, fit_and_summarise
from wmtui.engine.models.registry import ALL_NAMES
from wmtui.engine.settings import setting
from wmtui.engine.work import Runner, Work
from wmtui.tui.analyses.fit.report import fit_report, parameters_section, subject_section
from wmtui.tui.analyses.modelling.choices import (
    ConstraintSettings,
    constrained,
    model_setting,
    usable_choice,
)
from wmtui.tui.running.declaration import MODELLED, Analysis, View, has_angles


@dataclass(frozen=True, kw_only=True)
class FitSettings(ConstraintSettings):
    model: str = model_setting("The response model.", ALL_NAMES)
    by: tuple[str, ...] = setting(
        (), "Fit each level of this condition COLUMN separately.", columns="conditions"
    )
    intervals: bool = setting(False, "Add 95% profile-likelihood intervals.")
    probabilities: bool = setting(
        False, "Add the table `probabilities`: whether each trial was a target, swap or guess."
    )


def run(dataset: Dataset, settings: FitSettings, runner: Runner) -> Work[FittedModel]:
    choice = usable_choice(settings.model, settings, dataset, settings.by)
    (choice,) = constrained([choice], settings, dataset)
    name, model = choice.name, choice.model
    if settings.swaps and (other := model.with_swaps_is):
        raise InputError(f"The {name} model with swaps is the {other} model. Give --model {other}.")
    if settings.probabilities and not model.has_guesses:
        raise InputError(f"The {name} model has no guesses, so it gives no --probabilities.")
    return fit_and_summarise(
        dataset.modelled,
        choice,
        settings.by,
        runner,
        intervals=settings.intervals,
        probabilities=settings.probabilities,
    )


ANALYSIS = Analysis(
    name="fit",
    title="Model fit",
    kind=MODELLED,
    settings=FitSettings,
    run=run,
    report=lambda outcome: fit_report(outcome.result, outcome.data),
    flagged=lambda result: result.fits.flagged_subjects,
    views=[
        View(
            "Fits",
            "Subject",
            "This subject's hit and false-alarm rates at each set size, with the chosen model's as "
            "lines. Under slots, the two close in on each other once set size passes the capacity. "
            "Where base rates vary, the ROC shows hits against false alarms: "
            "slots predict straight lines, and signal detection curves. Press s to choose the "
            "model, or to fit by a condition.",
            page=lambda outcome, subject: subject_section(outcome.result, outcome.data, subject),
            applies=lambda dataset: not has_angles(dataset),
            per_subject=True,
        ),
        View(
            "Models",
            "Fit",
            "This subject's errors with the chosen model's maximum-likelihood curve, for each set "
            "size and condition, and the estimates with their flags. Press s to choose the model, "
            "to split the fits by conditions, to fix or share parameters, or to add intervals, a "
            "bias or swaps.",
            page=lambda outcome, subject: subject_section(outcome.result, outcome.data, subject),
            applies=has_angles,
            per_subject=True,
        ),
        View(
            "Models",
            "Parameters",
            "The chosen model's parameters, as means over subjects with 95% t intervals, by set "
            "size and condition. Press s to choose the model and the conditions. Overlapping "
            "intervals are no test of a difference within subjects: the contrast view is.",
            page=lambda outcome, _: parameters_section(outcome.result),
        ),
        View(
            "Models",
            "Nudge",
            "Move a parameter away from its estimate, and watch the curve and the log-likelihood "
            "follow. The dashed curve is the fit. The likelihood is drawn with the other "
            "parameters held where they are, so it falls faster than the profile behind the "
            "intervals. Nothing here changes a result.",
            widget="wmtui.tui.analyses.fit.nudge:Nudge",
            applies=has_angles,
            per_subject=True,
        ),
    ],
)
