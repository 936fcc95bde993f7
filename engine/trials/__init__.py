"""Trials of each kind of response. `wmtui.datasets` validates them; the engine trusts them."""

from wmtui.engine.trials.angles import CircularTrials
from wmtui.engine.trials.base import ORDER, Trials
from wmtui.engine.trials.changes import ChangeTrials
from wmtui.engine.trials.groups import CELL, SUBJECT, Groups, Subject
from wmtui.engine.trials.labels import BLANK, as_labels, natural_order
from wmtui.engine.trials.positions import LocationTrials

KINDS: dict[str, type[Trials]] = {
    kind.kind: kind for kind in (CircularTrials, ChangeTrials, LocationTrials)
}
ModelledTrials = CircularTrials | ChangeTrials
"""Those with a set size and one number as the response, which a `Model` can describe."""

__all__ = [
    "BLANK",
    "CELL",
    "KINDS",
    "ORDER",
    "SUBJECT",
    "ChangeTrials",
    "CircularTrials",
    "Groups",
    "LocationTrials",
    "ModelledTrials",
    "Subject",
    "Trials",
    "as_labels",
    "natural_order",
]
