"""Agreement: no rival reading of the values may explain the responses decisively better.

Each rival is scored by `likelihood`, as a density of the stored values. One that stretches errors
k times confines them to 1/k of the circle, and so gains ln k a trial where they all fit into it.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from wmtui.datasets.checks.angles import CIRCLE, ROUNDING, Angles
from wmtui.datasets.checks.coverage import MEANINGS
from wmtui.datasets.checks.likelihood import LARGEST_BIAS, about, direction, dithered, gains, score
from wmtui.datasets.checks.slices import Fix, Sign, Slices
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.circular import wrap

_HALF = math.pi * ROUNDING
_COARSENESS = 0.005
"""A trial's share of any lead that the score's own bins and widths could account for."""
_FREE_CENTRE = 2.0
"""What a rival gains by chance from choosing where its peak is."""
_COARSEST_GRID = math.radians(25)
_MISSED = math.pi / 3


def winners(slices: Slices, lead: Floats) -> list[tuple[int, float]]:
    """The slices in which a rival's lead over the declared reading is decisive, with its weight."""
    weights = lead - _COARSENESS * slices.n
    return [(at, weights[at]) for at in slices.where(weights > slices.decisive)]


def turned(
    slices: Slices, errors: Floats, declared: Floats
) -> Iterator[tuple[int, float, float, Bools]]:
    """The winners for a rival with a peak anywhere, each with its peak and the slices it clears."""
    centres = direction(slices, errors)
    gain = about(slices, errors, centres) - _FREE_CENTRE
    for at, weight in winners(slices, gain - declared):
        # A slice that is turned by another amount has another fault.
        is_elsewhere = np.abs(wrap(centres - centres[at])) > LARGEST_BIAS
        is_elsewhere &= gain > max(slices.decisive, gain[at] / 2)
        yield at, weight, centres[at], is_elsewhere | (declared - gain > slices.decisive)


def agreement(angles: Angles) -> Iterator[Sign]:
    error, declared = angles.smooth_error, score(angles.slices, angles.smooth_error)
    for at, weight, centre, cleared in turned(angles.slices, error, declared):
        cause = f"the errors gather at {centre * angles.circle / math.tau:.3g}, and not at zero."
        yield Sign(at, weight, "rotation", cause, _undoing(angles, centre), angles.picture, cleared)
    yield from _orientations(angles, declared)
    yield from _twice_round(angles)
    yield from (
        _other_responses(angles, declared) if angles.is_pair else _stretches(angles, declared)
    )


def evidence_for_full_circle(angles: Angles) -> float:
    """Against orientations, in log-likelihood units, for a study that is sliced by set size."""
    rival = _as_orientations(angles, angles.error, angles.smooth_error, False)
    return float((score(angles.slices, angles.smooth_error) - rival)[1:].sum())


def _as_orientations(angles: Angles, stored: Floats, smooth: Floats, is_declared: bool) -> Floats:
    """The best way in which differences on a circle of 360° could be those of orientations."""
    slices, (low, high) = angles.slices, angles.slices.ends(stored)
    # Either end of a bar is a right answer. A few at the far end may be reversals of a direction.
    is_near = slices.sum(np.cos(stored) < math.cos(_HALF / 2)) == 0
    far = np.where(is_near, 0, slices.sum(np.cos(smooth) < 0) / slices.n)
    ends = slices.n * (math.log(2) - special.entr(far) - special.entr(1 - far))
    ways = [np.where(is_declared | is_near | (np.abs(far - 0.5) < 0.2), ends, -np.inf)]
    if not angles.is_pair:
        # Errors stored from 0 to 180°, and the differences of orientations that nobody wrapped.
        ways.append(np.where((low >= 0) & (high <= _HALF), slices.n * math.log(2), -np.inf))
        triangle = slices.sum(np.log((2 - 2 * np.abs(smooth) / math.pi).clip(0.02)))
        ways.append(np.where(np.maximum(high, -low) <= _HALF, triangle, -np.inf))
    best: Floats = np.max(ways, axis=0)
    return best if np.isinf(best).all() else score(slices, 2 * smooth, not is_declared) + best


def _undoing(angles: Angles, centre: float, *recodes: str) -> list[Fix]:
    """The recodes, and then the turn that brings a peak at `centre` back to zero."""
    degrees, bias = math.degrees(centre), 32 if angles.is_halved else 17
    # Programs differ by right angles, and what is left over is the subjects' bias.
    nearest = 90 * round(degrees / 90)
    if turn := nearest if abs(degrees - nearest) < bias else round(degrees):
        back = 180 if turn == 180 else -turn
        recodes += (f"{angles.answer}={back * angles.circle / 360:+.10g}",)
    return [Fix("To undo that", recodes)]


