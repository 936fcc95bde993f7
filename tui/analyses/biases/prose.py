"""The results, methods and cautions of bias curves, in sentences."""

import math
from collections.abc import Iterator, Sequence

from wmtui.engine.inference.anova import ALPHA
from wmtui.engine.inference.biases.analysis import Bias
from wmtui.engine.inference.biases.curves import HALF_WINDOW
from wmtui.engine.inference.biases.sample import max_error
from wmtui.engine.inference.biases.settings import (
    BUILT_IN,
    HISTORY,
    NON_TARGET,
    TARGET,
    BiasSettings,
    usual_harmonics,
)
from wmtui.engine.inference.biases.shapes import WIDTHS
from wmtui.tui.analyses.biases import wording
from wmtui.tui.analyses.biases.wording import degrees
from wmtui.tui.analyses.modelling.phrases import opening
from wmtui.tui.document.wording import column_listing, count, interval, listing, number, p_value

_NOTABLE_LOSS = 0.05
_NOTABLE_GAIN = 1.5


def _direction(bias: Bias, sign: float, lag: int) -> str:
    """As in "attraction to the previous target"."""
    topic = bias.topic
    if topic.against != TARGET:
        pull = "attraction to" if sign > 0 else "repulsion from"
        return f"{pull} {wording.reference(topic.against, lag)}"
    if bias.estimate.searched:
        return "precision that varies with the target" if topic.of_spread else "a bias by target"
    if topic.of_spread:
        return f"lower precision at the {'obliques' if sign > 0 else 'cardinals'}"
    return f"a bias {'away from' if sign > 0 else 'towards'} the cardinals"


def _verdict(bias: Bias, lag: int) -> str:
    """A clause. Only the test over subjects speaks for the population."""
    found, population = bias.estimate, bias.estimate.population
    if population.p < ALPHA:
        finding = _direction(bias, population.mean, lag)
        if population.mean * found.amplitude < 0:
            return f"the folded errors showed {finding}, but the fitted curve had the other sign"
        return f"there was {finding}" + (", by the folded errors alone" if bias.p >= ALPHA else "")
    if bias.p < ALPHA:
        finding = _direction(bias, found.amplitude, lag)
        if math.isnan(population.p):
            return f"these trials showed {finding}, with no test of the population"
        return f"these trials showed {finding}, but it was not reliable across subjects"
    if bias.topic.against != TARGET:
        return f"there was no reliable bias against {wording.reference(bias.topic.against, lag)}"
    if bias.topic.of_spread:
        axes = "with the target" if found.searched else "from cardinals to obliques"
        return f"precision did not vary reliably {axes}"
    return f"there was no reliable {'bias by target' if found.searched else 'cardinal bias'}"


def headline(bias: Bias, place: str, lag: int) -> str:
    clause = "the permutation test has not finished" if math.isnan(bias.p) else _verdict(bias, lag)
    return f"For {place}, {clause}." if place else f"{opening(clause)}."


def result(bias: Bias, place: str, lag: int) -> str:
    found, test = bias.estimate, bias.estimate.population
    shape = ""
    if found.searched:
        shape = f" with {count(int(found.cycles), 'cycle')} round the circle"
    elif bias.topic.against != TARGET:
        shape = f" at a distance of {found.peak:.0f}°"
    numbers = f"amplitude {degrees(found.amplitude)}{shape}"
    if math.isnan(bias.p):
        return headline(bias, place, lag)
    numbers += f", permutation {p_value(bias.p)}"
    if not math.isnan(test.p):
        numbers += (
            f"; folded error {degrees(test.mean)}, 95% CI {interval(test.low, test.high)}, "
            f"t({test.n - 1}) = {number(test.t)}, {p_value(test.p)}"
        )
    return f"{headline(bias, place, lag).removesuffix('.')} ({numbers})."


def treatment(bias: Bias, place: str, settings: BiasSettings) -> str:
    """Which trials were used, and what was removed from them."""
    found, left_out = bias.estimate, bias.estimate.left_out
    removal = f"removed {wording.terms(found.harmonics)} from each subject's errors"
    if bias.topic.of_spread:
        return f"For precision{f' ({place})' if place else ''}, we first {removal}."
    reasons = {
        f"errors beyond {max_error(settings, found.period):g}°": left_out.large_errors,
        "no such angle": left_out.without_angle,
        "too few others from their subject": left_out.too_few,
    }
    counts = listing(f"{n:,} with {reason}" for reason, n in reasons.items() if n)
    return (
        f"{_against(bias, place, settings.lag)}, we {removal}, and used {count(found.n, 'trial')} "
        f"from {count(len(found.subjects), 'subject')}"
        f"{f', leaving out {counts}' if counts else ''}."
    )


def _against(bias: Bias, place: str, lag: int) -> str:
    return f"Against {wording.reference(bias.topic.against, lag)}{f' ({place})' if place else ''}"


