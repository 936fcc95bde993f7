"""The factorial family compared by its factors, since similar models split their votes."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from wmtui.engine.inference.random_effects import DECISIVE, Selection, select
from wmtui.engine.models.factorial.members import GRID, Member
from wmtui.engine.numerics.arrays import Floats

LevelOf = Callable[[Member], object]
Evidence = Mapping[str, Floats]
"""Each subject's log evidence, by the member's name."""

FACTORS: dict[str, LevelOf] = {
    "precision": lambda member: member.precision,
    "number": lambda member: member.number,
    "swaps": lambda member: "nt" if member.swaps else "none",
}
QUESTIONS: dict[str, LevelOf] = {
    "variable precision": lambda member: member.precision == "vp",
    "an item limit": lambda member: member.number != "a",
    "swaps": lambda member: member.swaps,
}


class Answer(NamedTuple):
    """Whether the members with a feature are commoner than those without."""

    feature: str
    frequency: float
    protected_exceedance: float

    @property
    def is_needed(self) -> bool | None:
        """None if the data do not decide."""
        is_decided = max(self.protected_exceedance, 1 - self.protected_exceedance) >= DECISIVE
        return self.protected_exceedance > 0.5 if is_decided else None


def factors(evidence: Evidence) -> pd.DataFrame:
    rows = []
    for factor, level_of in FACTORS.items():
        levels, found = _select_levels(evidence, level_of)
        if len(levels) > 1:
            each = zip(levels, found.frequency, found.protected_exceedance, strict=True)
            rows += [(factor, *row) for row in each]
    return pd.DataFrame(rows, columns=["factor", "level", "frequency", "protected_exceedance"])


def answers(evidence: Evidence) -> list[Answer]:
    """Without the question of swaps, if no member that was fitted has them."""
    selections = {name: _select_levels(evidence, has) for name, has in QUESTIONS.items()}
    return [
        Answer(name, float(found.frequency[1]), float(found.protected_exceedance[1]))
        for name, (levels, found) in selections.items()
        if levels == [False, True]
    ]


def _select_levels(evidence: Evidence, level_of: LevelOf) -> tuple[list[object], Selection]:
    """A level's evidence is the mean of its members', so that a larger family gains nothing."""
    members: dict[object, list[Floats]] = {}
    for member in GRID:
        if member.distinct.name in evidence:
            members.setdefault(level_of(member), []).append(evidence[member.distinct.name])
    means = [special.logsumexp(own, axis=0) - np.log(len(own)) for own in members.values()]
    return list(members), select(np.array(means))
