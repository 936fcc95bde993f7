"""Equal-variance signal detection, with a d′ for each set size and a likelihood-ratio criterion β.

H = Φ(d′/2 − ln β/d′)        F = Φ(−d′/2 − ln β/d′)
"""

import math

import numpy as np

from wmtui.engine.models import slots_attention
from wmtui.engine.models.density import Block
from wmtui.engine.models.detection import SET_SIZES, Task, detection_model, place_in, set_answers
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Parameter
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import INNER, kernel

_LOG_BETA = Parameter(
    "log_beta", "criterion ln β", low=-6.0, high=6.0, typical=0.0, plausible=(-0.7, 0.7)
)


@kernel(**INNER)
def density(values: Floats, trials: Block, out: Floats) -> None:
    sizes = trials.table[SET_SIZES]
    d, log_betas = values[place_in(sizes, trials.set_size)], values[place_in(sizes, -1.0) :]
    hits, false_alarms = np.empty(len(log_betas)), np.empty(len(log_betas))
    for index, log_beta in enumerate(log_betas):
        hits[index] = math.erfc((log_beta / d - d / 2) / math.sqrt(2)) / 2
        false_alarms[index] = math.erfc((log_beta / d + d / 2) / math.sqrt(2)) / 2
    set_answers(hits, false_alarms, trials, out)


def _sensitivity(set_size: int) -> Parameter:
    typical = round(4.5 * set_size**-0.6, 1)
    return Parameter(
        f"d{set_size}",
        f"d′ at N = {set_size}",
        low=0.01,
        high=10.0,
        typical=typical,
        plausible=(typical / 1.6, typical * 1.6),
        log=True,
        only_where=("set_size", set_size),
    )


def for_task(task: Task) -> Model:
    return detection_model(
        task,
        density,
        (*map(_sensitivity, task.set_sizes), *task.biases(_LOG_BETA)),
        name="signal-detection",
        description="equal-variance signal detection, with a sensitivity for each set size",
        source="as in Rouder et al., 2008",
        citation=slots_attention.MODEL.citation,
    )


MODEL = for_task(Task())
