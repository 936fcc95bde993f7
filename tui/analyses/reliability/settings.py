"""What `reliability` takes and gives."""

from dataclasses import dataclass
from typing import NamedTuple

from wmtui.engine.capacity.reliability import ReliabilityResult, ReliabilitySettings
from wmtui.engine.inference.split_half import SplitHalves
from wmtui.engine.settings import setting
from wmtui.tui.analyses.modelling.choices import ModelSettings, model_setting
from wmtui.tui.running.declaration import Outcome


@dataclass(frozen=True, kw_only=True)
class Settings(ReliabilitySettings, ModelSettings):
    parameters: tuple[str, ...] = setting(
        (),
        "A parameter, such as sd, or a model-free measure: mean_abs_error, circular_sd, bias or "
        "kurtosis, or in change detection k or d_prime. By default k_pm, k_sd, the main parameters "
        "and mean_abs_error or k.",
        option="--parameter",
    )
    model: str = model_setting("The model that is fitted.")
    by: tuple[str, ...] = setting((), "Keep this condition's levels apart.", columns="conditions")


class Reliabilities(NamedTuple):
    capacities: ReliabilityResult | None
    """None if only other estimates are named, or the data have too few set sizes."""
    halves: SplitHalves


ReliabilityOutcome = Outcome[Settings, Reliabilities]
