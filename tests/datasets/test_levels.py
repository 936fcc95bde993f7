import numpy as np
import pytest

import wmtui
from tests.experiments import colours, opened, subjects
from tests.first_release import store_archive

SIGNED = ["-20", "-7.5", "0.25", "0.5", "20"]
NOISY = ["0.3", "0.30000000000000004", "0.7", "0.6999999999999998"]


def with_levels(labels, trials=720):
    return colours(trials).assign(level=np.random.default_rng(1).choice(labels, trials))


def levels(dataset):
    return dataset.trials.frame["level"].cat.categories.tolist()


@pytest.mark.parametrize(
    "ordered",
    [
        SIGNED,
        ["-1", "1e-05", "0.01", "2.5", "2.75", "1e+03", "none"],
        ["−5", "+2", "2,25", "2,5"],
        ["-100 ms", "-50 ms", "0.25 ms", "0.5 ms"],
        ["tilt_-20", "tilt_-5", "tilt_0.25", "tilt_0.5"],
        ["day-1", "day-2", "day-10"],
        ["delay0.25", "delay0.5", "delay2"],
        ["b1_s2", "b1_s10", "b2_s1"],
    ],
)
def test_levels_sort_by_value(ordered):
    assert levels(opened(with_levels(ordered))) == ordered


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (NOISY, ["0.3", "0.7"]),
        (["0", "-0.0", "6.123233995736766e-17", "1", "0.9999999999999999"], ["0", "1"]),
        (["0.1", "0.10000000000000001", "0.2"], ["0.1", "0.2"]),
        ([repr(at + n * 2e-16) for at in (0.25, 0.5) for n in range(40)], ["0.25", "0.5"]),
    ],
)
def test_rounding_error_does_not_split_a_level(labels, expected):
    assert levels(opened(with_levels(labels))) == expected


@pytest.mark.parametrize(
    "labels",
    [
        ["007", "7"],
        ["1.1", "1.10"],
        ["1.00000001", "1.00000002"],
        ["1e-15", "2e-15"],
        ["1700000000.1234567", "1700000000.1334567"],
        ["90071992547409921", "90071992547409922"],
    ],
)
def test_what_truly_differs_stays_apart(labels):
    assert levels(opened(with_levels(labels), "--accept labels")) == labels


def test_subjects_are_never_merged():
    names = {"s1": "0.3", "s2": "0.30000000000000004", "s10": "00.3"}
    dataset = opened(colours().replace({"subject": names}), "--accept labels")
    assert set(subjects(dataset)) == set(names.values())


def test_a_contrast_runs_from_the_lower_level_to_the_higher():
    frame = with_levels(["0.5", "0.25", "-7.5"], 1800)
    contrast = wmtui.contrast(frame, across="level", other_models=False).value
    assert contrast.design.factors[0].levels == ("-7.5", "0.25", "0.5")


def test_joined_studies_share_their_levels(tmp_path):
    with_levels(["0.3", "0.25"]).to_csv(tmp_path / "a.csv", index=False)
    with_levels(["0.30000000000000004", "-1"]).to_csv(tmp_path / "b.csv", index=False)
    assert levels(wmtui.load(tmp_path / "a.csv", tmp_path / "b.csv")) == ["-1", "0.25", "0.3"]


def test_an_archive_of_the_first_release_gets_the_same_levels():
    frame = with_levels([*SIGNED, *NOISY])
    store_archive("old", frame, ["level"])
    stored = opened("old").trials.frame["level"]
    assert list(stored.cat.categories) == ["-20", "-7.5", "0.25", "0.3", "0.5", "0.7", "20"]
    np.testing.assert_allclose(stored.astype(float), frame["level"].astype(float))


@pytest.mark.parametrize(
    "where", ["level=0.3", "level=0.30000000000000004", "level!=0.7", "level<=0.3", "level<0.7"]
)
def test_a_filter_takes_the_whole_level(where):
    frame = with_levels(NOISY)
    store_archive("old", frame, ["level"])
    for source in (frame, frame.astype({"level": float}), "old"):
        assert (
            len(opened(source, f"--where {where}").trials) == frame["level"].isin(NOISY[:2]).sum()
        )
