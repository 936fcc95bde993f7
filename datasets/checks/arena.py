"""Coverage and agreement for positions, which are complex numbers here.

Seen from a slice's own centre, a position is an angle. Reversed or exchanged axes mirror or turn
that angle, so the rivals and the likelihood are those of a circle.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wmtui.datasets.checks.agreement import turned
from wmtui.datasets.checks.likelihood import dithered, score
from wmtui.datasets.checks.slices import Fix, Sign, Slices
from wmtui.engine.numerics.circular import wrap

Points = NDArray[np.complex128]
_ENOUGH = 20
# By the quarter turns that are left between the two angles, what undoes each.
_TURNS = ((), ("exchange", "mirror-y"), ("mirror-x", "mirror-y"), ("exchange", "mirror-x"))
_MIRRORS = (("mirror-y",), ("exchange",), ("mirror-x",), ("exchange", "mirror-x", "mirror-y"))
_SAID = {"exchange": "x and y exchanged", "mirror-x": "x reversed", "mirror-y": "y reversed"}


def scale_problem(studied: Points, is_declared: bool) -> str | None:
    """Why positions are plainly not in arena radii. `check` works all the same, in any unit."""
    reach, axes = float(np.quantile(np.abs(studied), 0.95)), (studied.real, studied.imag)
    if reach > 1.5 or (reach < 0.1 and len(studied) >= _ENOUGH):
        finding = f"Positions reach {reach:.3g} arena radii from the centre"
    elif len(studied) >= 50 and all(0 <= each.min() < 0.2 < 0.8 < each.max() for each in axes):
        finding = "Positions are all positive, as if measured from a corner"
    else:
        return None
    action = "Correct" if is_declared else "Give the arena's"
    return f"{finding}. {action} --radius R and --center X,Y, in the file's units."


def studied_coverage(slices: Slices, studied: Points) -> Iterator[Sign]:
    sizes = np.abs(studied)
    ratio = slices.ends(sizes)[1] / max(float(np.median(sizes[: slices.n[0]])), 1e-300)
    is_large = slices.sum(sizes) / slices.n > 5 * np.median(sizes)
    is_odd = (slices.n >= _ENOUGH) & (is_large | (ratio < 0.1))
    is_odd[0] = False
    cause = "the studied positions are on another scale than the others."
    picture = {"x": studied.real, "y": studied.imag}
    for at in slices.where(is_odd):
        yield Sign(at, 3.0 * slices.n[at], "range", cause, [], picture, ~is_odd)


def piles(slices: Slices, recalled: Points) -> Iterator[Sign]:
    distinct, counts = np.unique(recalled[: slices.n[0]], return_counts=True)
    if 2 * len(distinct) < slices.n[0]:
        return  # a grid of possible responses
    value, usual = distinct[counts.argmax()], np.sort(counts)[-2:][0]
    count, place = slices.sum(recalled == value), f"{value.real:.15g},{value.imag:.15g}"
    for at in slices.where((count >= max(8, 4 * usual)) & (count > 0.01 * slices.n)):
        fix = Fix("If it stands for no response", [f"response=blank:{place}"])
        cause = f"{count[at] / slices.n[at]:.0%} of the responses are exactly at {place}."
        picture = {"x response": recalled.real, "y response": recalled.imag}
        yield Sign(at, 5 * count[at], "pile", cause, [fix], picture, slices.lacking(count, at))


def agreement(slices: Slices, studied: Points, recalled: Points, centre: complex) -> Iterator[Sign]:
    means = [slices.sum(each) / slices.n for each in (studied, recalled)]
    shown, answer = studied - means[0][slices.of_row], recalled - means[1][slices.of_row]
    error = dithered(wrap(np.angle(answer) - np.angle(shown)))
    is_y_odd = np.vdot(shown.imag, answer.imag) < np.vdot(shown.real, answer.real)
    axis, part = ("y", np.imag) if is_y_odd else ("x", np.real)
    picture = {axis: part(studied), f"{axis} response": part(recalled)}
    declared, is_turned = score(slices, error), False
    for kind, errors, cures in (
        ("rotation", error, _TURNS),
        ("mirror", error + 2 * np.angle(shown), _MIRRORS),
    ):
        for at, weight, peak, cleared in turned(slices, errors, declared):
            own, is_turned = cures[round(peak / (math.pi / 2)) % 4], True
            said = " and ".join(map(_SAID.__getitem__, own)) or "their axes turned"
            cause = f"the responses have {said}, compared with the studied positions."
            fix = Fix("To undo that", [f"response={each}" for each in own])
            yield Sign(at, weight, kind, cause, [fix], picture, cleared)
    if is_turned:
        return
    # Responses that point the right way show their scale and origin, whatever the guesses do.
    on_course = (np.abs(error) < 0.25) & (shown * answer != 0)
    lengths = np.log(np.abs(answer[on_course] / shown[on_course]))
    count = slices.sum(on_course)
    factor = np.exp(np.bincount(slices.of_row[on_course], lengths, len(count)) / count.clip(1))
    follows = (count > 0.4 * slices.n) & (count >= _ENOUGH)
    shift = (means[1] - centre) / factor - (means[0] - centre)
    offset = np.abs(means[1] - means[0]) / max(float(studied[: slices.n[0]].std()), 1e-300)
    is_scaled = (follows & (np.abs(np.log(factor)) > 0.55)) | (np.abs(np.log(factor)) > 3)
    is_moved = (follows & (offset > 0.6)) | (offset > 6)
    for at in slices.where((is_scaled | is_moved) & (slices.n >= _ENOUGH)):
        cure = f"{-shift[at].real:+.3g},{-shift[at].imag:+.3g}"
        if is_scaled[at]:
            named = {-1: "double", 1: "half"}.get(round(math.log2(factor[at])))
            cure = named or f"x{1 / factor[at]:.3g}"
        cause = "the responses are not in the studied positions' units, or have another origin."
        fix = Fix("To undo that, roughly", [f"response={cure}"])
        differs = (abs(np.log(factor / factor[at])) > 0.3) | (abs(offset - offset[at]) > 0.3)
        cleared = follows & differs & ~is_scaled & ~is_moved
        yield Sign(at, slices.n[at], "scale", cause, [fix], picture, cleared)
