import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.driving import explorer, screen_text, settled
from tests.effects import experiment, people
from wmtui.engine.fitting.problem import Batch
from wmtui.engine.inference.consistency import consistency
from wmtui.engine.inference.split_half import deal
from wmtui.engine.trials.design import Design

pytestmark = pytest.mark.filterwarnings("error")
MEASURE = "mean_abs_error"


def reliability(frame, **options):
    return wmtui.reliability(frame, unit="degrees", period=360, **{"repetitions": 20} | options)


def test_halves_share_no_trial_and_each_set_size_evenly():
    design = Design.of_set_sizes([2, 4] * 6 + [4] * 5)
    first, second = deal(Batch(design, np.arange(17.0), np.array([0, 12, 17]), np.arange(2)), 1)
    assert sorted([*first.errors, *second.errors]) == list(range(17))
    assert (first.sizes.tolist(), second.sizes.tolist()) == ([6, 3], [6, 2])
    assert first.design.set_sizes[:6].tolist() == [2, 2, 2, 4, 4, 4]


def test_one_split_gives_spearman_and_browns_formula():
    true, *noise = np.random.default_rng(0).normal(size=(3, 50))
    halves = np.pad(true + np.array(noise), ((0, 0), (0, 1)), constant_values=np.nan)
    r, found = np.corrcoef(halves[:, :50])[0, 1], consistency(halves[:, None])
    assert (found.n, found.reliability) == pytest.approx((50, 2 * r / (1 + r)))
    assert found.low < found.reliability < found.high


def test_one_set_size_gives_what_a_second_session_would():
    first, second = (people(400, 30, session=each) for each in (1, 2))
    errors = [each["error"].abs().groupby(each["subject"]).mean() for each in (first, second)]
    results = reliability(first)
    found = results["reliability"].set_index("estimate")["reliability"]
    assert found[MEASURE] == pytest.approx(errors[0].corr(errors[1]), abs=0.08)
    assert found["sd"] < found[MEASURE] - 0.15
    assert "circular SD was noise" in results.report.results
    assert "attenuation" not in results.tables


@pytest.mark.parametrize("column", ["study", "set_size", "group"])
def test_alike_subjects_in_unlike_cells_have_none(column):
    cells = [{"subject": s, column: 2 + s % 2, "p_target": 0.4 + s % 2 / 2} for s in range(200)]
    by = ["group"] if column == "group" else []
    found = reliability(experiment(cells, 40), parameter=MEASURE, by=by)["reliability"]
    assert found["low"].item() == 0 and found["high"].item() < 0.45


def test_each_set_size_has_a_row_and_the_capacities_keep_their_table():
    one, three = (wmtui.reliability("demo-slots", repetitions=10, jobs=n) for n in (1, 3))
    pd.testing.assert_frame_equal(one["split_half"], three["split_half"], check_exact=True)
    assert one["split_half"]["set_size"].tolist()[:3] == ["all", "1", "2"]
    assert one["reliability"]["estimate"].tolist() == ["k_pm", "k_sd"]


def test_a_model_that_spans_set_sizes_stands_beside_a_measure():
    stated = {"model": "slots", "parameter": ["capacity", MEASURE], "repetitions": 10}
    table = wmtui.reliability("demo-slots", **stated)["split_half"]
    assert table[["estimate", "set_size"]][:2].to_numpy().tolist() == [
        ["capacity", "all"],
        [MEASURE, "all"],
    ]
    assert table["reliability"][0] > 0.7


def test_too_few_subjects_get_a_reason_and_no_number():
    results = reliability(people(1, 60))
    assert results["reliability"]["reliability"].isna().all()
    assert "It needs 5 whose estimates differ" in results.report.results


async def test_the_explorer_shows_it_for_one_set_size():
    async with explorer("demo-ageing", view="People: Split-half") as pilot:
        await settled(pilot)
        assert "Split-half reliability: P(target) 0.8" in screen_text(pilot)
