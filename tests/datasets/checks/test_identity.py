import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.datasets.checks.files import answered
from tests.experiments import assert_holds, colours, dots, errors_only, opened, refusal, subjects
from wmtui.datasets.checks.identity import repeats

FRAME = colours(600)


def saved(folder, files):
    for name, frame in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        frame.to_csv(folder / name, index=False)
    return folder


@pytest.mark.parametrize("other", ["S1", "s01", "s 1"])
def test_labels_that_differ_by_case_or_padding_are_asked_about(other):
    frame = FRAME.assign(subject=FRAME["subject"].mask(FRAME.index < 50, other))
    assert "differ only by case or padding" in refusal(frame)
    assert len(subjects(opened(frame, "--merge-labels"))) == 3
    assert len(subjects(opened(frame, "--accept labels"))) == 4


def test_merged_labels_are_merged_before_a_filter_sees_them():
    frame = FRAME.assign(cue=np.resize(["Valid", "valid", "invalid"], 600))
    assert "In cue" in refusal(frame)
    assert len(opened(frame, "--merge-labels --where cue=valid").trials) == 400


def test_decimals_are_not_padding():
    frame = FRAME.assign(delay=np.resize(["1.05", "1.5", "10.5"], 600))
    assert len(opened(frame).trials.frame["delay"].cat.categories) == 3


@given(st.integers(0, 500), st.integers(20, 100), st.integers(0, 600), st.booleans())
def test_a_stretch_saved_again_is_found_and_dropped(start, length, after, only_errors):
    clean = errors_only(FRAME) if only_errors else FRAME
    at = max(after, start + length)
    frame = pd.concat([clean[:at], clean[start : start + length], clean[at:]])
    assert f"{length} trials of subject" in refusal(frame, "--period 360")
    dataset = opened(frame, "--period 360 --drop-repeats")
    assert_holds(dataset, FRAME, non_targets=False)
    assert dataset.dropped == {"a repeat of an earlier trial": length}
    assert (dataset.trials.earlier() < 0).sum() == 3


def test_rows_that_are_each_logged_twice_and_repeated_positions():
    assert_holds(answered(FRAME.loc[FRAME.index.repeat(2)], "")[0], FRAME)
    noisy = dots().assign(x_response=lambda frame: frame["x"] + np.sin(frame.index**2) / 20)
    assert "60 trials of subject c" in refusal(pd.concat([noisy, noisy[:60].assign(subject="c")]))


def test_repeats_are_found_among_a_million_trials():
    answers = np.random.default_rng(0).normal(0, 20, 1_000_000).round()
    assert not repeats(answers, None).any()
    answers[700_000:700_200] = answers[5_000:5_200]
    assert 200 <= repeats(answers, None).sum() < 204


def test_copies_that_differ_in_their_last_digit_are_repeats():
    answers = np.random.default_rng(0).normal(0, 20, 300)
    assert repeats(np.append(answers, np.nextafter(answers[:50], 0)), None).sum() == 50


def test_shared_stimuli_sorted_rows_and_coarse_errors_are_no_repeats():
    noise = np.random.default_rng(0).normal(0, 15, 600)
    shared = FRAME.iloc[:, :4].assign(target=np.tile(FRAME["target"][:200], 3))
    assert len(opened(shared.assign(response=(shared["target"] + noise) % 360)).trials) == 600
    errors = errors_only(colours(3000))
    for frame in (errors.round().sort_values(["subject", "error"]), errors.round({"error": -1})):
        assert len(opened(frame, "--period 360").trials) == 3000


@pytest.mark.parametrize("has_column", [True, False])
def test_a_merged_file_among_the_subjects_own(tmp_path, has_column):
    frame = FRAME if has_column else FRAME.drop(columns="subject")
    merged = frame.sort_values("set_size") if has_column else frame
    files = {f"{name}.csv": frame[FRAME["subject"] == name] for name in ("s1", "s2", "s10")}
    dataset, (finding,) = answered(saved(tmp_path / "exp", {"all.csv": merged, **files}), "")
    assert "all.csv" in finding.text
    assert (subjects(dataset), len(dataset.trials)) == (["s1", "s2", "s10"], 600)


@pytest.mark.parametrize(
    "form",
    [
        "study_result_{0}/comp-result_{0}{1}/data.csv",
        "results/study_result_{0}/comp-result_{0}{1}/data.csv",
        "p{0}_2026-01-0{1}.csv",
        "wm_p{0}_run{1}.csv",
        "p{0}/{1}.csv",
    ],
)
def test_runs_are_not_taken_for_people(tmp_path, form):
    parts = np.arange(600) // 100
    runs = FRAME.drop(columns="subject").groupby(parts)
    folder = saved(tmp_path / "exp", {form.format(n // 2, n % 2 + 1): run for n, run in runs})
    dataset, (finding,) = answered(folder, "")
    assert "may be one person's" in finding.text
    assert len(subjects(dataset)) == 3
    assert (dataset.trials.earlier() < 0).sum() == 6
    assert len(subjects(opened(folder, "--subject none"))) == 6


@pytest.mark.parametrize("form", ["{0}/p{1}.csv", "{0}_{1}.csv", "subject_{1}.csv"])
def test_groups_of_people_are_not_taken_for_runs(tmp_path, form):
    people = FRAME.drop(columns="subject").groupby(np.arange(600) // 100)
    files = {form.format(["old", "young"][n % 2], n): own for n, own in people}
    assert len(subjects(opened(saved(tmp_path / "exp", files)))) == 6


def test_many_people_under_an_unknown_column_are_asked_about():
    frame = FRAME.rename(columns={"subject": "teilnehmer"})
    dataset, (finding,) = answered(frame, "")
    assert "No subject column" in finding.text
    assert subjects(dataset) == ["s1", "s2", "s10"]
    assert len(subjects(opened(frame, "--subject none"))) == 1
    assert len(subjects(opened(FRAME.rename(columns={"subject": "block"})))) == 1
    assert "--subject none" in refusal(colours(12_000).drop(columns="subject"))
