"""The settings that shape a model, which every analysis of models shares."""

from dataclasses import dataclass
from pathlib import Path

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.fitting.non_targets import has_non_targets
from wmtui.engine.models.registry import ModelChoice, get_model
from wmtui.engine.models.similarity import Similarity
from wmtui.engine.settings import AnalysisSettings, setting
from wmtui.tui.analyses.modelling.similarity_file import read_similarity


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


def choice_of(name: str, settings: ModelSettings, dataset: Dataset | None) -> ModelChoice:
    """Refuses an addition that the data cannot support."""
    swaps = settings.swaps and get_model(name).takes_swaps
    if dataset and settings.bias and not dataset.signed:
        raise InputError(f"The errors in {dataset.name} have no signs, so --bias cannot be fitted.")
    if dataset and swaps:
        require_non_targets(dataset, "--swaps")
    similarity = _similarity(settings, dataset) if name == "tcc" else None
    return ModelChoice(name, settings.bias, swaps, similarity)


def require_non_targets(dataset: Dataset, subject: str) -> None:
    if not has_non_targets(dataset.circular):
        raise InputError(
            f"{subject} needs the values of the non-targets, and {dataset.name} has none. If the "
            "file holds them, name their columns with --non-targets."
        )


def _similarity(settings: ModelSettings, dataset: Dataset | None) -> Similarity:
    if settings.response_options % 2:
        raise InputError(f"--response-options must be even: {settings.response_options}.")
    if settings.similarity is None:
        return Similarity(settings.response_options, settings.similarity_width)
    if settings.similarity_width is not None:
        raise InputError("Give --similarity or --similarity-width, not both.")
    periods = set(dataset.circular.periods.values()) if dataset else {180, 360}
    distances, measured = read_similarity(Path(settings.similarity).expanduser(), periods)
    return Similarity(settings.response_options, distances=distances, measured=measured)
