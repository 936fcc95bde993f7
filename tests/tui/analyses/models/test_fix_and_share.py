import pytest

import wmtui
from tests.driving import explorer, screen_text, settled
from tests.engine.fitting.experiments import simulated_trials, write_csv
from wmtui.tui.cli.main import main

pytestmark = pytest.mark.filterwarnings("error")
CUES = {"invalid": {"p_guess": 0.4}, "valid": {"p_guess": 0.1}}


@pytest.fixture
def path(tmp_path):
    return write_csv(simulated_trials("swap", CUES, period=180), tmp_path / "lab.csv")


def test_a_fixed_sd_is_in_degrees_of_the_stimulus_and_the_methods_say_so(path):
    results = wmtui.fit(path, period=180, fix="sd=10")
    assert results["fits"]["sd"].tolist() == pytest.approx([10] * 9)
    assert set(results["fits"]["n_parameters"]) == {1}
    assert "(SD 10°)" in results.report.methods
    assert "SD" not in results.report.results


def test_a_shared_parameter_spans_set_sizes_and_levels(path):
    results = wmtui.fit(path, period=180, by="cue", share="sd")
    each = results["fits"].groupby("subject")
    assert each["sd"].nunique().tolist() == [1] * 3
    assert each["n_parameters"].sum().tolist() == [7] * 3
    assert "κ shared within subjects" in results.report.methods
    assert "at N" not in results.report.results.partition("Mean SD")[2]


def test_compare_constrains_the_models_that_have_the_parameter_and_names_them(path):
    options = {"period": 180, "model": ["mixture", "slots"], "swaps": False}
    results = wmtui.compare(path, fix="capacity=3", share="sd", **options)
    counts = results["comparison"].set_index("model")["mean_parameters"]
    assert counts.to_dict() == {"mixture": 4, "slots": 1}
    assert "In slots, capacity was fixed" in results.report.results
    assert "In every model, kappa was shared" in results.report.results


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fit --fix tau=1", "no parameter 'tau'"),
        ("fit --fix sd", "NAME=NUMBER"),
        ("fit --fix p_target=2", "between 0 and 1"),
        ("fit --fix sd=10 --fix kappa=2", "make sd"),
        ("fit --fix sd=10 --share kappa", "both fixed and shared"),
        ("fit --model swap --share p_swap", "follows from p_memory and swap_share"),
        ("compare --model slots --share tau", "no parameter 'tau'"),
        ("fit --model imm", "--places or --distances"),
        ("compare --model interference", "Add another model"),
    ],
)
def test_refusals_name_the_cause(words, message, capsys):
    assert main([*words.split(), "demo-slots"]) == 2
    assert message in capsys.readouterr().err


def test_an_angle_is_not_fixed_across_periods(bays2018):
    with pytest.raises(wmtui.InputError, match="differ in period"):
        wmtui.fit(bays2018, fix="sd=15")


async def test_the_explorer_shows_swaps_against_distance(tmp_path):
    trials = simulated_trials("imm", {"a": {"c": 6, "a": 0.05, "s": 1}}, 6, 200, (4,))
    path = write_csv(trials, tmp_path / "places.csv")
    async with explorer(path, view="Models: Distance") as pilot:
        await settled(pilot)
        assert "the nearest non-targets drew more responses" in " ".join(screen_text(pilot).split())