def _other_responses(angles: Angles, declared: Floats) -> Iterator[Sign]:
    """Responses that run the other way round than the targets, or at twice or half their pace."""
    slices, target, picture = angles.slices, angles.radians("target"), angles.picture
    response = target + angles.smooth_error
    cause = "the responses are mirrored: they run anticlockwise where the targets run clockwise."
    for at, weight, centre, cleared in turned(slices, -response - target, declared):
        fixes = _undoing(angles, centre, "response=mirror")
        yield Sign(at, weight, "mirror", cause, fixes, picture, cleared)
    for faster, slower, errors in (
        ("response", "target", response - 2 * target),
        ("target", "response", 2 * response - target),
    ):
        cause = f"the {faster}s turn twice as fast as the {slower}s."
        low, high = slices.ends(angles.radians(slower))
        for at, weight, centre, cleared in turned(slices, errors, declared):
            # The column that spans only half the circle is the one at fault.
            recode = f"{slower}=double" if high[at] - low[at] <= _HALF else f"{faster}=half"
            yield Sign(
                at, weight, "scale", cause, _undoing(angles, centre, recode), picture, cleared
            )


def _orientations(angles: Angles, declared: Floats) -> Iterator[Sign]:
    """Orientations that are read on the full circle."""
    slices, error = angles.slices, angles.smooth_error
    # A coarse grid hides where the errors stop.
    if angles.is_halved or np.ptp(error - angles.error) >= _COARSEST_GRID:
        return
    lead = _as_orientations(angles, angles.error, error, False) - declared
    # Only guesses, which go on past a quarter turn, show that a slice has the full circle.
    cleared = (lead < -slices.decisive) & (slices.sum(np.cos(angles.error) < 0) > 0)
    role = "angles" if "target" in angles.stored else "error"
    fix = Fix("If they are orientations", [f"{role}=double"], ["--period", "180"])
    cause = "the errors are those of orientations, which repeat after 180°."
    for at, weight in winners(slices, lead):
        yield Sign(at, weight, "period", cause, [fix], angles.picture, cleared)


def _twice_round(angles: Angles) -> Iterator[Sign]:
    """Values that fill a circle twice the declared one."""
    slices, error = angles.slices, angles.smooth_error
    low, high = slices.ends(angles.radians(angles.answer))
    is_wide = high - low > 1.2 * math.tau
    if not is_wide.any() or (angles.is_pair and not angles.is_halved):
        return
    lead = score(slices, error / 2) - _as_orientations(angles, angles.error / 2, error / 2, True)
    if angles.is_halved and not angles.is_pair and lead[0] > -1:
        # Doubled errors and orientations that were never wrapped look much alike, so ask.
        lead[0] = max(lead[0], slices.decisive + _COARSENESS * slices.n[0] + 1)
    # A slice without guesses has no errors to fill the circle with.
    could_fill = angles.is_pair | (slices.sum(np.cos(angles.error) < 0) > 20)
    cleared = could_fill & (~is_wide | (lead < -slices.decisive))
    cause = f"the errors fill a circle of {2 * angles.circle:.4g}, twice the declared one."
    role = "angles" if "target" in angles.stored else "error"
    fixes = [
        Fix("If they were doubled", [f"{role}=half"], ["--doubled"] if angles.is_halved else [])
    ]
    if angles.is_halved:
        fixes.append(Fix("If they are colours or directions", words=["--period", "360"]))
    for at, weight in winners(slices, np.where(is_wide, lead, 0)):
        yield Sign(at, weight, "period", cause, fixes, angles.picture, cleared)


def _stretches(angles: Angles, declared: Floats) -> Iterator[Sign]:
    """Errors alone, in a smaller unit than the declared one, or without their sign.

    Small errors suit any of these readings, so only those that go past its range clear a slice.
    """
    slices, error, picture = angles.slices, angles.smooth_error, angles.picture
    size = slices.ends(np.abs(error))[1].clip(1e-12)

    def stretched(factors: Floats, fits: Bools) -> list[tuple[int, float]]:
        if not fits.any():
            return []
        gain = score(slices, error * factors[slices.of_row], True)
        # A coarse grid of responses gives errors a sharp edge too, but no peak within it.
        has_peak = (gain > 0.35 * slices.n) | (factors > 10)
        lead = gain + slices.n * np.log(factors) - declared
        return winners(slices, np.where(fits & has_peak, lead, 0))

    for unit in ("radians", "turns"):
        if (factor := CIRCLE.get(angles.unit, 0) / CIRCLE[unit]) > 1:
            cause = f"the errors are too small for {angles.unit}, and suit {unit}."
            fix = Fix(f"If they are {unit}", [f"error={unit}"], ["--unit", unit])
            fits = size * factor <= 2 * _HALF
            for at, weight in stretched(np.full(len(size), factor), fits):
                yield Sign(at, weight, "scale", cause, [fix], picture, ~fits)
    # At exactly half, the rival of orientations says more.
    least = 0.45 if angles.is_halved else 0.52
    for at, weight in stretched(math.pi / size, (size > least * math.pi) & (size < 2.8)):
        steps = size[at] / math.pi * angles.circle
        words = ["--steps", f"{steps:.3g}"] if angles.circle > 20 else []
        fix = Fix("If that is half the circle", [f"error=x{math.pi / size[at]:.4g}"], words)
        cause = f"the errors stop abruptly at ±{steps / 2:.4g}."
        yield Sign(at, weight, "scale", cause, [fix], picture, size > 1.05 * size[at])
    low, high = slices.ends(angles.error)
    if (one_sided := (low >= 0) & (high <= _HALF)).any():
        gain = about(slices, error, 0 * low) + slices.sum(angles.error > 0) * math.log(2)
        fix = Fix("To analyse them without signs", words=["--unsigned"])
        cause = "the errors look unsigned, and bias and swaps depend on the sign."
        for at, weight in winners(slices, np.where(one_sided, gain - declared, 0)):
            yield Sign(at, weight, "sign", cause, [fix], picture, ~one_sided)


