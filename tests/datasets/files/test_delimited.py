import csv
import os
import re
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.experiments import assert_holds, colours, errors_only, opened, refusal, subjects
from wmtui.datasets import blocks
from wmtui.datasets.files import delimited, limits
from wmtui.datasets.files.cells import parse_numbers
from wmtui.datasets.files.read import read
from wmtui.datasets.files.regular import read_regular
from wmtui.engine.errors import InputError
from wmtui.engine.work import finish

FRAME = colours().replace({"subject": {"s10": "Zoë"}})
CLEAN = FRAME.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)

SAVED_AS = {
    "semicolons and decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": FRAME.to_string(index=False),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "big-endian UTF-16": ("\ufeff" + CLEAN.rstrip()).encode("utf-16-be"),
    "NULs after a crash": CLEAN + "\0" * 100_001,
    "NULs in UTF-16": (CLEAN + "\0" * 1000).encode("utf-16"),
    "NumPy's cells": FRAME.assign(response=FRAME["response"].map("np.float64({})".format)).to_csv(
        index=False
    ),
    "JSON cells of two keys": FRAME.assign(
        response=FRAME["response"].map('{{"rt": 431, "angle": {}}}'.format)
    ).to_csv(index=False),
    "E-Prime": ("C:\\data\\wm.emrg2\n" + CLEAN.replace(",", "\t")).encode("utf-16"),
    "titles": "Experiment 2, colour\nSubject,all\nRun,12\n\n" + CLEAN,
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\ns2", "\n\n,,,,,\n  \ns2"),
    "padding": CLEAN.replace(",", " ,  "),
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "blanks left off": re.sub(",+\n", "\n", CLEAN),
    "no last line end": CLEAN.rstrip(),
    "NA": FRAME.to_csv(index=False, na_rep="NA"),
    "None": FRAME.to_csv(index=False, na_rep="None"),
    "N/A": FRAME.to_csv(index=False, na_rep="N/A"),
    "C's -nan": FRAME.to_csv(index=False, na_rep="-nan"),
    "set sizes of 4.0": FRAME.astype({"set_size": float}).to_csv(index=False),
    "other spellings": "Participant ID,Set Size,targetHue,Response (deg),NT1,NT2\n" + BODY,
    "R's row names": FRAME.set_axis(FRAME.index + 1).to_csv(
        sep=" ", index_label=False, na_rep="NA"
    ),
    "joined files": CLEAN.replace("\ns2", f"\n{HEADER}\ns2", 1),
}


