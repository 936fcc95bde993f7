"""p(e) = p_t·VM(e; κ) + p_s·mean VM(d_j; κ) + p_g/2π, over the non-target errors d_j.

This is the mixture about an item that is a non-target on a share of trials. In that form the
parameters have independent bounds, and the three probabilities follow from them.
"""

from wmtui.engine.errors import InputError
from wmtui.engine.models import mixture
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Derived, kappa, probability, sd
from wmtui.engine.models.swaps import GUESS, NON_TARGET, TARGET, with_swaps
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import kernel

_P_MEMORY = mixture.p_memory("p_memory", "P(target or swap)")
_SHARE = probability(
    "swap_share",
    "swaps among non-guesses",
    typical=0.15,
    plausible=(0.02, 0.35),
    starts=(0.08, 0.5),
    describes_memory=True,
    needs_non_targets=True,
)


@kernel
def weigh(values: Floats, non_targets: int, distances: Floats, out: Floats) -> None:
    share = values[2] if non_targets else 0.0
    out[TARGET], out[GUESS], out[NON_TARGET] = 1 - share, 0, share / max(non_targets, 1)


def _restate(stated: dict[str, float]) -> dict[str, float]:
    """Two of the three probabilities fix the third. With one, the rest keep typical ratios."""
    target, swap, guess = (stated.get(name) for name in ("p_target", "p_swap", "p_guess"))
    share = stated.get("swap_share", _SHARE.typical)
    if guess is not None:
        memory = 1 - guess
    elif target is not None and swap is not None:
        memory = target + swap
    elif target is not None:
        memory = min(1.0, target / max(1 - share, 1e-9))
    else:
        memory = max(_P_MEMORY.typical, swap or 0.0)
    memory = stated.get("p_memory", memory)
    if memory > 1 + 1e-9:
        raise InputError("p_target, p_swap and p_guess must add up to 1.")
    if memory > 0 and swap is not None:
        share = swap / memory
    elif memory > 0 and target is not None:
        share = 1 - target / memory
    return {"p_memory": memory, "swap_share": share, **stated}


_ABOUT_AN_ITEM = Model(
    name="swap",
    description="a mixture of responses to the target, responses to non-targets and guesses",
    source="Bays, Catalao & Husain, 2009",
    citation="Bays, P. M., Catalao, R. F. G., & Husain, M. (2009). The precision of visual working "
    "memory is set by allocation of a shared resource. Journal of Vision, 9(10), 7.",
    spans_set_sizes=False,
    parameters=(kappa(), _P_MEMORY, _SHARE),
    derived=(
        sd(),
        Derived(
            "p_target",
            "P(target)",
            function=lambda memory, share: memory * (1 - share),
            of=("p_memory", "swap_share"),
            follows="p_memory",
            is_probability=True,
        ),
        Derived(
            "p_swap",
            "P(swap)",
            function=lambda memory, share: memory * share,
            of=("p_memory", "swap_share"),
            follows="swap_share",
            is_probability=True,
            needs_non_targets=True,
        ),
        mixture.p_guess("p_memory"),
    ),
    headline=("p_target", "p_swap", "sd", "p_guess", "kappa"),
    kernels=mixture.MODEL.kernels,
    draw=mixture.MODEL.draw,
    has_guesses=True,
    restate=_restate,
)
MODEL = with_swaps(_ABOUT_AN_ITEM, weigh)
