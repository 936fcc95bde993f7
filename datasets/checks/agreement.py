"""Agreement: no rival reading of the values may explain the responses decisively better.

Each rival is scored by `likelihood`, as a density of the stored values. One that stretches errors
k times confines them to 1/k of the circle, and so gains ln k a trial where they all fit into it.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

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


class Rival(NamedTuple):
    kind: str
    gains: Floats
    told: Callable[[int], tuple[str, Sequence[Fix]]]
    """The cause and the fixes, for one slice."""


def _always(cause: str, *fixes: Fix) -> Callable[[int], tuple[str, Sequence[Fix]]]:
    return lambda _: (cause, fixes)


def winners(
    slices: Slices, declared: Floats, rivals: Iterator[Rival], picture: Mapping[str, Floats]
) -> Iterator[Sign]:
    for rival in rivals:
        lead = rival.gains - declared
        weights, cleared = lead - _COARSENESS * slices.n, lead < -slices.decisive
        for at in slices.where(weights > slices.decisive):
            yield Sign(at, weights[at], rival.kind, *rival.told(at), picture, cleared)


def agreement(angles: Angles) -> Iterator[Sign]:
    declared = score(angles.slices, angles.smooth_error)
    return winners(angles.slices, declared, _rivals(angles, declared), angles.picture)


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


def _rivals(angles: Angles, declared: Floats) -> Iterator[Rival]:
    slices, error = angles.slices, angles.smooth_error
    role = "response" if angles.is_pair else "error"

    def turned(kind: str, errors: Floats, cause: str, recode: Any) -> Rival:
        """A rival with a peak anywhere. `recode` is one for all slices or each, or empty."""
        centres, recodes = direction(slices, errors), np.broadcast_to(recode, len(slices.n))

        def told(at: int) -> tuple[str, list[Fix]]:
            turn = _round_turn(centres[at], angles.is_halved) * angles.circle / 360
            steps = [*filter(None, [str(recodes[at]), f"{role}={-turn:+.10g}" if turn else ""])]
            return cause.format(centres[at] * angles.circle / math.tau), [
                Fix("To undo that", steps)
            ]

        return Rival(kind, about(slices, errors, centres) - _FREE_CENTRE, told)

    yield turned("rotation", error, "the errors gather at {:.3g}, and not at zero.", "")
    yield from _periods(angles, declared)
    if not angles.is_pair:
        yield from _stretches(angles)
        return
    target = angles.radians("target")
    response = target + error
    mirrored = "the responses are mirrored: they run anticlockwise where the targets run clockwise."
    yield turned("mirror", -response - target, mirrored, "response=mirror")
    for faster, slower, errors in (
        ("response", "target", response - 2 * target),
        ("target", "response", 2 * response - target),
    ):
        # The column that spans only half the circle is the one at fault.
        is_short = np.subtract(*slices.ends(angles.radians(slower))[::-1]) <= _HALF
        recodes = np.where(is_short, f"{slower}=double", f"{faster}=half")
        scale = f"the {faster}s turn twice as fast as the {slower}s."
        yield turned("scale", errors, scale, recodes)


def _periods(angles: Angles, declared: Floats) -> Iterator[Rival]:
    """Double and half: orientations that are read on the full circle, and the reverse."""
    slices, error = angles.slices, angles.smooth_error
    role = "angles" if "target" in angles.stored else "error"
    # A coarse grid hides where the errors stop.
    if not angles.is_halved and np.ptp(error - angles.error) < _COARSEST_GRID:
        bars = "the errors are those of orientations, which repeat after 180°."
        fix = Fix("If they are orientations", [f"{role}=double"], ["--period", "180"])
        yield Rival(
            "period", _as_orientations(angles, angles.error, error, False), _always(bars, fix)
        )
    low, high = slices.ends(angles.radians("response" if angles.is_pair else "error"))
    if (is_wide := high - low > 1.2 * math.tau).any() and (angles.is_halved or not angles.is_pair):
        lead = score(slices, error / 2) - _as_orientations(
            angles, angles.error / 2, error / 2, True
        )
        if angles.is_halved and not angles.is_pair and lead[0] > -1:
            # Doubled errors and orientations that were never wrapped look much alike, so ask.
            lead[0] = max(lead[0], slices.decisive + _COARSENESS * slices.n[0] + 1)
        # A slice without guesses has no errors to fill the circle with.
        is_narrow = ~is_wide & (angles.is_pair | (slices.sum(np.cos(angles.error) < 0) > 20))
        lead = np.select([is_wide, is_narrow], [lead, -np.inf], 0)
        cause = f"the errors fill a circle of {2 * angles.circle:.4g}, twice the declared one."
        fixes = [
            Fix("If they were doubled", [f"{role}=half"], ["--doubled"] if angles.is_halved else [])
        ]
        if angles.is_halved:
            fixes.append(Fix("If they are colours or directions", words=["--period", "360"]))
        yield Rival("period", declared + lead, _always(cause, *fixes))


def _round_turn(centre: float, is_halved: bool) -> int:
    """In degrees. Programs differ by right angles, and what is left over is the subjects' bias."""
    degrees, bias = math.degrees(centre), 32 if is_halved else 17
    nearest = 90 * round(degrees / 90)
    turn = nearest if abs(degrees - nearest) < bias else round(degrees)
    return -180 if turn == 180 else turn


