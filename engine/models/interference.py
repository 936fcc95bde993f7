"""The interference model: cued recall from overlapping bindings, with one item in focus.

    G = b·N/2π + a·Σ VM(x_i; κ)        C = Σ exp(−s·D_i)·VM(x_i; κ)
    p ∝ (1 − f)·(G + C) + f·(r·G + C + VM(e; κ_focus))

D_i is item i's distance from the target, x_i the error from it, and f = 1/N the chance that the
target is in focus. Gathering terms leaves G with the factor 1 − f + f·r, and C with 1.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from wmtui.engine.models.components import (
    add_von_mises,
    set_uniform,
    von_mises_draw,
    von_mises_shape,
)
from wmtui.engine.models.density import symmetric
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Parameter, kappa, probability
from wmtui.engine.models.swaps import GUESS, NON_TARGET, TARGET, with_swaps
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import also_in_kernels
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.trials.design import Design


@also_in_kernels
def _activations(values: Floats, set_size: Any) -> tuple[Any, Any, Any]:
    """That of guessing, that which every item has, and that of the focus."""
    b, a, r, f = values[2], values[3], values[5], 1 / set_size
    return (1 - f + f * r) * b * set_size, (1 - f + f * r) * a, f


@kernel(fastmath={"contract"})
def weigh(values: Floats, non_targets: int, distances: Floats, out: Floats) -> None:
    (guess, general, focus), s = _activations(values, non_targets + 1), values[4]
    out[TARGET], out[GUESS], others = general + 1 + focus, guess, out[NON_TARGET:]
    for item in range(len(distances)):
        others[item] = general + fastmath.exp(-s * distances[item])


@also_in_kernels
def _share_from_focus(values: Floats, set_size: Any) -> Any:
    """Among the responses to the target."""
    _, general, focus = _activations(values, set_size)
    return focus / (general + 1 + focus)


@kernel
def target_shape(
    values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats
) -> None:
    share = _share_from_focus(values, set_size)
    set_uniform(0.0, out)
    add_von_mises(1 - share, values[0], versines, out)
    add_von_mises(share, values[1], versines, out)


def _draw_target(values: Floats, design: Design, rng: np.random.Generator) -> Floats:
    is_focus = rng.random(len(design)) < _share_from_focus(values, design.set_sizes)
    return rng.vonmises(0.0, np.where(is_focus, values[1], values[0]), len(design))


def _weight(name: str, label: str, typical: float) -> Parameter:
    return Parameter(
        name,
        label,
        low=1e-4,
        high=1e3,
        typical=typical,
        plausible=(typical / 3, typical * 3),
        starts=(typical / 4, typical * 4),
        log=True,
        can_vanish=True,
        is_particular=True,
    )


_KAPPA = replace(kappa("κ outside the focus", typical=7.5), restates=False, is_particular=True)
_KAPPA_FOCUS = replace(
    kappa("κ in the focus", typical=45.0),
    name="kappa_focus",
    starts=(0.3, 5, 50),
    has_several_maxima=True,
    flattest_peak=None,
    restates=False,
)
# The starts suit distances in pixels too.
_S = Parameter(
    "s",
    "spatial gradient s",
    low=1e-3,
    high=20,
    typical=5.0,
    plausible=(2, 15),
    starts=(0.03, 2, 20),
    has_several_maxima=True,
    log=True,
    describes_memory=True,
    needs_non_targets=True,
    is_particular=True,
)
_ABOUT_AN_ITEM = Model(
    name="interference",
    description="interference among items bound to places, with one in the focus of attention",
    source="Oberauer & Lin, 2017",
    citation="Oberauer, K., & Lin, H.-Y. (2017). An interference model of visual working memory. "
    "Psychological Review, 124, 21–59.",
    spans_set_sizes=True,
    parameters=(
        _KAPPA,
        _KAPPA_FOCUS,
        _weight("b", "background noise b", 0.16),
        _weight("a", "general activation a", 0.2),
        _S,
        probability(
            "r", "interference in focus r", typical=0.15, plausible=(0.03, 0.4), starts=(0.1, 0.9)
        ),
    ),
    headline=("b", "a", "s", "kappa", "kappa_focus", "r"),
    kernels=symmetric(von_mises_shape),
    draw=von_mises_draw,
    has_guesses=True,
    confounded=lambda values, set_size: ("b", "a", "r"),
)
_ABOUT_THE_TARGET = replace(_ABOUT_AN_ITEM, kernels=symmetric(target_shape), draw=_draw_target)
MODEL = with_swaps(_ABOUT_AN_ITEM, weigh, by_distance=True, for_target=_ABOUT_THE_TARGET)
