import re

import pytest

from tests.driving import explorer, go_to, screen_text, settled
from wmtui.tui.analyses.compare.analysis import CompareSettings
from wmtui.tui.analyses.fit.analysis import FitSettings
from wmtui.tui.analyses.fit.nudge import Nudge


async def pressed(pilot, *keys):
    await pilot.press(*keys)
    await settled(pilot)
    return screen_text(pilot)


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_nudging_lowers_the_likelihood_and_f_restores_it(size):
    settings = [FitSettings(model="slots-plateau")]
    async with explorer("demo-slots", size=size, view="Models: Nudge", settings=settings) as pilot:
        fitted = await pressed(pilot)
        assert "at the fit" in fitted
        nudge = pilot.app.screen.query_one(Nudge)
        kappa, capacity = nudge.nudged.values
        moved = await pressed(pilot, "right", "right", "down", "left")
        assert nudge.nudged.values == pytest.approx([kappa * 1.05**2, capacity - 0.06])
        change = float(re.search(r"(-[\d.]+) from the fit", moved)[1])
        assert change == pytest.approx(nudge.nudged.change, abs=0.005)
        assert await pressed(pilot, "f", "up") == fitted
        await pressed(pilot, "right")
        assert "at the fit" in await pressed(pilot, "]")


async def test_nudge_steps_through_cells_and_models():
    async with explorer("demo-slots", view="Models: Nudge") as pilot:
        assert "The mixture model, N = 1" in await pressed(pilot)
        assert "The mixture model, N = 2" in await pressed(pilot, "n")
        text = await pressed(pilot, "m")
        assert "The swap model, N = 2" in text
        assert "swap_share" in text
        assert "The slots model, all set sizes" in await pressed(pilot, "m")


async def test_the_comparisons_views():
    settings = [CompareSettings(models=("slots", "slots-plateau", "tcc"))]
    async with explorer("demo-slots", view="Models: Ranking", settings=settings) as pilot:
        assert "By AIC, the slots-plateau model with swaps fitted best" in await pressed(pilot)
        await go_to(pilot, "Models: Curves")
        assert "tcc" in await pressed(pilot)
        assert "tcc" not in await pressed(pilot, "m")
        assert "This subject's ranking" in await pressed(pilot, "left")
        await go_to(pilot, "Models: Residuals")
        assert "N = 1 (±" in await pressed(pilot)
        assert "Mean, N = " in await pressed(pilot, "left")
        await go_to(pilot, "Models: Non-targets")
        assert "by chance" in await pressed(pilot)


async def test_the_fits_views():
    async with explorer("demo-slots", view="Models: Fit") as pilot:
        assert "The mixture model: log-likelihood" in await pressed(pilot)
        assert "P(target) by set size" in await pressed(pilot, "tab")
