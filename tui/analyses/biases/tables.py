"""The tables of biases, of subjects and of curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wmtui.engine.inference.biases.analysis import Bias
from wmtui.engine.inference.biases.settings import HISTORY
from wmtui.tui.analyses.modelling.phrases import factor_column
from wmtui.tui.document.report import Column, Table
from wmtui.tui.document.wording import column_name

_TESTS = {
    "amplitude": Column("amplitude", ".2f"),
    "p": Column("perm. p", "p"),
    "folded": Column("folded", ".2f"),
    "folded_low": Column("low", ".2f"),
    "folded_high": Column("high", ".2f"),
    "folded_p": Column("p", "p"),
    "n": Column("trials", ",d"),
}


def tests(
    name: str, title: str, biases: Sequence[Bias], by: Sequence[str], lag: int, shows_study: bool
) -> Table:
    rows = []
    for bias in biases:
        found, test = bias.estimate, bias.estimate.population
        values = {
            "lag": lag if bias.topic.against in HISTORY else np.nan,
            "amplitude": found.amplitude,
            "p": bias.p,
            "folded": test.mean,
            "folded_low": test.low,
            "folded_high": test.high,
            "folded_se": test.standard_error,
            "folded_t": test.t,
            "folded_df": test.n - 1,
            "folded_p": test.p,
            "width": found.width,
            "peak": found.peak,
            "cycles": found.cycles,
            "gain": found.gain,
            "harmonics_removed": found.harmonics,
            "n": found.n,
            "subjects": len(found.subjects),
            **found.left_out._asdict(),
        }
        rows.append(_keyed(bias, by, {key: [value] for key, value in values.items()}))
    frame = pd.concat(rows, ignore_index=True)
    keys = ["against", "study"] if shows_study else ["against"]
    levels = dict(zip(frame.columns[2:], map(Column, map(column_name, by)), strict=False))
    return Table(name, title, frame, {key: Column(key) for key in keys} | levels | _TESTS)


def subjects(biases: Sequence[Bias], by: Sequence[str]) -> Table:
    parts = []
    for bias in biases:
        n, amplitude, folded = bias.estimate.scores.T
        names = [each.subject for each in bias.estimate.subjects]
        values = {"subject": names, "n": n.astype(int), "amplitude": amplitude, "folded": folded}
        parts.append(_keyed(bias, by, {"measure": _measure(bias), **values}))
    return Table("subjects", "Each subject's amplitude and folded error", _stacked(parts))


def curves(biases: Sequence[Bias], by: Sequence[str], of_subjects: bool) -> Table:
    parts = []
    for bias in biases:
        found = bias.estimate
        is_shown = ~np.isnan(found.centres)
        own = (found.curves if of_subjects else found.curve[None])[..., is_shown]
        values: dict[str, Any] = {"measure": _measure(bias)}
        if of_subjects:
            values["subject"] = np.repeat([each.subject for each in found.subjects], is_shown.sum())
        values["angle"] = np.tile(found.centres[is_shown], len(own))
        values |= dict(zip(("mean", "low", "high"), np.hstack(list(own)), strict=True))
        parts.append(_keyed(bias, by, values))
    return Table("subject_curves" if of_subjects else "curves", "Curves", _stacked(parts))


def _measure(bias: Bias) -> str:
    return "precision" if bias.topic.of_spread else "bias"


def _keyed(bias: Bias, by: Sequence[str], values: dict[str, Any]) -> pd.DataFrame:
    keys = {"against": bias.topic.against, "study": bias.topic.study}
    levels = zip(by, bias.topic.levels, strict=True)
    named = {factor_column(name, [*keys, *values]): level for name, level in levels}
    return pd.DataFrame(keys | named | values)


def _stacked(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True)
