import numpy as np
import pytest

from tests.experiments import assert_holds, colours, opened, refusal, subjects
from wmtui.datasets.names import candidates
from wmtui.engine.simulation.experiments import simulated_name

FRAME = colours().assign(
    phase=np.resize(["practice", "test", "test"], 240), delay=np.resize([0.5, 1.0], 240)
)


@pytest.mark.parametrize(
    ("options", "query"),
    [
        ("--where phase=test", "phase == 'test'"),
        ("--where Phase!=Practice", "phase == 'test'"),
        ("--where delay=1.0 --where phase=test", "delay == 1 and phase == 'test'"),
        ("--where subject=s1 --where subject=s2", "subject != 's10'"),
        ("--where set_size>=2 --where delay<1", "set_size >= 2 and delay < 1"),
    ],
)
def test_filters(options, query):
    dataset, wanted = opened(FRAME, options), FRAME.query(query)
    assert_holds(dataset, wanted)
    assert dataset.dropped == {"left out by --where": 240 - len(wanted)}


@pytest.mark.parametrize("blank", ["", "(blank)"])
def test_a_filter_finds_blanks_as_they_are_shown(blank):
    frame = FRAME.assign(note=np.resize([None, "sneezed"], 240))
    assert_holds(opened(frame, f"--where note={blank}"), FRAME[::2])


def test_a_filter_that_matches_nothing_lists_the_values():
    assert "Its values include practice, test" in refusal(FRAME, "--where phase=main")
    assert "no column 'stage'" in refusal(FRAME, "--where stage=test")
    assert "COLUMN=VALUE" in refusal(FRAME, "--where phase")


def test_practice_is_pointed_out_until_it_is_filtered():
    assert "--where 'phase!=practice'" in opened(FRAME).problems[0]
    assert not opened(FRAME, "--where phase=test").problems


@pytest.mark.parametrize(
    ("column", "practice", "test", "remedy"),
    [
        ("practice", "yes", "no", "practice!=yes"),
        ("Procedure[Trial]", "PracProc", "TrialProc", "Procedure[Trial]!=PracProc"),
        ("prac_trials.thisN", 0, None, "prac_trials.thisN="),
    ],
)
def test_practice_in_a_raw_file_needs_a_decision(column, practice, test, remedy):
    raw = colours().rename(columns={"target": "target_hue"})
    raw[column] = [practice] * 12 + [test] * 228
    assert f"(12). --where '{remedy}'" in refusal(raw)
    assert_holds(opened(raw, f"--where {remedy}"), FRAME[12:])
    assert_holds(opened(raw, f"--condition {column}"), FRAME)


def test_every_dropped_row_is_counted_once():
    frame = FRAME.astype({"set_size": float})
    for row, column in enumerate(["target", "response", "response", "set_size", "subject"]):
        frame.loc[row, column] = None
    frame.loc[0, "response"] = None
    dataset = opened(frame)
    assert dataset.dropped == {"no target": 1, "no response": 2, "no set size": 1, "no subject": 1}
    assert_holds(dataset, FRAME[5:])


def test_conditions_are_the_other_columns_with_few_values():
    frame = FRAME.assign(rt=np.arange(240) / 7, lab="ours")
    assert opened(frame).circular.conditions == ("phase", "delay")
    assert opened(frame, "--condition lab").circular.conditions == ("lab",)
    assert opened(frame).circular.frame["delay"].cat.categories.tolist() == ["0.5", "1"]


def test_a_constant_set_size_is_not_confused_with_a_column_number():
    frame = FRAME.drop(columns="set_size").assign(trial=np.arange(240) % 80 + 1)
    assert set(opened(frame, "--constant-set-size 2").trials.frame["set_size"]) == {2}
    for options in ("", "--set-size 3", "--set-size 8"):
        assert "--constant-set-size" in refusal(frame, options)


def test_rival_columns_are_not_chosen_between():
    frame = FRAME.rename(columns={"target": "target_color"}).assign(target_ori=FRAME["target"])
    assert "target_color and target_ori could each be the target" in refusal(frame)


def test_a_mouse_button_is_no_rival_to_an_angle():
    frame = FRAME.rename(columns={"target": "target_hue", "response": "response_hue"})
    assert_holds(opened(frame.assign(response=1), "--where delay>0 --condition phase"), FRAME)


def test_recognised_names_must_also_behave():
    frame = FRAME.rename(columns={"target": "stim_angle"}).assign(
        response=FRAME["response"].values[::-1]
    )
    assert "do not follow the targets" in refusal(frame, "--condition phase")
    assert "no subject column" in refusal(FRAME.drop(columns="subject").assign(id=range(240)))


def test_a_saved_simulation_keeps_its_label():
    frame = FRAME.assign(study=np.repeat([simulated_name("slots"), "pilot"], 120))
    assert opened(frame).simulated == {simulated_name("slots")}


def test_whole_numbers_as_identifiers_lose_their_point():
    assert subjects(opened(FRAME.assign(subject=np.repeat([10.0, 2.0], 120)))) == ["2", "10"]


@pytest.mark.parametrize(
    ("role", "right", "wrong"),
    [
        ("subject", "subject_nr", "subject_parity"),
        ("set_size", "SetSize[Trial]", "stim_size"),
        ("error", "dev_rad", "abs_error"),
        ("response", "Resp Angle", "response_time"),
        ("non_targets", "col_nt3", "dist_nt3"),
        ("x_response", "recalledX", "recallRT"),
    ],
)
def test_names(role, right, wrong):
    assert candidates(role, [wrong, right]) == [right]
