"""Links: the unbounded scale on which each parameter's linear predictor lies."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special

from wmtui.engine.fitting.box import HIGH, LOW
from wmtui.engine.fitting.space import Space
from wmtui.engine.models.parameters import Parameter
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import also_in_kernels

IDENTITY, LOG, LOGIT = range(3)
LINK_NAMES = ("", "log", "logit")


def link_of(parameter: Parameter) -> int:
    if parameter.is_probability:
        return LOGIT
    return LOG if parameter.low >= 0 else IDENTITY


def linked(link: int, value: Any) -> Any:
    with np.errstate(divide="ignore"):
        return (np.positive, np.log, special.logit)[link](value)


@also_in_kernels
def unlinked(link: int, low: float, high: float, predictor: Any) -> Any:
    """The parameter's value. Beyond the model's bounds it stays at them."""
    value = predictor
    if link == LOG:
        value = np.exp(np.minimum(predictor, 700.0))
    elif link == LOGIT:
        value = 1 / (1 + np.exp(np.minimum(-predictor, 700.0)))
    return np.minimum(np.maximum(value, low), high)


class Links(NamedTuple):
    """Each has an entry a parameter. One that is not estimated has equal bounds."""

    kinds: Ints
    lows: Floats
    highs: Floats

    @classmethod
    def of(cls, space: Space) -> Self:
        kinds = np.array([link_of(parameter) for parameter in space.parameters])
        return cls(kinds, space.bounds[:, LOW].copy(), space.bounds[:, HIGH].copy())

    def values(self, predictors: Floats) -> Floats:
        """Both are (..., parameters)."""
        links = enumerate(zip(*self, strict=True))
        return np.stack([unlinked(*link, predictors[..., index]) for index, link in links], -1)

    def predictors(self, values: Floats) -> Floats:
        kinds = enumerate(self.kinds)
        return np.stack([linked(kind, values[..., index]) for index, kind in kinds], -1)
