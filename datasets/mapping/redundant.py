"""Files that hold errors as well as responses. The column that is not used must tell the same."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from wmtui.datasets.blocks import evenly
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.names import candidates, key
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import wrap


def drop_unanswered(rows: Rows) -> dict[str, Floats]:
    """Programs compute an error even where there was no response. Returns the responses left."""
    names = candidates("response", rows.table.columns)
    if rows.options.response or len(names) != 1:
        return {}
    values, unreadable = rows.table.numbers(names[0], rows.options.missing)
    sample = rows.kept(values)[evenly(int(rows.keep.sum()), 10_000)]
    if np.isnan(sample).mean() >= 0.5 or len(pd.unique(sample)) <= 20:
        return {}
    rows.drop(np.isnan(values) & ~unreadable, "no response")
    return {names[0]: rows.kept(values)}


def require_one_story(
    rows: Rows, chosen: Mapping[str, str], error: Floats, target: Floats, scale: Floats
) -> None:
    """`error` and `target` are radians, and `scale` is each trial's radians per stored unit."""
    if rows.options.response or rows.options.unsigned or rows.options.recode:
        return
    some, uses_errors = evenly(len(error), 20_000), "error" in chosen
    for name in candidates("response" if uses_errors else "error", rows.table.columns):
        values = rows.kept(rows.table.numbers(name)[0])[some]
        if uses_errors and _differ_in_sign(wrap(values * scale[some] - target[some]), error[some]):
            raise rows.refusal(
                f"the sign of {chosen['error']} is not that of {name} minus {chosen['target']}. "
                f"Give --response {name} in place of --error, or --response none to keep it."
            )
        if not uses_errors and key(name) == "error" and _disagree(values, error[some]):
            raise rows.refusal(
                f"{name} disagrees with {chosen['response']} minus {chosen['target']}. Choose "
                f"with --error {name}, or with --response {chosen['response']}."
            )


def _differ_in_sign(implied: Floats, errors: Floats) -> bool:
    same_size = np.abs(np.abs(implied) - np.abs(errors)) < 0.02
    return bool(same_size.mean() > 0.9 and np.mean(np.abs(wrap(implied - errors)) > 0.05) > 0.1)


def _disagree(stored: Floats, errors: Floats) -> bool:
    """Whatever its unit, sign or wrapping, a column of errors is smallest where they are."""
    if len(errors) < 50 or len(pd.unique(stored)) < 10:
        return False
    sizes = np.abs(errors[np.argsort(np.abs(stored))[: len(errors) // 10]])
    return bool(np.median(sizes) > 0.6 * np.median(np.abs(errors)))
