"""How each kind of response is worded and drawn. A new kind is a file, and a name below."""

from wmtui.datasets.dataset import Dataset
from wmtui.tui.document.kinds.angles import Angles
from wmtui.tui.document.kinds.changes import Changes
from wmtui.tui.document.kinds.positions import Positions
from wmtui.tui.document.kinds.presenter import Presenter

PRESENTERS: dict[str, type[Presenter]] = {each.kind: each for each in (Angles, Changes, Positions)}


def presenter_of(data: Dataset) -> Presenter:
    return PRESENTERS[data.kind](data)
