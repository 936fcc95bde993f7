import json

import numpy as np
import pytest

import wmtui as api
from wmtui.engine.contexts.simulate import simulate_locations
from wmtui.tui.cli.main import main

pytestmark = pytest.mark.filterwarnings("error")

TRIALS = simulate_locations("clear", "s", subjects=3, trials=30)
COMMANDS = ["contexts", "sweep", "budget", "learning"]


@pytest.fixture
def wmtui(capsys):
    def run(*words, status=0):
        assert main([*map(str, words), "--runs", "2"]) == status
        captured = capsys.readouterr()
        return captured.err if status else captured.out

    return run


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="dots.csv"):
        frame.drop(columns="study").to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def prose(text):
    return " ".join(text.split())


def test_the_tables_that_scripts_rely_on(wmtui, saved):
    data = saved(TRIALS.frame), "--probes", saved(TRIALS.probes, "probes.csv")
    tables = json.loads(wmtui("contexts", *data, "--format", "json"))["tables"]
    assert [row["model"] for row in tables["recall"]] == [
        "particles",
        "known",
        "center",
        "mean-radius",
    ]
    assert {"horizon", "observed", "predicted"} <= set(tables["prediction"][0])
    assert {"subject", "cosine", "log_evidence", "n_clusters", "ari"} <= set(tables["subjects"][0])
    assert {"account", "gain"} <= set(tables["accounts"][0])
    assert len(tables["probes"]) == len(TRIALS.probes)
    assert wmtui("contexts", *data, "--format", "csv").startswith("model,cosine,")
    lines = wmtui("sweep", *data, "--format", "csv").splitlines()
    assert lines[0].startswith("alpha,rho,sigma,particles,cosine,")
    assert len(lines) == 37


def test_the_slides_figures_stand_beside_their_own_data_and_model_only(robbins2014):
    def tables(data, **settings):
        return api.contexts(data, runs=1, **settings).tables

    assert list(tables(robbins2014)["slides"]["slides"]) == ["0.11", "0.273", "0.394", "0.464"]
    assert "slides" not in tables(robbins2014, particles=3)
    assert "slides" not in tables(robbins2014, exclude=1)


def test_the_text_has_every_view_and_a_verdict_from_the_numbers(wmtui):
    text = prose(wmtui("contexts", "demo-clear-clusters", "--show", "3", "--show-probes", "2,9"))
    for words in (
        "did better than center and mean radius",
        "Clusters added to a flexible account",
        "Student t noise (4 degrees of freedom",
        "5 inferred clusters",
        "Inferred similarity",
        "Behaviour of subject 3",
        "The model's cosines",
        "Probe 9: 10 ahead of trial 27",
        "Single probes, r =",
        "a scale learned online",
    ):
        assert words in text
    assert "in-sample" not in text
    assert "did worse than known clusters" in prose(wmtui("contexts", "demo-overlapping-clusters"))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_published_prior_comes_with_its_caveat(wmtui, saved, command):
    output = wmtui(command, saved(TRIALS.frame), "--cluster-prior", "published", "--format", "json")
    assert any("in-sample" in note for note in json.loads(output)["notes"])


def test_what_is_absent_hides_its_part(wmtui, saved):
    bare = saved(TRIALS.frame[["study", "subject", "trial", "x", "y"]])
    tables = json.loads(wmtui("contexts", bare, "--format", "json"))["tables"]
    assert list(tables) == ["subjects"]
    assert tables["subjects"][0]["ari"] is tables["subjects"][0]["cosine"] is None
    assert "True blocks" not in wmtui("contexts", bare)
    assert "cosine" not in wmtui("learning", bare)
    for command in ("sweep", "budget"):
        assert "--x-response" in wmtui(command, bare, status=2)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "frame",
    [
        TRIALS.frame.iloc[:1],
        TRIALS.frame.assign(x_response=TRIALS.frame["x"], y_response=TRIALS.frame["y"]),
        TRIALS.frame.assign(x_response=TRIALS.frame["x_response"].where(np.arange(90) >= 35)),
    ],
    ids=["one trial", "perfect recall", "one subject silent"],
)
def test_thin_data_give_no_false_numbers(wmtui, saved, command, frame):
    assert " nan" not in wmtui(command, saved(frame)).lower()


def test_a_likelihood_says_whom_it_leaves_out_and_what_it_cannot_test(wmtui, saved):
    short, alone = saved(TRIALS.frame.iloc[:70]), saved(TRIALS.frame.iloc[:30], "alone.csv")
    for command in ("contexts", "budget"):
        notes = json.loads(wmtui(command, short, "--format", "json"))["notes"]
        assert any("leave out 1 subject of 3" in note for note in notes)
    assert "takes two or more subjects" in prose(wmtui("contexts", alone))
    assert "holding a subject out takes at least two" in prose(wmtui("budget", alone))
    assert "held out" not in wmtui("budget", short, "--particles", "3")


def test_the_verdict_says_where_the_default_settings_came_from(wmtui, robbins2014):
    results = api.contexts(robbins2014, runs=2).report.results
    assert "came from robbins2014, so this is in-sample" in results
    text = prose(wmtui("contexts", "demo-no-clusters"))
    assert "no reliable sign that clusters add" in text
    assert "came from robbins2014; others may do better" in text


def test_pixels_are_refused_until_the_radius_is_given(wmtui, saved):
    positions = ["x", "y", "x_response", "y_response"]
    pixels = saved(TRIALS.frame.assign(**{name: TRIALS.frame[name] * 256 for name in positions}))
    assert "--radius" in wmtui("contexts", pixels, status=2)
    scaled = wmtui("contexts", pixels, "--radius", "256", "--format", "json")
    plain = wmtui("contexts", saved(TRIALS.frame, "radii.csv"), "--format", "json")
    cosines = [json.loads(each)["tables"]["recall"][0]["cosine"] for each in (scaled, plain)]
    assert cosines[0] == pytest.approx(cosines[1])


def test_a_subject_or_probe_that_does_not_exist_is_refused(wmtui):
    assert "no subject '99'" in wmtui("contexts", "demo-no-clusters", "--show", "99", status=2)
    assert "at most 66" in wmtui("contexts", "demo-no-clusters", "--show-probes", "67", status=2)
