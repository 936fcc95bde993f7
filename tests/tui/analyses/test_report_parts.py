import pytest

import wmtui
from wmtui.tui.analyses.report.parts import standard_parts


@pytest.mark.parametrize(
    ("name", "where", "parts"),
    [
        ("demo-slots", (), "capacity montecarlo reliability hierarchical"),
        ("demo-ageing", (), "contrast fit reliability"),
        ("demo-biases", (), "contrast fit reliability"),
        ("demo-biases", "delay=3 s", "biases fit reliability"),
        ("demo-ageing", "subject=1", "fit"),
        ("demo-change-detection", (), "contrast fit compare reliability"),
        ("demo-no-clusters", (), "contexts sweep budget learning"),
    ],
)
def test_the_parts_follow_the_design(name, where, parts):
    assert " ".join(standard_parts(wmtui.load(name, where=where))) == parts


def test_a_study_at_one_set_size_begins_with_its_effects_and_draws_every_cell():
    results = wmtui.report("demo-ageing", repetitions=100)
    opening = " ".join(str(results).split("\nNotes\n")[0].split())
    assert "P(target): significant for" in opening and len(opening) < 400
    assert "K_SD" not in str(results) and set(results["fits"]["cue"]) == {"neutral", "retro"}
    assert [len(each.panels) for each in results.report.sections if "mixture" in each.title] == [4]


def test_the_best_model_predicts_the_peak_at_the_non_targets():
    trials = wmtui.simulate(model="swap", set_sizes=[4], parameter="p_swap=0.2")["trials"]
    results = wmtui.compare(trials, models=["swap", "mixture"], unit="degrees", period=360)
    seen, predicted = results.value.non_targets, results.value.predicted_non_targets
    assert predicted.mean_near[0] == pytest.approx(seen.mean_near[0], abs=0.01)
    assert predicted.mean_near[0] > predicted.mean_near[1] + 0.02
    (panel,) = results.report.sections[-1].panels
    assert [layer.label for layer in panel.layers] == ["responses", "chance", "swap"]
