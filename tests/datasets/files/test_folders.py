import os
import shutil

import pytest

from tests.experiments import assert_holds, colours, opened, refusal, subjects
from wmtui.datasets.files import limits
from wmtui.datasets.load import load

FRAME = colours()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "exp").mkdir()
    for name, own in FRAME.groupby("subject"):
        own.drop(columns="subject").to_csv(tmp_path / "exp" / f"{name}.csv", index=False)
    return tmp_path / "exp"


def test_a_folder_a_glob_a_zip_and_a_shell_s_list_are_one_study(folder):
    archive = shutil.make_archive(folder, "zip", folder.parent, folder.name)
    for sources in ([folder], [folder / "*.csv"], [archive], sorted(folder.iterdir())):
        dataset = load(sources)
        assert_holds(dataset, FRAME)
        assert (dataset.trials.studies, subjects(dataset)) == (("exp",), ["s1", "s2", "s10"])


def test_a_file_s_name_need_not_be_utf_8(folder):
    odd = (folder / "s2.csv").rename(folder / os.fsdecode(b"m\xfcller.csv"))
    assert subjects(load([folder])) == ["m\\xfcller", "s1", "s10"]
    assert opened(odd, "--period 360").name == "m\\xfcller"


def test_columns_match_whatever_their_order_and_case(folder):
    own = FRAME[FRAME["subject"] == "s2"].drop(columns="subject")
    own[own.columns[::-1]].rename(columns=str.upper).to_csv(folder / "s2.csv", sep=";", index=False)
    assert_holds(opened(folder), FRAME)


def test_what_else_a_folder_holds_is_left_out_and_listed(folder):
    (folder / "README.txt").write_text("Our data")
    (folder / "._s1.csv").write_bytes(b"\0\5")
    (folder / "s1.log").write_text("0.1 EXP started")
    (folder / "aborted.csv").write_text("")
    (folder / "ages.csv").write_text("participant,age\ns1,20\ns2,30\n")
    shutil.copy(folder / "s1.csv", folder / "s1 (copy).csv")
    dataset = opened(folder)
    assert_holds(dataset, FRAME)
    assert dataset.dropped == {"in a file with other columns": 2, "in a duplicated file": 80}
    for words in ("aborted.csv", "ages.csv", "s1 (copy).csv is a duplicate of s1.csv"):
        assert any(words in problem for problem in dataset.problems)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("s3.csv", b"\0\1\2" * 50, "s3.csv: it is not text"),
        ("s3.csv", b"n,error\n1,20\n2,30\n", "different columns"),
        ("s1.txt", b"set_size,target,response\n1,20,30\n", "saved twice"),
    ],
)
def test_a_subject_s_file_never_goes_missing_quietly(folder, name, content, cause):
    (folder / name).write_bytes(content)
    assert cause in refusal(folder)


def test_the_subject_comes_from_part_of_the_name(folder):
    for old, new in (("s1", "wm_07_session1"), ("s2", "wm_07_session2"), ("s10", "wm_8_session1")):
        (folder / f"{old}.csv").rename(folder / f"{new}.csv")
    assert "--subject-pattern" in refusal(folder)
    assert subjects(opened(folder, "--subject-pattern wm_{subject}_*")) == ["07", "8"]
    assert "does not match" in refusal(folder, "--subject-pattern sub-{subject}")


def test_the_subject_comes_from_a_subfolder(folder):
    for path in list(folder.iterdir()):
        (folder / path.stem).mkdir()
        path.rename(folder / path.stem / "trials.csv")
    assert subjects(opened(folder)) == ["s1", "s2", "s10"]


def test_files_of_several_subjects_are_separate_studies(tmp_path):
    FRAME.to_csv(tmp_path / "b.csv", index=False)
    colours(seed=1).to_csv(tmp_path / "a.csv", index=False)
    dataset = load(["demo-slots", tmp_path / "b.csv", tmp_path / "a.csv"])
    assert dataset.trials.studies == ("demo-slots", "b", "a")
    assert (len(dataset.trials.subjects), dataset.simulated) == (18, {"demo-slots"})


def test_zips_are_checked_before_they_are_unpacked(folder, monkeypatch):
    archive = shutil.make_archive(folder, "zip", folder)
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    assert "over the limit" in refusal(archive)
    folder.with_suffix(".zip").write_bytes(b"PK\3\4 and no more")
    assert "not a zip" in refusal(archive)


def test_nothing_to_read(tmp_path):
    assert "no data files" in refusal(tmp_path)
    assert "no data files" in refusal(tmp_path / "*.csv")
    assert "Did you mean demo-slots?" in refusal("demo-slot")
