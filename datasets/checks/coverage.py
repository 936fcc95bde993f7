"""Coverage: values occupy the declared circle, no more and no less, with no pile at one of them."""

import math
from collections.abc import Iterator

import numpy as np

from wmtui.datasets.checks.angles import CIRCLE, ROUNDING, Angles
from wmtui.datasets.checks.slices import Fix, Sign
from wmtui.engine.numerics.arrays import Bools, Floats
from wmtui.engine.numerics.circular import wrap

_FEWEST = 10
_USUAL_STEPS = np.array([100, 128, 180, 200, 256, 400, 512, 720, 1000, 1024])
_PLURALS = {"target": "targets", "response": "responses", "non-targets": "non-targets"}


def coverage(angles: Angles) -> Iterator[Sign]:
    other_units = list(_other_units(angles))
    yield from other_units
    if not other_units:
        yield from _stimulus_range(angles) if "target" in angles.stored else ()
        yield from () if angles.is_pair else _error_range(angles)
        yield from _half_of_the_errors(angles)


def _reach(angles: Angles, *roles: str) -> Floats:
    """The share of a circle that each slice spans, from 0 or to either side of it."""
    low, high = angles.slices.ends(np.column_stack([angles.stored[role] for role in roles]))
    return np.where(low >= 0, high, 2 * np.maximum(high, -low)) / angles.circle


def _other_units(angles: Angles) -> Iterator[Sign]:
    """Stimuli that fill a far smaller unit's circle. Errors alone are left to their rivals."""
    slices, units, sizes = angles.slices, {}, {}
    roles = [role for role in _PLURALS if role in angles.stored]
    for role in roles:
        low, high = slices.ends(angles.stored[role])
        sizes[role] = size = np.maximum(high, -low)
        spread = high - low
        radians = (angles.circle > 20) & (size < 2 * math.pi * ROUNDING) & (spread > 2)
        turns = (angles.circle > 2) & (size < ROUNDING) & (spread > 0.35)
        units[role] = np.select([radians, turns], ["radians", "turns"], "")
    error_sizes = _reach(angles, angles.answer) * angles.circle / 2
    counts = np.sum([found != "" for found in units.values()], axis=0)
    suspect = (counts > 0) & (slices.n >= (_FEWEST if angles.circle > 20 else 4 * _FEWEST))
    # Among degrees, not even a column that is derived from the targets has so narrow a level.
    for at in np.flatnonzero(suspect).tolist() if angles.circle > 20 else slices.where(suspect):
        found = {role: str(own[at]) for role, own in units.items() if own[at]}
        unit, names = next(iter(found.values())), ", ".join(map(_PLURALS.__getitem__, found))
        is_all = len(found) == len(roles) and len(set(found.values())) == 1
        if not angles.is_pair and error_sizes[at] < CIRCLE[unit] * ROUNDING:
            found["error"] = unit
        is_all = is_all and (angles.is_pair or "error" in found)
        recodes = [f"{role}={own}" for role, own in found.items()]
        fix = Fix(f"If they are {unit}", recodes, ["--unit", unit] if is_all else ())
        picture = angles.picture if set(found) != {"non-targets"} else _non_targets(angles)
        names = " and ".join(names.rsplit(", ", 1))
        cause = f"the {names} keep to the range of {unit}, and not of {angles.unit}."
        cleared = sizes[next(iter(found))] >= CIRCLE[unit] * ROUNDING
        yield Sign(at, 4.0 * slices.n[at], "range", cause, [fix], picture, cleared)


def _stimulus_range(angles: Angles) -> Iterator[Sign]:
    slices, target = angles.slices, angles.stored["target"]
    answer = "response" if angles.is_pair else "target"
    reach, (low, high) = _reach(angles, "target", answer), slices.ends(target)
    # Random targets would not all avoid one arc. A few fixed ones may, but then responses stray.
    distinct = np.minimum(slices.n, len(np.unique(target[: slices.n[0]])))
    chance = np.log(distinct) + (distinct - 1) * np.log(reach.clip(1e-9, 1))
    is_short = chance < -slices.decisive - 3
    is_short |= angles.is_pair & (reach < 0.55) & (slices.n >= 2 * _FEWEST)
    is_short &= (reach < 0.95) & (high - low > 0.7 * reach * angles.circle)
    # A bar looks the same after half a turn, so orientations may be coded round the whole circle.
    second_turn = np.mean(target[: slices.n[0]] - low[0] > angles.circle)
    turns = 2 if angles.is_halved and second_turn > 0.35 else 1
    beyond = [_overshoots(angles, role, turns) for role in ("target", answer)]
    is_from_zero = slices.ends(angles.stored[answer])[0] >= 0
    is_dial_long = is_from_zero & (_reach(angles, answer) > 1.25 * turns)
    outside = np.abs(angles.stored[answer]) > turns * angles.circle / (2 if low[0] < 0 else 1)
    for at in slices.where(is_short):
        weight, cleared = -math.log(reach[at]) * slices.n[at], reach >= min(1.1 * reach[at], 0.95)
        yield _wrong_range(angles, at, reach[at], "angles", weight, cleared)
    counts, is_long = slices.sum(outside), beyond[1] & (beyond[0] | is_dial_long)
    for at in slices.where(is_long):
        roles, weight = "angles" if beyond[0][at] else "response", slices.decisive + 5 * counts[at]
        yield _wrong_range(
            angles, at, reach[at], roles, weight, slices.lacking(counts, at) & ~is_long
        )


