"""Reading change detection: its codes, its refusals, and its archive."""

import numpy as np
import pandas as pd
import pytest

import wmtui
from tests.changes import detection
from wmtui.engine.errors import InputError
from wmtui.tui.cli.main import main

FRAME = detection()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(frame, **options):
    frame.to_csv("a.csv", index=False)
    return wmtui.load("a.csv", **{"display": "single", **options})


def assert_same(data, frame=FRAME):
    names = ["set_size", "change", "answer"]
    assert data.trials.frame[names].values.tolist() == frame[names].values.tolist()


@pytest.mark.parametrize("codes", [(0, 1), (False, True), ("Same", "DIFFERENT"), ("no", "Yes")])
def test_the_usual_codes_are_read(codes):
    words = dict(enumerate(codes))
    assert_same(load(FRAME.assign(**{n: FRAME[n].map(words) for n in ("change", "answer")})))


def test_accuracy_gives_the_same_answers_and_unanswered_rows_are_counted():
    frame = FRAME.drop(columns="answer").assign(acc=1.0 * (FRAME["change"] == FRAME["answer"]))
    frame.loc[:2, "acc"], frame.loc[3, "acc"] = np.nan, 9
    data = load(frame, correct="acc", missing="9")
    assert_same(data, FRAME[4:])
    assert data.dropped == {"no accuracy": 4}


def test_columns_of_keys_and_of_feedback_are_no_slices():
    is_right = FRAME["change"] == FRAME["answer"]
    assert_same(load(FRAME.assign(key=FRAME["answer"].map({0: "z", 1: "m"}), tone=is_right)))


def test_other_codes_must_be_named():
    frame = FRAME.assign(answer=2 - FRAME["answer"])
    with pytest.raises(InputError, match=r"must hold 1 or 0.*has 1, 2.*--label"):
        load(frame)
    assert_same(load(frame, label="answer=1:change,2:same"))


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (FRAME, {"display": None}, "give --display single"),
        (FRAME.rename(columns={"answer": "correct"}), {}, "or --correct for accuracy"),
        (FRAME, {"correct": "answer"}, "as if column answer held the answers"),
        (FRAME.assign(answer=1 * (FRAME["change"] == FRAME["answer"])), {}, "--correct answer"),
        (FRAME.assign(answer=1 - FRAME["answer"]), {}, "were reversed"),
        (FRAME.assign(answer=FRAME["answer"] ^ (FRAME["subject"] == 3)), {}, "in subject = 3,"),
        (FRAME.assign(answer=np.roll(FRAME["answer"], 1)), {}, "unrelated to the changes"),
        (FRAME.assign(change=1), {}, "the same in every trial"),
        (FRAME, {"answer": "change"}, "Give two|--change"),
        (FRAME, {"period": 360}, "Give the options of one kind"),
        (detection(rates=(0.25, 0.75)), {}, "--base-rate odds"),
    ],
)
def test_what_is_in_doubt_is_refused(frame, options, message):
    with pytest.raises(InputError, match=message):
        load(frame, **options)


def test_varied_clean_files_open_and_their_misreadings_do_not():
    rng, refused, missed = np.random.default_rng(0), 0, 0
    for seed in range(40):
        means = {"capacity": rng.uniform(1.5, 4), "guess": rng.uniform(0.15, 0.4)}
        frame = detection(int(rng.integers(2, 12)), n=40, whole=seed % 2, seed=seed, **means)
        for options in ({}, {"correct": "answer"}):
            try:
                load(frame, **options)
                missed += bool(options)
            except InputError:
                refused += not options
    assert (refused, missed) == (0, 0)


def test_base_rates_are_the_shares_of_changes_and_survive_the_library():
    detection(n=200, rates=(0.25, 0.75)).to_csv("a.csv", index=False)
    assert (
        main(["import", "a.csv", "--name", "mine", "--display", "whole", "--base-rate", "odds"])
        == 0
    )
    trials = wmtui.load("mine").trials
    assert (trials.display, trials.base_rates, trials.conditions) == ("whole", (25, 75), ("odds",))
    assert wmtui.load("a.csv", display="whole", base_rate="none").trials.base_rates == (0,)
    with pytest.raises(InputError, match="The displays differ"):
        wmtui.load("mine", "demo-change-detection")


def test_a_copied_subject_and_a_copied_session_are_flagged():
    first = FRAME[FRAME["subject"] == 1]
    data = load(pd.concat([FRAME, first.assign(subject=9), FRAME[FRAME["subject"] == 2]]))
    found = {(each.subject.subject, each.kind, each.detail) for each in data.findings}
    assert found == {("9", "duplicate", ("a", "1")), ("2", "repeat", len(first) + 1)}