def _stretches(angles: Angles) -> Iterator[Rival]:
    """Errors alone, in a smaller unit than the declared one, or without their sign."""
    slices, error = angles.slices, angles.smooth_error
    low, high = slices.ends(angles.error)
    size = slices.ends(np.abs(error))[1].clip(1e-12)

    def stretched(factor: Floats | float, fits: Bools) -> Floats:
        if not fits.any():
            return np.full(len(fits), -np.inf)
        factors = np.broadcast_to(factor, len(fits))
        gain = score(slices, error * factors[slices.of_row], True)
        # A coarse grid of responses gives errors a sharp edge too, but no peak within it.
        has_peak = (gain > 0.35 * slices.n) | (factors > 10)
        return np.where(fits & has_peak, gain + slices.n * np.log(factors), -np.inf)

    for unit in ("radians", "turns"):
        if (factor := CIRCLE.get(angles.unit, 0) / CIRCLE[unit]) > 1:
            told = f"the errors are too small for {angles.unit}, and suit {unit}."
            fix = Fix(f"If they are {unit}", [f"error={unit}"], ["--unit", unit])
            gain = stretched(factor, size * factor <= 2 * _HALF)
            yield Rival("scale", gain, _always(told, fix))

    def edge(at: int) -> tuple[str, list[Fix]]:
        steps = size[at] / math.pi * angles.circle
        words = ["--steps", f"{steps:.3g}"] if angles.circle > 20 else []
        fix = Fix("If that is half the circle", [f"error=x{math.pi / size[at]:.4g}"], words)
        return f"the errors stop abruptly at ±{steps / 2:.4g}.", [fix]

    # At exactly half, the rival of orientations says more.
    least = 0.45 if angles.is_halved else 0.52
    yield Rival("scale", stretched(math.pi / size, (size > least * math.pi) & (size < 2.8)), edge)
    if (one_sided := (low >= 0) & (high <= _HALF)).any():
        gain = about(slices, error, 0 * low) + slices.sum(angles.error > 0) * math.log(2)
        fix = Fix("To analyse them without signs", words=["--unsigned"])
        unsigned = "the errors look unsigned, and bias and swaps depend on the sign."
        yield Rival("sign", np.where(one_sided, gain, -np.inf), _always(unsigned, fix))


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
                rivals[other, -1, 1] = (
                    cause,
                    [Fix("If they are target minus non-target", (), words)],
                )
    return rivals


def unrelated(angles: Angles) -> Iterator[Sign]:
    """Names can mislead, so a pair of columns that was only recognised must behave like one."""
    n = angles.slices.n[0]
    if n >= 100 and np.cos(angles.error[:n]).sum() < 2 * math.sqrt(n / 2):
        cause = (
            "the responses do not follow the targets, so the columns that were recognised may be "
            "others. Name them with --target and --response."
        )
        yield Sign(0, 1.0, "unrelated", cause, [], angles.picture)