def as_errors(meaning: str, values: Floats, error: Floats, target: Floats | None) -> Floats:
    """Response minus non-target, not wrapped."""
    if meaning == "absolute" and target is not None:
        return error + target - values
    return values if meaning == "errors" else error - values


def non_target_agreement(angles: Angles) -> Iterator[Sign]:
    """Responses that miss the target gather round the non-targets only if those are read right."""
    slices, error = angles.slices, wrap(angles.smooth_error)
    bias = direction(slices, error).clip(-LARGEST_BIAS, LARGEST_BIAS)[slices.of_row]
    shown, missed = ~np.isnan(angles.stored["non-targets"]), np.abs(error - bias) > _MISSED
    values = dithered(angles.radians("non-targets"))
    target = angles.radians("target") if "target" in angles.stored else None

    def gain(rows: Bools, meaning: str, factor: float, sign: int) -> tuple[Floats, Ints]:
        row, item = np.nonzero(shown & rows[:, None])
        own = None if target is None else target[row]
        errors = as_errors(meaning, factor * values[row, item], sign * error[row], own)
        counts = np.bincount(slices.of_row[row], minlength=len(slices.n))
        return gains(errors - sign * bias[row], slices.of_row[row], len(slices.n)), counts

    declared, counts = gain(missed, angles.meaning, 1, 1)
    picture = {"non-targets": angles.stored["non-targets"]}
    for reading, (cause, fixes) in _non_target_rivals(angles).items():
        # Items that are kept apart give any reading some gain, which varies by its square root.
        # The sign of errors from non-targets shows only in their bias, which no layout gives.
        margin = 0 if reading[:2] == (angles.meaning, -1) == ("errors", -1) else 3
        weights = gain(missed, *reading)[0] - declared - margin * np.sqrt(declared + 1)
        if margin and weights.max() > slices.decisive:
            # A peak that the items' layout makes is there in trials that hit the target too.
            by_layout, hits = gain(~missed, *reading)
            weights -= 1.5 * by_layout * counts / hits.clip(1)
        if reading[0] != angles.meaning:
            weights[1:] = 0
        cleared = weights + margin * np.sqrt(declared + 1) < -slices.decisive
        # The whole has all the swaps, so it could have shown whatever one slice does.
        cleared[0] = weights[0] <= slices.decisive
        for at in slices.where(weights > slices.decisive):
            yield Sign(at, weights[at], "non-targets", cause, fixes, picture, cleared)


def _non_target_rivals(angles: Angles) -> dict[tuple[str, float, int], tuple[str, list[Fix]]]:
    """By the meaning, the factor of the non-targets and the sign of the errors."""
    meaning, start = angles.meaning, "swaps show that"
    mirror = Fix("If the non-targets' sign is the wrong one", ["non-targets=mirror"])
    flip = Fix("If the errors are target minus response", ["error=mirror"])
    rivals = {(meaning, -1.0, 1): (f"{start} the non-targets have the opposite sign.", [mirror])}
    if not angles.is_pair and meaning == "absolute":
        rivals[meaning, 1, -1] = f"{start} the errors have the opposite sign.", [flip]
    elif not angles.is_pair:
        rivals[meaning, -1, 1] = f"{start} errors and non-targets differ in sign.", [flip, mirror]
    double = Fix("To undo that", ["non-targets=double"])
    rivals[meaning, 2, 1] = f"{start} the non-targets were halved.", [double]
    for other, case in MEANINGS.items():
        if other != meaning and (other != "absolute" or "target" in angles.stored):
            cause, words = f"{start} the non-targets are {other}.", ["--non-targets-as", other]
            rivals[other, 1, 1] = cause, [Fix(case, words=words)]
            if other == "relative":
                words = [*words, "--recode", "non-targets=mirror"]
                fix = Fix("If they are target minus non-target", words=words)
                rivals[other, -1, 1] = cause, [fix]
    return rivals


def unrelated(angles: Angles) -> Iterator[Sign]:
    """Names can mislead, so a pair of columns that was only recognised must behave like one."""
    n = angles.slices.n[0]
    if n >= 100 and np.cos(angles.error[:n]).sum() < 2 * math.sqrt(n / 2):
        cause = (
            "the responses do not follow the targets, so the columns that were recognised may be "
            "others. Name them with --target and --response."
        )
        yield Sign(0, 1.0, "unrelated", cause, [], angles.picture, False)