def saved(folder, content, name="data.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("way", SAVED_AS)
def test_files_as_people_save_them_give_the_clean_result(tmp_path, way):
    dataset = opened(saved(tmp_path, SAVED_AS[way]))
    assert_holds(dataset, FRAME)
    assert subjects(dataset) == ["s1", "s2", "Zoë"]
    assert dataset.dropped == ({"a repeat of the header": 1} if way == "joined files" else {})


def test_columns_go_by_number_without_a_header(tmp_path):
    path = saved(tmp_path, BODY)
    assert "by number, from 1 to 6" in refusal(path)
    options = "--subject 1 --set-size 2 --target 3 --response 4 --non-targets 5-6"
    assert_holds(opened(path, options), FRAME)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        (HEADER + "\n", "no rows"),
        (bytes(range(256)) * 9, "not text"),
        (CLEAN + 's1,1,"20\ns1,1,20,30,,\n', "never closed"),
        (CLEAN + "\0" * 50 + CLEAN, "not text"),
        (CLEAN + "s1,3,10,5,20,5,30,5\n", "row 242 has more cells"),
        (CLEAN + "s1,3,10,5,20,5,30\n", "row 242 has more cells"),
        (CLEAN + "s1,1,10,slow,,\n", "row 242: 'slow' in column response"),
        (CLEAN + "s1,2.5,10,20,,\n", "row 242: the set size"),
        (CLEAN + "s1,5000,10,20,,\n", "from 1 to 100"),
        ("subject set_size error\n1 2 30\n1 40\n1 2 50\n", "row 3 has too few cells"),
        ("name,price\nnut,3\nbolt,4\n", "Its columns are name, price"),
        ("subject,set_size,error,Error\n1,2,3,4\n", "error and Error could each be"),
        ("<html><body>Not found</body></html>\n<p>404</p>", "data.csv"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_bad_files_name_the_cause(tmp_path, content, cause):
    message = refusal(saved(tmp_path, content))
    assert cause in message
    assert message.startswith("data.csv")


def test_identifiers_are_text(tmp_path):
    names = ["7", "007", "1.1", "1.10", "NA", "s10", "s2"]
    frame = FRAME.assign(subject=np.resize(names, len(FRAME)))
    found = subjects(opened(saved(tmp_path, frame.to_csv(index=False)), "--accept labels"))
    assert found == ["1.1", "1.10", "007", "7", "NA", "s2", "s10"]


def test_the_paths_for_large_files_give_the_same_trials(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 4096)
    monkeypatch.setattr(delimited, "_CHUNK_CELLS", 600)
    monkeypatch.setattr(blocks, "_ROWS", 64)
    frame = colours(900).sort_values("set_size").replace({"subject": {"s1": "007", "s2": "7"}})
    text = frame.to_csv(index=False)
    dataset = opened(saved(tmp_path, text + "7,1,5,slow,,\n"), "--missing slow --accept labels")
    assert_holds(dataset, frame)
    assert subjects(dataset) == ["007", "7", "s10"]
    assert "row 902" in refusal(tmp_path / "data.csv", "--accept labels")


REGULAR = {
    "clean": CLEAN,
    "quoted labels": FRAME.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.rstrip(),
    "identifiers": CLEAN.replace("\ns1,", "\n007,").replace("\ns2,", "\nNA,"),
    "a gap": CLEAN + "s1,1,5,NA,,\n\ns1,1,5,6,,\n",
}
IRREGULAR = {
    "a quoted separator": CLEAN.replace("\ns2,", '\n"s,2",'),
    "a doubled quotation mark": CLEAN.replace("\ns2,", '\n"s""2",'),
    "a word among numbers": CLEAN + "s1,1,5,?? ,,\n",
}


@pytest.mark.parametrize("name", [*REGULAR, *IRREGULAR, *SAVED_AS])
def test_the_quick_reader_agrees_with_the_general_one(tmp_path, monkeypatch, name):
    def outcome():
        try:
            dataset = opened(path)
        except InputError as error:
            return str(error)
        return dataset.trials.frame.round(12).to_csv(), dataset.dropped, dataset.notes

    def recorded(*arguments):
        tables.append(read_regular(*arguments))
        return tables[-1]

    path, tables = saved(tmp_path, {**REGULAR, **IRREGULAR, **SAVED_AS}[name]), []
    monkeypatch.setattr(delimited, "read_regular", lambda *arguments: None)
    general = outcome()
    monkeypatch.setattr(delimited, "read_regular", recorded)
    assert outcome() == general
    if name not in SAVED_AS:
        assert (tables[0] is not None) == (name in REGULAR)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_in_a_folder_whose_name_is_not_utf_8(tmp_path):
    (folder := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    assert_holds(opened(saved(folder, CLEAN)), FRAME)


def test_too_many_rows_are_refused_before_parsing(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    monkeypatch.setattr(delimited, "MAX_ROWS", 100)
    monkeypatch.delattr(delimited, "_parse")
    assert "limit of 100 rows" in refusal(saved(tmp_path, CLEAN))


@given(st.floats(-1e6, 1e6), st.sampled_from(["{}", "[{}]", "{}°", "'{}"]))
def test_numbers_survive_their_spelling(value, form):
    text = form.format(repr(value))
    assert parse_numbers([text, text.replace(".", ",").replace("-", "−")])[0][0] == value


def test_a_comma_that_could_group_thousands_is_not_guessed():
    assert parse_numbers(["1,024", "998", "512"])[1].tolist() == [True, False, False]
    assert parse_numbers(["1,024", "0,998", "3"])[0].tolist() == [1.024, 0.998, 3]
    assert parse_numbers(["1,024.5", "1.024,5", "1 024,5"])[0].tolist() == [1024.5] * 3


def test_utf_8_is_not_mistaken_for_a_windows_encoding(tmp_path):
    frame = colours(900)
    text = errors_only(frame).to_csv(index=False).replace("-", "−")
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    assert_holds(opened(tmp_path / "a.csv", "--period 360"), frame, non_targets=False)


@pytest.mark.parametrize("extra", ["7", "note"])
def test_a_long_row_far_down_is_found(tmp_path, extra):
    lines = colours(900).to_csv(index=False).splitlines()
    lines[700] += f",{extra}"
    (tmp_path / "a.csv").write_text("\n".join(lines))
    assert "row 701 has more cells" in refusal(tmp_path / "a.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("rest", ["s1,3,20", "s", 's1,3,20,30,40,"5', "s1,3,20,30,40,5\0\0\0"])
def test_a_last_row_cut_short_is_dropped_and_counted(tmp_path, rest, encoding):
    dataset = opened(saved(tmp_path, (CLEAN + rest).encode(encoding)))
    assert_holds(dataset, FRAME)
    assert dataset.dropped == {"a last row cut short": 1}


def test_a_last_cell_of_several_lines_is_whole(tmp_path):
    text = FRAME.assign(note="one,\ntwo").to_csv(index=False).rstrip()
    assert_holds(opened(saved(tmp_path, text)), FRAME)


CHANGES = {
    "reversed": lambda part: part[part.columns[::-1]],
    "two exchanged": lambda part: part.iloc[:, [0, 1, 3, 2, 4, 5]],
    "more columns": lambda part: part.assign(a=1, b=2, c=3).iloc[:, ::-1],
    "another case": lambda part: part.rename(columns={"target": "Target"}).iloc[:, ::-1],
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("first", [20, 220])
def test_each_joined_file_is_read_by_its_own_header(tmp_path, monkeypatch, change, first):
    monkeypatch.setattr(delimited, "_CHUNK_CELLS", 300)
    frame = colours(600).replace({"subject": {"s1": "007", "s2": "07", "s10": "7"}})
    parts = [frame[:first], CHANGES[change](frame[first:500]), frame[500:550], frame[550:]]
    text = "".join("\ufeff" + part.to_csv(index=False) for part in parts)
    dataset = opened(saved(tmp_path, text), "--accept labels")
    assert_holds(dataset, frame)
    assert subjects(dataset) == ["007", "07", "7"]
    assert dataset.dropped == {"a repeat of the header": 3}


def test_a_row_that_mentions_columns_is_no_header(tmp_path):
    text = FRAME.assign(a="", b="").to_csv(index=False)
    text = text.replace("\ns2", "\n,,,,,,response,target\ns2", 1)
    assert_holds(opened(saved(tmp_path, text)), FRAME)


def test_gorilla_s_last_row(tmp_path):
    text = FRAME.to_csv(index_label="Event Index") + "END OF FILE"
    table = finish(read([str(saved(tmp_path, text))]))
    assert (len(table), table.dropped) == (240, {"an end-of-file mark": 1})


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (
            ["np.int64(4)", "[np.float32(-1.5)]", "array([2.])", "np.float64(nan)"],
            [4, -1.5, 2, None],
        ),
        (['{"angle": "1.5"}', "{'angle': 2}", '{"angle": null}', "3"], [1.5, 2, None, 3]),
        (["Set Size 4", "set size 12", ""], [4, 12, None]),
        (["1 item", "2 items"], [1, 2]),
        (["load-2", "load-4"], [2, 4]),
        (["tilt_-20", "tilt_7.5"], [-20, 7.5]),
        (["-12 deg", "-0,5 deg"], [-12, -0.5]),
    ],
)
def test_numbers_inside_other_text(texts, numbers):
    values, unreadable = parse_numbers(texts)
    np.testing.assert_array_equal(values, np.array(numbers, float))
    assert not unreadable.any()


@pytest.mark.parametrize(
    "texts",
    [
        ["12 deg", "0.2 rad"],
        ["12 deg", "13 deg", "0.2"],
        ["12 left", "13 right"],
        ["5 ms", "6 m"],
        ['{"angle": 12}', '{"rt": 400}'],
        ["face1.png", "face2.png"],
        ["1 of 4", "2 of 4"],
        ["<5", "<6"],
        ["block2"],
    ],
)
def test_numbers_with_unlike_words_are_not_mixed(texts):
    assert parse_numbers(texts)[1][:2].all()


def test_json_cells_and_labelled_set_sizes(tmp_path):
    frame = FRAME.assign(
        response=FRAME["response"].map('{{"angle": {}}}'.format),
        set_size=FRAME["set_size"].map("Set Size {}".format),
    )
    path = saved(tmp_path, frame[:99].to_csv(index=False) + frame[99:].to_csv(index=False))
    assert_holds(opened(path, "--response response --set-size set_size"), FRAME)


def test_a_label_with_a_number_stays_text(tmp_path):
    table = finish(read([str(saved(tmp_path, "error,load\n1,N 2\n2,N 4\n3,code 9\n"))]))
    assert table.text("load").tolist() == ["N 2", "N 4", "code 9"]
    assert table.numbers("load", ["code 9"])[0][:2].tolist() == [2, 4]
    assert table.numbers("error", ["E1", "E2"])[0].tolist() == [1, 2, 3]
