"""The factorial family and random-effects selection in `compare`."""

import pytest

import wmtui
from tests.driving import explorer, screen_text, settled, until
from wmtui.engine.errors import InputError
from wmtui.tui.analyses.compare.analysis import CompareSettings


def test_the_factors_of_the_true_member_win():
    truth = {"model": "sa-f", "parameter": "capacity=3", "set_sizes": [1, 2, 6], "trials": 150}
    trials = wmtui.simulate(**truth, subjects=10)["trials"]
    result = wmtui.compare(trials, family="factorial", swaps=False)
    ranking, factors = result["comparison"], result["factors"].set_index("level")
    assert len(ranking) == 15 and ranking["frequency"].sum() == pytest.approx(1)
    assert factors["protected_exceedance"].groupby(factors["factor"]).idxmax()["number"] == "f"
    assert "The data needed an item limit" in result.report.results
    assert "swaps" not in result.report.results and "15 distinct" in result.report.methods
    with pytest.raises(InputError, match="both choose the models"):
        wmtui.compare(trials, family="factorial", model="slots")


def test_the_commonest_model_is_named_only_when_it_is_clear():
    models = {"model": ["slots", "variable-precision"], "swaps": False}
    clear = wmtui.compare("demo-variable-precision", **models)
    assert clear["comparison"]["protected_exceedance"][0] > 0.99
    assert "commonest model in the population was variable-precision" in clear.report.results
    two = wmtui.load("demo-variable-precision", exclude=[str(each) for each in range(3, 13)])
    assert "No model was clearly the commonest" in wmtui.compare(two, **models).report.results


async def test_a_key_turns_to_the_family_whose_grid_fills_in():
    settings = [CompareSettings(models=("slots",))]
    async with explorer(
        "demo-slots", size=(140, 40), view="Models: Ranking", settings=settings
    ) as pilot:
        await settled(pilot)
        await pilot.press("f")
        await until(pilot, lambda: "of 30 models so far" in screen_text(pilot))
        assert "variable precision + swaps" in screen_text(pilot)
        await pilot.press("f")
        await until(pilot, lambda: "variable precision + swaps" not in screen_text(pilot))
        assert pilot.app.main.workspace.chosen["compare"].family is None
