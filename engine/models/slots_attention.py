"""Slots in change detection. The probed item is in memory with m = attention·min(1, K/N).

H = m + (1 − m)·guess
F = (1 − m)·guess      for a single probe
F = guess              for the whole display, where seeing no change is no proof of none
"""

from dataclasses import replace

import numpy as np

from wmtui.engine.models.density import Block
from wmtui.engine.models.detection import IS_WHOLE, Task, detection_model, set_answers
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import capacity, probability
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import INNER, kernel

_ATTENTION = probability("attention", "attention", typical=0.9, plausible=(0.7, 1.0))
_GUESS = probability("guess", "guess rate", typical=0.5, plausible=(0.3, 0.7))


@kernel(**INNER)
def density(values: Floats, trials: Block, out: Floats) -> None:
    in_memory, guesses = values[1] * min(1.0, values[0] / trials.set_size), values[2:]
    hits, false_alarms = np.empty(len(guesses)), np.empty(len(guesses))
    for index, guess in enumerate(guesses):
        hits[index] = in_memory + (1 - in_memory) * guess
        false_alarms[index] = guess if trials.table[IS_WHOLE, 0] else (1 - in_memory) * guess
    set_answers(hits, false_alarms, trials, out)


def for_task(task: Task) -> Model:
    is_whole = task.display == "whole"
    model = detection_model(
        task,
        density,
        (capacity(), _ATTENTION, *task.biases(_GUESS)),
        name="slots-attention",
        description="a fixed number of slots, with lapses of attention and "
        + ("uninformed guesses about the whole display" if is_whole else "guesses"),
        source="Pashler, 1988; Rouder et al., 2008" if is_whole else "Rouder et al., 2008",
        citation="Rouder, J. N., Morey, R. D., Cowan, N., Zwilling, C. E., Morey, C. C., & Pratte, "
        "M. S. (2008). An assessment of fixed-capacity models of visual working memory. PNAS, 105, "
        "5975–5979.",
    )
    return replace(model, confounded=lambda values, set_size: ("capacity", "attention"))


MODEL = for_task(Task())
