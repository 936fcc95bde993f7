"""`biases` as a command and in the explorer, and its amplitude in the analyses of models."""

import json

import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.biased import experiment, loaded, signed
from tests.driving import explorer, go_to, screen_text, settled
from wmtui.datasets.assemble import join
from wmtui.engine.inference.biases.settings import BiasSettings
from wmtui.tui.analyses import analysis_named
from wmtui.tui.cli.main import main

SMALL = experiment(subjects=2, trials=100)


def test_the_command_finds_what_the_demo_holds(capsys):
    against = ["previous", "target", "non-target", "distractor"]
    words = [word for name in against for word in ("--against", name)]
    assert main(["biases", "demo-biases", *words, "--permutations", "99", "--format", "json"]) == 0
    table = pd.DataFrame(json.loads(capsys.readouterr().out)["tables"]["biases"])
    assert list(table["against"]) == against
    assert list(table["amplitude"]) == pytest.approx([2, 4, -1.5, 1.5], abs=0.5)
    assert (table["p"] == 0.01).all()
    assert (table["folded_low"] * table["folded_high"] > 0).all()


def test_one_subject_gets_no_claim_about_the_population():
    data = loaded(experiment(subjects=1, trials=1500, previous=-4))
    found = wmtui.biases(data, against="previous", permutations=99)
    assert (
        "repulsion from the previous target, with no test of the population" in found.report.results
    )
    assert found["biases"][["folded_low", "folded_high"]].isna().all(axis=None)
    assert found["curves"]["low"].notna().all()


def test_studies_keep_their_own_periods_and_those_without_targets_are_named():
    parts = [
        loaded(experiment(previous=4, period=period).assign(study=name), period)
        for name, period in (("bars", 180), ("hues", 360))
    ]
    data = join("all", [*parts, wmtui.load("demo-slots")])
    found = wmtui.biases(data, against="previous", permutations=99)
    assert list(found["biases"]["study"]) == ["bars", "hues"]
    assert list(found["biases"]["amplitude"]) == pytest.approx([4, 4], abs=0.6)
    assert "left out for demo-slots. These data have each" in " ".join(found.report.notes)
    with pytest.raises(wmtui.InputError, match="differ in period"):
        wmtui.contrast(data, against="previous", across="study")


def as_errors(frame):
    return frame[["subject", "set_size"]].assign(error=signed(frame["response"] - frame["target"]))


@pytest.mark.parametrize(
    ("frame", "files", "settings", "message"),
    [
        (as_errors(SMALL), {}, {}, "but not its target.*--target"),
        (as_errors(SMALL).abs(), {"unsigned": True}, {}, "no signs"),
        (SMALL[:12], {}, {}, "No subject has 14 trials"),
        (SMALL, {}, {"against": "[b]{lag}"}, r"no column of numbers '\[b\]\{lag\}'"),
        (SMALL, {}, {"against": "non-target"}, "values of the non-targets"),
        (SMALL, {}, {"by": "mask"}, "no condition 'mask'"),
        (SMALL, {}, {"lag": 0}, "the trial itself"),
        (SMALL, {}, {"relative": True}, "Drop --relative"),
        (SMALL, {}, {"peak": 100, "against": "previous"}, "Change --peak"),
        (SMALL.assign(mask=SMALL["mask"] * 2), {}, {"against": "mask"}, "--angle-period"),
        (
            SMALL.assign(mask=20 + SMALL["mask"] / 100),
            {},
            {"against": "mask", "angle_period": 180, "relative": True},
            "always on one side",
        ),
        (
            SMALL.assign(cue=np.resize(["a", "b"], 200)),
            {"where": "cue=a"},
            {"against": "previous"},
            "--by does not",
        ),
        (experiment(targets=np.arange(4) * 45.0), {}, {"against": "target"}, "too few values"),
    ],
)
def test_what_the_data_cannot_show_is_explained(frame, files, settings, message):
    data = loaded(frame, **files)
    with pytest.raises(wmtui.InputError, match=message):
        wmtui.biases(data, permutations=99, **settings)


def contrasted(frame, **settings):
    found = wmtui.contrast(loaded(frame), parameter="amplitude", other_models=False, **settings)
    return found, found.value.effects[0].scores.mean(axis=0)


def test_contrast_recovers_each_condition_s_amplitude_despite_guesses():
    frame = experiment(trials=1500, previous=(1, 4), guesses=0.2, cardinal=4)
    found, means = contrasted(frame, against="previous")
    assert means == pytest.approx([1, 4], abs=0.45)
    assert "in the distance to the previous target" in found.report.methods


def test_a_cardinal_bias_is_an_amplitude_of_its_own_and_fakes_no_other():
    frame = experiment(trials=1500, cardinal=8)
    assert contrasted(frame, against="target")[1] == pytest.approx([8, 8], abs=0.3)
    assert abs(contrasted(frame, against="previous-response", peak=20)[1]).max() < 0.45
    assert contrasted(frame, against="previous-response", peak=20, harmonics=0)[1].min() > 1


def test_attraction_to_non_targets_needs_a_model_with_swaps():
    frame = experiment(subjects=4, trials=2000, items=3, swaps=0.2, non_target=2)
    with pytest.raises(wmtui.InputError, match="--model swap"):
        contrasted(frame, against="non-target")
    means = contrasted(frame, against="non-target", model="swap", peak=17.7)[1]
    assert means == pytest.approx([2, 2], abs=0.6)


def test_multilevel_estimates_the_amplitude_in_degrees_of_the_stimulus():
    data = loaded(experiment(subjects=4, trials=200, previous=(0, 4), sd=3))
    found = wmtui.multilevel(data, against="previous", by="cue", fix="p_target=1", max_draws=100)
    means = found["means"].query("parameter == 'amplitude'")
    assert list(means["median"]) == pytest.approx([0, 4], abs=0.7)
    assert "on the doubled circle" in found.report.methods


def test_views_are_hidden_where_the_data_cannot_support_them():
    def titles(data):
        return [view.title for view in analysis_named("biases").views if view.applies(data)]

    assert titles(wmtui.load("demo-slots")) == ["Neighbour"]
    assert titles(loaded(SMALL.assign(mask=SMALL["mask"] * 9))) == ["History", "Stimulus"]
    assert titles(loaded(as_errors(SMALL))) == []


async def test_the_views_show_the_group_beside_the_subject():
    settings = BiasSettings(against=("previous", "target"), permutations=99)
    async with explorer("demo-biases", view="Biases: History", settings=[settings]) as pilot:
        await settled(pilot)
        await pilot.press("]")
        text = screen_text(pilot)
        assert "Neighbour  Other angle" in text
        assert "There was attraction to the previous target" in text
        assert "Group: bias" in text and "Subject 2: bias" in text
        await go_to(pilot, "Biases: Other angle")
        await settled(pilot)
        assert "enter distractor under against" in screen_text(pilot)