def _overshoots(angles: Angles, role: str, turns: int) -> Bools:
    (low, high), limit = angles.slices.ends(angles.stored[role]), turns * angles.circle * ROUNDING
    return np.asarray((np.maximum(high, -low) > limit) | (np.minimum(high, -low) > limit / 2))


def _error_range(angles: Angles) -> Iterator[Sign]:
    """Differences that were never wrapped pass half a circle too, but go on to a whole one."""
    slices, reach = angles.slices, _reach(angles, "error")
    beyond = slices.sum(np.abs(angles.error) > math.pi * ROUNDING)
    chance = beyond * np.log1p(-((2 - reach.clip(ROUNDING, 2)) ** 2))
    is_two_sided = np.minimum(*np.abs(slices.ends(angles.error))) > math.pi * ROUNDING
    # Nor would one part of a file be wrapped and another not.
    expected = slices.sum(np.abs(wrap(angles.error))) / math.tau
    wrapped = (expected > slices.decisive + 3) & (beyond == 0)
    is_mixed = bool(slices.where(wrapped))
    for at in slices.where(is_two_sided & ((chance < -slices.decisive) | is_mixed)):
        weight, cleared = slices.decisive + 5 * beyond[at], wrapped | (reach > 1.1 * reach[at])
        yield _wrong_range(angles, at, reach[at], "angles", weight, cleared)


def _half_of_the_errors(angles: Angles) -> Iterator[Sign]:
    """A slice whose guesses stop at a quarter turn, in a study where the others' go on."""
    slices, sizes = angles.slices, np.degrees(np.abs(wrap(angles.smooth_error)))
    inner, outer = (slices.sum((sizes > low) & (sizes <= low + 15)) for low in (60, 75))
    beyond = slices.sum(sizes > 92)
    # The tail of a peak falls steeply between the two bands, and guesses do not.
    weights = np.where(outer > 0.5 * inner, outer * math.log1p(beyond[0] / max(outer[0], 1)), 0)
    role = "angles" if "target" in angles.stored else "error"
    for at in slices.where((beyond == 0) & (weights > slices.decisive - 2)):
        fix = Fix("If they are orientations", [f"{role}=double"])
        cause = f"the errors stop at ±{angles.circle / 4:.3g}, as those of orientations would."
        yield Sign(at, weights[at], "period", cause, [fix], angles.picture, beyond > 0)


def _wrong_range(
    angles: Angles, at: int, reach: float, roles: str, weight: float, cleared: Bools
) -> Sign:
    extent, factor = reach * angles.circle, f"x{1 / reach:.4g}"
    nearest = int(_USUAL_STEPS[np.abs(np.log(_USUAL_STEPS / extent)).argmin()])
    steps = nearest if 0.96 < extent / nearest < 1.01 else round(extent)
    if are_steps := angles.circle > 20 and steps >= 2:
        factor = f"x{angles.circle / steps:.10g}"
    fixes = []
    if 0.42 < reach < 0.51:
        period = [] if angles.is_halved else ["--period", "180"]
        fixes.append(Fix("If they are orientations, not doubled", [f"{roles}=double"], period))
    elif 1.7 < reach < 2.02:
        doubled = ["--doubled"] if angles.is_halved else []
        fixes.append(Fix("If they were doubled", [f"{roles}=half"], doubled))
    if are_steps or not fixes:
        words = ["--steps", str(steps)] if are_steps and roles == "angles" else []
        recodes = [] if fixes else [f"{roles}={factor}"]
        fixes.append(Fix(f"If {steps or extent:g} steps go once round", recodes, words))
    subject = "responses" if roles == "response" else "values"
    cause = f"the {subject} span {extent:.4g}, where the declared circle is {angles.circle:.4g}."
    return Sign(at, weight, "range", cause, fixes, angles.picture, cleared)


