"""One frame of the live view's arena."""

import math
from itertools import product

import numpy as np

from wmtui.engine.contexts.replay import Frame
from wmtui.engine.numerics.arrays import Floats
from wmtui.tui.analyses.contexts.clusters import cluster_points
from wmtui.tui.plots.canvas import CELL_ASPECT
from wmtui.tui.plots.figures import Arena, Line, Points

_ARROWS = "→↗↑↖←↙↓↘"
_MOST_ELLIPSES = 24
_EXTENT = 1.04
_NEIGHBOURS = np.array(list(product((-1, 0, 1), repeat=2)))


def live_arena(frame: Frame, width: int, height: int) -> Arena:
    """For a widget of that many cells."""
    stream, now = frame.stream, frame.trial - 1
    dot, response = stream.points[now], stream.responses[now]
    layers: list[Points | Line] = [*_ellipses(frame)]
    layers += cluster_points(stream.points[:now], frame.identities[:now])
    recalls = {"model": frame.recalled}
    if np.isfinite(response).all():
        recalls["subject"] = response
    layers += [Line(*np.array([dot, end]).T, ink="plain") for end in recalls.values()]
    # The key takes the last row.
    rows = max(min(height - 1, int(width / CELL_ASPECT)), 2)
    cells = np.array([round(CELL_ASPECT * rows), rows], np.float64)
    places = _letter_places(dot, list(recalls.values()), cells)
    for (who, end), place in zip(recalls.items(), places, strict=True):
        label = f"{who} {_error_words(*(end - dot))}"
        layers.append(Points(place[0], place[1], who[0].upper(), label=label, ink="highlight"))
    layers.append(Points(*dot, label="dot", ink="highlight"))
    return Arena("", layers, extent=_EXTENT)


def _ellipses(frame: Frame) -> list[Line]:
    """Of the current cluster, over those of the largest."""
    sizes, current = np.bincount(frame.identities), int(frame.identities[-1])
    largest = np.argsort(-sizes, kind="stable")[:_MOST_ELLIPSES].tolist()
    drawn = [*sorted(each for each in largest if sizes[each] and each != current), current]
    return [Line(*frame.ellipses[identity], ink=identity) for identity in drawn]


def _letter_places(dot: Floats, recalls: list[Floats], cells: Floats) -> list[Floats]:
    """A letter whose cell is taken moves to the next one in the direction of its error."""
    size = 2 * _EXTENT / cells

    def cell_of(point: Floats) -> Floats:
        return np.asarray(np.clip((point + _EXTENT) // size, 0, cells - 1))

    taken = [cell_of(dot)]
    for recalled in recalls:
        cell = cell_of(recalled)
        if any((cell == other).all() for other in taken):
            around = np.clip(cell + _NEIGHBOURS, 0, cells - 1)
            free = around[(around[:, None] != np.array(taken)).any(axis=2).all(axis=1)]
            steps = (free - cell) * size
            cell = free[np.argmax(steps @ (recalled - dot) / np.hypot(*steps.T))]
        taken.append(cell)
    return [(cell + 0.5) * size - _EXTENT for cell in taken[1:]]


def _error_words(dx: float, dy: float) -> str:
    """Its direction and size, since most errors are smaller than a cell."""
    arrow = _ARROWS[round(math.atan2(dy, dx) / (math.pi / 4)) % 8]
    return arrow + f"{math.hypot(dx, dy):.2f}".removeprefix("0")
