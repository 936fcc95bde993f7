"""The three analyses through the command line and the explorer."""

import json

import pytest

from tests.driving import explorer, go_to, screen_text, settled, until
from wmtui.engine.capacity.analysis import CapacitySettings
from wmtui.engine.capacity.scenarios import MonteCarloSettings
from wmtui.tui.cli.main import main

QUICK = [CapacitySettings(calibration=39), MonteCarloSettings(repetitions=20)]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (
            "capacity demo-slots --calibration 39",
            {
                "capacities": "study subject k_pm k_sd sd1_full_circle rmse flags",
                "tests": "study n r r_p f p delta_bic p_calibrated r_p_calibrated verdict",
            },
        ),
        (
            "reliability demo-slots --repetitions 10",
            {"reliability": "estimate reliability", "attenuation": "r corrected_r"},
        ),
        (
            "montecarlo --variant hybrid --repetitions 20 --set-sizes 1,3,6",
            {"summary": "study variant mean_r mean_p p_low_r p_low_p p_both"},
        ),
    ],
)
def test_tables_keep_their_names_with_any_jobs(command, expected, capsys, monkeypatch, tmp_path):
    outputs = []
    for jobs in "13":
        monkeypatch.setenv("WMTUI_RESULTS", str(tmp_path / jobs))
        assert main([*command.split(), "--format", "json", "--jobs", jobs]) == 0
        outputs.append(json.loads(capsys.readouterr().out)["tables"])
    assert outputs[0] == outputs[1]
    for name, columns in expected.items():
        assert list(outputs[0][name][0])[: len(columns.split())] == columns.split()
    assert main([*command.split(), "--format", "csv"]) == 0
    assert capsys.readouterr().out.startswith(next(iter(expected.values())).replace(" ", ","))


@pytest.mark.parametrize(
    "command",
    ["capacity demo-no-clusters", "montecarlo --set-sizes 1,2", "montecarlo --subjects 2"],
)
def test_what_cannot_be_analysed_is_refused(command, capsys):
    assert main(command.split()) == 2
    assert capsys.readouterr().err


async def test_a_row_of_the_subject_table_leads_to_that_subject():
    async with explorer("demo-slots", view="Capacity: Subjects", settings=QUICK) as pilot:
        await settled(pilot)
        await pilot.press("down", "down", "enter")
        await until(pilot, lambda: "subject 3 of" in screen_text(pilot))


async def test_estimates_show_while_the_calibration_fills_in():
    endless = [CapacitySettings(calibration=100_000)]
    async with explorer("demo-slots", view="Capacity: Calibration", settings=endless) as pilot:
        await until(pilot, lambda: ", calibrating." in screen_text(pilot))
        assert "observed" in screen_text(pilot)
        await pilot.press("1", "]")
        await until(pilot, lambda: "K_Pm =" in screen_text(pilot))
        assert pilot.app.main.jobs.active


async def test_the_checks_draw_their_results():
    async with explorer("demo-slots", size=(140, 40), settings=QUICK) as pilot:
        for view, text in {
            "Capacity: Study": "calibrated p =",
            "Capacity: Surface": "K_plateau = ",
            "Capacity: Monte Carlo": "In 20 simulations of demo-slots",
            "People: Reliability": "reliability was",
            "People: Intervals": "bootstrap intervals",
        }.items():
            await go_to(pilot, view)
            await settled(pilot)
            assert text in screen_text(pilot)
