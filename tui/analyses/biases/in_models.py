"""`--against` in the analyses of models, where a bias's amplitude is a parameter."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.inference.biases.angles import column_period, has_targets, require_usable
from wmtui.engine.inference.biases.regressor import find_attraction
from wmtui.engine.inference.biases.settings import NON_TARGET, AngleSettings
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.settings import setting
from wmtui.engine.work import Progress, Runner, nested
from wmtui.tui.analyses.biases import wording
from wmtui.tui.document.report import Report
from wmtui.tui.running.declaration import Outcome

_FITTED_WIDTH = (
    "The width was chosen to fit these errors, so the amplitude's interval excludes zero too "
    "easily. Test it against zero with `biases`, or fix the width beforehand with --peak. "
    "Differences between conditions are not affected."
)

_DOUBLED = (
    "The amplitude's coefficients and priors are on the doubled circle, and so twice their size in "
    "degrees of orientation, the unit of its means and their differences."
)


@dataclass(frozen=True, kw_only=True)
class AttractionSettings(AngleSettings):
    against: str | None = setting(
        None,
        "Add the parameter amplitude: of a bias towards previous, previous-response, non-target "
        "or a COLUMN of angles, or for target, away from the cardinals.",
    )


def require_signs(dataset: Dataset) -> None:
    if not dataset.signed:
        raise InputError(f"The errors in {dataset.name} have no signs, so they show no bias.")


def attracted(
    choices: Sequence[ModelChoice],
    settings: AttractionSettings,
    dataset: Dataset,
    runner: Runner,
    optional: Sequence[ModelChoice] = (),
) -> Generator[Progress[Any], None, list[ModelChoice]]:
    """The choices with an amplitude, if one is asked for, and the `optional` ones that suit it."""
    against = settings.against
    require_usable(dataset.modelled, [] if against is None else [against], settings)
    if against is None:
        return [*choices, *optional]
    require_signs(dataset)
    attraction = yield from nested(
        find_attraction(dataset.circular, against, settings, runner), 0, 0
    )

    def suits(choice: ModelChoice) -> bool:
        return against != NON_TARGET or choice.model.needs.non_targets

    if not all(map(suits, choices)):
        raise InputError(
            "In a model without swaps, they pass for attraction to the non-target.",
            "Give {model} swap, or add {swaps} to a model other than mixture.",
        )
    return [replace(each, attraction=attraction) for each in filter(suits, [*choices, *optional])]


def with_its_methods(
    report: Report, choices: Sequence[ModelChoice | None], outcome: Outcome[Any, Any]
) -> Report:
    """With what the amplitude means, if these fitted models have one."""
    attraction = next((choice.attraction for choice in choices if choice), None)
    if attraction is None:
        return report
    settings, trials, against = outcome.settings, outcome.data.circular, attraction.against
    notes, sentences = [], []
    if attraction.peak is None:
        sentences.append(f"The amplitude was {wording.CARDINAL_WEIGHT}.")
    else:
        source = "a distance that we fixed" if settings.peak else "as in the pooled errors"
        sentences += [
            "The amplitude was that of a derivative of a Gaussian in the distance to "
            f"{wording.reference(against, settings.lag)}, with attraction positive. Its peak was "
            f"at {attraction.peak:.1f}°, {source}. Trials with no such distance had no bias.",
            *wording.column_reading(against, column_period(trials, against, settings), settings),
        ]
        harmonics = settings.harmonics_for(trials.common_period) if has_targets(trials) else 0
        sentences.append(
            f"In each cell, we made that curve orthogonal to {wording.terms(harmonics)}."
        )
        notes += [] if settings.peak else [_FITTED_WIDTH]
    if trials.common_period == 180 and report.draws:
        sentences.append(_DOUBLED)
        notes.append(_DOUBLED)
    methods = " ".join([report.methods, *sentences])
    return replace(report, methods=methods, notes=[*report.notes, *notes])
