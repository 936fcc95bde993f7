"""Where the data have non-targets, no model wins only because the others may not swap."""

import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.engine.models import plain
from wmtui.engine.models.registry import NAMES, get_model
from wmtui.engine.numerics.circular import wrap


@pytest.fixture(scope="module")
def swapping():
    model, rng, frames = get_model("variable-precision", swaps=True), np.random.default_rng(0), []
    for subject in range(6):
        errors, design = plain.experiment(model, model.values_of({"swap_rate": 0.05}), rng)
        sizes, others = design.set_sizes, wrap(errors[:, None] - design.non_targets)
        columns = {f"nontarget_error_{i}": column for i, column in enumerate(others.T, 1)}
        frames.append(
            pd.DataFrame({"subject": subject, "set_size": sizes, "error": errors, **columns})
        )
    return wmtui.load(pd.concat(frames), unit="radians", period=360)


def test_every_model_but_the_mixture_swaps_by_default(swapping):
    results = wmtui.compare(swapping)
    table = results["comparison"].set_index("model")
    assert table.index[0] == "variable-precision"
    assert table["swaps"].to_dict() == {
        name: name != "mixture" for name in NAMES if not get_model(name).needs.distances
    }
    assert "variable-precision model with swaps fitted best" in results.report.results
    assert "Every model but mixture allowed for swaps." in results.report.results
    rates = results["fits"].groupby("model")["swap_rate"].median()
    assert rates[["sdm", "tcc", "sampling"]].tolist() == pytest.approx([0.05] * 3, abs=0.02)


def test_swaps_can_be_turned_off_and_the_sentence_says_whom_that_favours(swapping):
    results = wmtui.compare(swapping, swaps=False, model=["swap", "variable-precision", "sdm"])
    assert results["comparison"].query("swaps")["model"].tolist() == ["swap"]
    assert "Only swap allowed for swaps" in results.report.results


def test_swap_does_not_win_on_oberauer_and_lins_data(shared):
    path = shared / "data/lab-files/oberauer_lin_2017.rda"
    table = wmtui.compare(path, model=["swap", "variable-precision"])["comparison"]
    assert table["model"].tolist() == ["variable-precision", "swap"]
    assert table["difference_low"][1] > 0
