"""The settings that shape a model, which every analysis of models shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.models.detection import Task
from wmtui.engine.models.factorial.members import MEMBERS
from wmtui.engine.models.parameters import DEGREES
from wmtui.engine.models.registry import (
    CHANGE_NAMES,
    NAMES,
    ModelChoice,
    get_model,
    takes_similarity,
)
from wmtui.engine.models.similarity import Similarity
from wmtui.engine.settings import AnalysisSettings, setting
from wmtui.engine.trials import ChangeTrials
from wmtui.engine.trials.design import Needs
from wmtui.tui.analyses.modelling.similarity_file import read_similarity
from wmtui.tui.analyses.modelling.stated import names_in, parse_single
from wmtui.tui.analyses.modelling.wording import remedy

AUTO = "auto"


@dataclass(frozen=True, kw_only=True)
class ModelSettings(AnalysisSettings):
    bias: bool = setting(False, "Add a constant response bias to each model.")
    swaps: bool = setting(False, "Add swaps to each model but mixture.")
    similarity: str | None = setting(
        None, "For tcc: a table of distance and similarity, measured for the stimuli.", is_file=True
    )
    similarity_width: float | None = setting(
        None,
        "For tcc: fix its similarity at exp(−|x|/X°). By default it is fitted.",
        low=1,
        high=180,
    )
    response_options: int = setting(360, "For tcc: options on the circle.", low=8, high=1440)


@dataclass(frozen=True, kw_only=True)
class ConstraintSettings(ModelSettings):
    fix: tuple[str, ...] = setting((), "Hold a parameter at a value, as in sd=15.")
    share: tuple[str, ...] = setting(
        (), "Give a parameter one value across a subject's set sizes and --by levels."
    )


@dataclass(frozen=True, kw_only=True)
class SimulationSettings(ModelSettings):
    stimulus_display: str = setting(
        "single",
        "For change detection on a stated design: the test display.",
        choices=("single", "whole"),
    )


def model_setting(help: str, names: Sequence[str] = (*NAMES, *CHANGE_NAMES)) -> str:
    usual = "auto is mixture, or slots-attention for change detection."
    return setting(AUTO, f"{help} {usual}", choices=(AUTO, *names))


def names_for(dataset: Dataset | None) -> tuple[str, ...]:
    """The general models of its kind of response, the usual one first."""
    return CHANGE_NAMES if dataset and isinstance(dataset.trials, ChangeTrials) else NAMES


def choice_of(
    name: str, settings: ModelSettings, dataset: Dataset | None, by: Sequence[str] = ()
) -> ModelChoice:
    """Refuses an addition that the data cannot support. The columns `by` split the fits."""
    name = names_for(dataset)[0] if name == AUTO else name
    if name in CHANGE_NAMES:
        if settings.bias or settings.swaps:
            raise InputError(f"--bias and --swaps are for errors on a circle, and not for {name}.")
        return ModelChoice(name, task=_task(dataset, by))
    swaps = settings.swaps and get_model(name).takes_swaps
    if dataset and settings.bias and not dataset.signed:
        raise InputError(f"The errors in {dataset.name} have no signs, so --bias cannot be fitted.")
    if dataset and swaps:
        _require(Needs(non_targets=True), dataset, "--swaps")
    similarity = _similarity(settings, dataset) if takes_similarity(name) else None
    return ModelChoice(name, settings.bias, swaps, similarity)


def _task(dataset: Dataset | None, by: Sequence[str]) -> Task:
    if not (dataset and isinstance(trials := dataset.trials, ChangeTrials)):
        return Task()
    sizes = tuple(np.unique(trials.frame["set_size"]).tolist())
    return Task(
        trials.display, sizes, (0,) if trials.has_one_base_rate_within(by) else trials.base_rates
    )


def usable_choice(
    name: str, settings: ModelSettings, dataset: Dataset | None, by: Sequence[str] = ()
) -> ModelChoice:
    """Also refuses a model that the data cannot support."""
    name = names_for(dataset)[0] if name == AUTO else name
    model = get_model(name)
    if dataset:
        _require(model.needs, dataset, f"The {name} model")
    if settings.swaps and name in MEMBERS and model.with_swaps_is:
        raise InputError(f"{name} with swaps is {model.with_swaps_is}. Name that, without --swaps.")
    return choice_of(name, settings, dataset, by)


def stated_choice(name: str, settings: SimulationSettings, set_sizes: Sequence[int]) -> ModelChoice:
    """For a design that is stated, and not that of any data."""
    choice = usable_choice(name, settings, None)
    if choice.task:
        return replace(choice, task=Task(settings.stimulus_display, tuple(set_sizes)))
    if settings.stimulus_display != SimulationSettings.stimulus_display:
        raise InputError(f"--stimulus-display is for change detection, and not for {choice.name}.")
    return choice


def _require(needs: Needs, dataset: Dataset, who: str) -> None:
    if lacking := needs.unmet_by(dataset.modelled):
        raise InputError(
            f"{who} needs {lacking}, which {dataset.name} lacks.{remedy(lacking, dataset)}"
        )


def constrained(
    choices: Sequence[ModelChoice], settings: ConstraintSettings, dataset: Dataset
) -> list[ModelChoice]:
    """Each constraint applies to the models that have its parameter, and one of them must."""
    known = {name: each for choice in choices for name, each in choice.model.quantities.items()}
    stated, shared = parse_single(settings.fix, known, "--fix"), names_in(settings.share)
    if unknown := [name for name in shared if name not in known]:
        raise InputError(
            f"--share: there is no parameter {unknown[0]!r}. Choose from {', '.join(known)}."
        )
    angles = [name for name in stated if known[name].unit == DEGREES]
    if angles and dataset.modelled.has_mixed_periods:
        raise InputError(
            f"--fix {angles[0]} is in degrees of the stimulus, and these studies differ in period. "
            "Fit them separately."
        )
    return [
        choice.with_constraints(stated, shared, dataset.modelled.common_period)
        for choice in choices
    ]


def _similarity(settings: ModelSettings, dataset: Dataset | None) -> Similarity:
    if settings.response_options % 2:
        raise InputError(f"--response-options must be even: {settings.response_options}.")
    if settings.similarity is None:
        return Similarity(settings.response_options, settings.similarity_width)
    if settings.similarity_width is not None:
        raise InputError("Give --similarity or --similarity-width, not both.")
    periods = set(dataset.modelled.periods.values()) if dataset else {180, 360}
    distances, measured = read_similarity(Path(settings.similarity).expanduser(), periods)
    return Similarity(settings.response_options, distances=distances, measured=measured)