def non_target_coverage(angles: Angles, is_declared: bool) -> Iterator[Sign]:
    """They may keep near their target by design, so only half a circle and two are suspect."""
    slices, values = angles.slices, angles.stored["non-targets"]
    reach, shown = _reach(angles, "non-targets"), slices.sum((~np.isnan(values)).sum(axis=1))
    is_varied = (shown >= 4 * _FEWEST) & (len(np.unique(values[: slices.n[0]])) > 2 * _FEWEST)
    frame = "target" if angles.meaning == "absolute" else None
    stimuli = _reach(angles, frame) if frame else np.ones(len(reach))
    halved = (reach > 0.45) & (reach < 0.505) & (stimuli > 0.7)
    doubled = (reach > 1.8) & (stimuli < 1.01) & (slices.ends(values)[0] >= 0)
    for at in slices.where(is_varied & (halved | doubled)):
        extent, cure = ("only half", "double") if halved[at] else ("twice round", "half")
        fix = Fix("If they are on another scale", [f"non-targets={cure}"])
        cause = f"the non-targets go {extent} the circle of the responses."
        cleared = is_varied & (reach >= 0.505 if halved[at] else reach < 1.01)
        yield Sign(at, 0.7 * shown[at], "non-targets", cause, [fix], _non_targets(angles), cleared)
    reference = angles.radians(frame or "error") if frame or not angles.is_pair else np.array([-1])
    is_signed = np.nanmin(angles.radians("non-targets"), initial=0) < -0.5
    if is_varied[0] and not is_declared and is_signed != (reference.min() < -0.5):
        fixes = [Fix(case, words=["--non-targets-as", each]) for each, case in MEANINGS.items()]
        cause = "the non-targets' range leaves in doubt what they are measured from."
        yield Sign(0, shown[0], "non-targets", cause, fixes, _non_targets(angles), False)


MEANINGS = {
    "absolute": "If they are in the targets' frame",
    "relative": "If they are non-target minus target",
    "errors": "If they are response minus non-target",
}


def _non_targets(angles: Angles) -> dict[str, Floats]:
    return {"non-targets": angles.stored["non-targets"]}


def piles(angles: Angles) -> Iterator[Sign]:
    """A value far commoner than those beside it, as a timeout's zero or a dial never moved."""
    slices, role = angles.slices, angles.answer
    values, window = angles.stored[role].round(6), angles.circle / 36
    distinct, counts = np.unique(values[: slices.n[0]], return_counts=True)
    for value in {0.0, float(distinct[counts.argmax()])}:
        if _is_coarse(values[: slices.n[0]], value, window):
            continue
        is_near, is_value = np.abs(distinct - value) <= window, values == value
        neighbours = max(np.count_nonzero(is_near) - 1, 1)
        count = slices.sum(is_value).clip(1e-9)
        beside = slices.sum(np.abs(values - value) <= window) - count + 1
        steepest = counts[is_near & (distinct != value)].max(initial=0)
        # Subjects who answer on a grid, among others who do not, pile at several values.
        steepest = max(steepest, np.sort(counts)[-3:][0])
        allowed = 3 * np.maximum(beside / neighbours, steepest / counts.sum() * slices.n).clip(0.3)
        weight = np.where(count > allowed, count * np.log(count / allowed) - count + allowed, 0)
        words = ["--missing", f"{value:.15g}"] if role == "error" else []
        is_piled = (weight > slices.decisive) & (count > 0.01 * slices.n)
        for at in slices.where(is_piled):
            if _is_coarse(values[slices.of_row == at], value, window):
                continue
            fix = Fix("If it stands for no response", [f"{role}=blank:{value:.15g}"], words)
            cause = f"{count[at] / slices.n[at]:.0%} of the {role}s are exactly {value:g}."
            cleared = slices.lacking(count, 0 if is_piled[0] else at) & ~is_piled
            yield Sign(at, weight[at], "pile", cause, [fix], {role: values}, cleared)


def _is_coarse(values: Floats, value: float, window: float) -> bool:
    """Whether they are on a grid that leaves `value` no neighbours to be judged by."""
    others = values[values != value]
    distinct = np.unique(others)
    return len(distinct) < 0.7 * len(others) and np.sum(np.abs(distinct - value) <= window) < 3
