"""How biases, and what they are measured against, are named."""

import math

from wmtui.engine.inference.biases.analysis import Topic
from wmtui.engine.inference.biases.settings import (
    HISTORY,
    NON_TARGET,
    PREVIOUS,
    TARGET,
    AngleSettings,
)
from wmtui.tui.document.wording import column_name, count, level_phrase, number

CARDINAL_WEIGHT = (
    "the weight of sin 4θ, with θ the target. With 0° as a cardinal orientation, it is positive "
    "for a bias away from the cardinals"
)


def reference(against: str, lag: int) -> str:
    """As in "the previous target"."""
    if against in HISTORY:
        what = "target" if against == PREVIOUS else "response"
        if abs(lag) == 1:
            return f"the {'previous' if lag > 0 else 'next'} {what}"
        return f"the {what} {abs(lag)} trials {'back' if lag > 0 else 'ahead'}"
    return {TARGET: "the target", NON_TARGET: "the nearest non-target"}.get(
        against, column_name(against)
    )


def heading(topic: Topic, lag: int) -> str:
    if topic.against == TARGET:
        return f"{'Precision' if topic.of_spread else 'Bias'} around the circle"
    return f"Bias against {reference(topic.against, lag)}"


def where(topic: Topic, by: tuple[str, ...], names_study: bool) -> str:
    """As in "bays2009, set size 4", or nothing."""
    study = [topic.study] if names_study else []
    return ", ".join([*study, *map(level_phrase, by, topic.levels)])


def degrees(value: float) -> str:
    return f"{number(value)}°"


def terms(harmonics: int) -> str:
    if not harmonics:
        return "a constant"
    return f"a constant and {count(harmonics, 'harmonic')} of the target"


def column_reading(name: str, cycle: float, settings: AngleSettings) -> list[str]:
    """The unit of a recorded angle cannot be checked, so a reader must be able to see it."""
    if math.isnan(cycle):
        return []
    origin = "from the target" if settings.relative else "from the targets' zero"
    return [
        f"We read {column_name(name)} as an angle with a period of {cycle:.5g}, measured {origin} "
        "and in the direction of the errors."
    ]
