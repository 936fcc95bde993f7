"""What a bias is measured against, and how."""

from dataclasses import dataclass

from wmtui.engine.settings import AnalysisSettings, setting

PREVIOUS, PREVIOUS_RESPONSE, TARGET, NON_TARGET = BUILT_IN = (
    "previous",
    "previous-response",
    "target",
    "non-target",
)
"""Any other name is that of a column of angles."""
HISTORY = (PREVIOUS, PREVIOUS_RESPONSE)
_FINEST_CYCLE = 60
"""Degrees of the stimulus. The cardinals recur every 90°, and hue categories about this often."""


@dataclass(frozen=True, kw_only=True)
class AngleSettings(AnalysisSettings):
    """Those that a bias curve and a model's amplitude share."""

    lag: int = setting(
        1, "How many trials back previous is. -1 is the next trial, as a control.", low=-99, high=99
    )
    harmonics: int | None = setting(
        None,
        "Harmonics of the target to remove from each subject's errors. By default 3 for "
        "orientations, and otherwise 6.",
        low=0,
        high=12,
    )
    peak: float | None = setting(
        None, "Fix the distance of the strongest pull, in degrees. By default it is fitted.", low=1
    )
    angle_period: float | None = setting(
        None, "One cycle of the stimulus in a COLUMN of angles, as 180, 360 or 6.2832.", low=1
    )
    relative: bool = setting(False, "A COLUMN of angles holds their distances from the target.")

    def harmonics_for(self, period: int) -> int:
        return usual_harmonics(period) if self.harmonics is None else self.harmonics


@dataclass(frozen=True, kw_only=True)
class BiasSettings(AngleSettings):
    against: tuple[str, ...] = setting(
        (),
        "previous, previous-response, target, non-target or a COLUMN of angles. By default "
        "previous, target and non-target.",
    )
    by: tuple[str, ...] = setting(
        (), "Analyse each level of this condition, or set_size, separately.", columns="factors"
    )
    max_error: float | None = setting(
        None, "Leave out errors beyond so many degrees. By default a sixth of the period.", low=1
    )
    permutations: int = setting(10_000, "Permutations for each test.", low=99, high=10**7)


def usual_harmonics(period: int) -> int:
    return period // _FINEST_CYCLE