def cautions(bias: Bias, place: str, settings: BiasSettings) -> Iterator[str]:
    found, against, lead = bias.estimate, bias.topic.against, _against(bias, place, settings.lag)
    if found.is_at_limit:
        yield (
            f"{lead}, the width is at the limit of those tried, so the curve may have "
            "another shape, or none. Go by the folded error."
        )
    if found.retained < 1 - _NOTABLE_LOSS:
        yield (
            f"{lead}, removing each subject's own bias also removes about "
            f"{1 - found.retained:.0%} of a true amplitude."
        )
    if against != TARGET and settings.harmonics_for(found.period) < usual_harmonics(found.period):
        yield (
            "With fewer --harmonics than usual, a stimulus-specific bias can pass for "
            "attraction, above all to the previous response."
        )
    if found.gain > _NOTABLE_GAIN:
        yield (
            f"{lead}, swaps and attraction are hard to tell apart: the weights shrink the curve "
            f"and the folded error, and the amplitude was multiplied by {found.gain:.1f} for that."
        )
    if against == NON_TARGET:
        yield "Swaps that favour non-targets like the target cannot be told from attraction."
    if against not in BUILT_IN:
        yield f"{lead}, responses that report it in place of the target count as attraction."
    if found.searched:
        yield "A wave's amplitude has no sign, and noise alone gives it some size: see its p."
    if against in HISTORY and found.left_out.without_angle > 0.2 * found.n:
        yield (
            f"{lead}, many trials have no pair, since the other was dropped or lies across a "
            "break. --where keeps only pairs that both pass it, and --by keeps them all."
        )
    if settings.by:
        yield (
            "A bias in one condition and none in another is no difference between them. Test that "
            "with `contrast --against` or `multilevel --against`."
        )


def methods(biases: Sequence[Bias], settings: BiasSettings, by: Sequence[str]) -> Iterator[str]:
    """It may repeat a sentence, once for each bias that it applies to."""
    for bias in biases:
        yield from (_around_the_circle if bias.topic.against == TARGET else _by_distance)(
            bias, settings
        )
    if by:
        yield f"Each level of {column_listing(by)} was analysed separately."
    yield (
        f"For the permutation test, we shuffled errors within subject and set size "
        f"{settings.permutations:,} times, and compared the sizes of the amplitudes, refitting any "
        "choice of shape each time. For the population, we tested the subjects' folded errors "
        "against zero with a two-sided t test."
    )
    if len(biases) > 1:
        yield "No correction was made for the number of biases."
    yield (
        f"Curves are moving averages over {2 * HALF_WINDOW}° of the full circle, or means at each "
        "angle if there were few, with pointwise 95% t intervals."
    )


def _by_distance(bias: Bias, settings: BiasSettings) -> Iterator[str]:
    against = bias.topic.against
    if against in HISTORY:
        yield (
            "Trials were paired in the order shown, and never across blocks, files or subjects. A "
            "trial had no pair if the other was unanswered or filtered out."
        )
    yield from wording.column_reading(against, bias.column_period, settings)
    if against == NON_TARGET:
        yield (
            "Against non-targets, each trial was weighted by its probability of being about the "
            "target, in the swap model (Bays, Catalao & Husain, 2009) of its subject and set size. "
            "Those weights take some attraction for swaps, so we corrected the amplitude to the "
            "value at which weights and amplitude agree."
        )
    width = (
        f"w from {WIDTHS[0]:g} to {WIDTHS[-1]:g} per 180th of the period, and the peak among the "
        "observed distances"
    )
    if settings.peak:
        width = f"the peak fixed at {settings.peak:g}°"
    yield (
        "We fitted a derivative of a Gaussian, a·w·√(2e)·Δ·exp(−(w·Δ)²), to the pooled errors by "
        f"least squares, with {width}. Δ is the signed distance from the target, so a positive "
        "amplitude a is attraction. The folded error is the mean of error × sign(Δ) for "
        "distances above zero and up to a quarter of the period."
    )


def _around_the_circle(bias: Bias, settings: BiasSettings) -> Iterator[str]:
    found = bias.estimate
    if bias.topic.of_spread:
        shape = "in the same way" if found.searched else "with −cos 4θ in place of sin 4θ"
        yield (f"For precision, we analysed the sizes of the residual errors {shape}.")
    elif found.searched:
        yield (
            "Around the circle, we fitted the pooled errors, less each subject's mean, with the "
            f"best sine wave of up to {count(found.searched, 'cycle')}. Errors were folded by its "
            "sign, and their test and interval allow for its phase (Scheffé) and number of cycles "
            "(Bonferroni)."
        )
    else:
        yield (
            "Around the circle, we pooled the errors less each subject's mean. Their amplitude is "
            f"{wording.CARDINAL_WEIGHT}. They were folded by the sign of sin 4θ."
        )
