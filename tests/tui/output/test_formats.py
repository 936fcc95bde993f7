import csv
import errno
import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from wmtui.engine.errors import InputError
from wmtui.engine.work import finish
from wmtui.tui.analyses.report.combined import combined
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.output.export import export
from wmtui.tui.output.formats import Destination
from wmtui.tui.output.provenance import command_lines
from wmtui.tui.plots.figures import Axis, Chart, Points

HOSTILE = ["=1+1", "[red]", "\x1b[2J", "-1", "<b>*x*</b> | [a](b)", "漢字" * 80]


def report_of(labels, columns=1):
    values = {f"value_{index}": np.nan if index else 1 / 3 for index in range(columns)}
    frame = pd.DataFrame({"condition": pd.Categorical(labels), **values})
    table = Table("fits", "Fits", frame, {name: Column(name) for name in frame})
    chart = Chart(labels[0], Axis("x"), Axis("y"), [Points([1, 2], [1, 2], label=labels[0])])
    return Report("Title", [Section("Part", labels, [chart] * 3, [table])], notes=labels)


def rendered(report, **options):
    return finish(export(report, Destination(**options)))


@given(
    st.lists(st.sampled_from(HOSTILE) | st.text(), min_size=1), st.integers(1, 25), st.booleans()
)
def test_text_is_narrow_plain_and_holds_every_column(labels, columns, ascii_only):
    text = rendered(report_of(labels, columns), ascii=ascii_only)
    assert max(map(cell_len, text.split("\n"))) <= 100
    assert "\x1b" not in text
    assert text.isascii() or not ascii_only
    assert all(f"value_{index}" in text for index in range(columns))


def test_csv_is_unrounded_and_holds_no_formula():
    rows = list(csv.reader(io.StringIO(rendered(report_of(HOSTILE), format="csv"))))
    assert [row[0] for row in rows[1:5]] == ["'=1+1", "[red]", r"\x1b[2J", "-1"]
    assert float(rows[1][1]) == 1 / 3


def test_json_is_strict_and_keeps_text_exactly():
    text = rendered(report_of(HOSTILE, 2), format="json")
    rows = json.loads(text, parse_constant=pytest.fail)["tables"]["fits"]
    assert [row["condition"] for row in rows] == HOSTILE
    assert rows[0]["value_1"] is None
    assert text.isascii()


def test_markdown_shows_labels_as_text():
    html = MarkdownIt("gfm-like", {"linkify": False}).render(
        rendered(report_of(HOSTILE), format="markdown")
    )
    assert '<td style="text-align:left">&lt;b&gt;*x*&lt;/b&gt; | [a](b)</td>' in html


def test_an_unknown_table_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="--table takes fits"):
        rendered(report_of(["a"]), table="nothing")


def test_a_shell_reads_the_wrapped_command_back():
    words = ["a b", "$(false)", "it's", "\x1b[1m", "long/path " * 30, "x" * 250, "", "*"]
    lines = command_lines(["printf", "%s\\0", *words], 100)
    assert max(map(len, lines)) <= 100
    printed = subprocess.check_output(["bash", "-c", "\n".join(lines)], text=True)
    assert printed.split("\0")[:-1] == words


def test_export_replaces_only_when_asked(tmp_path):
    path = tmp_path / "report.md"
    path.write_text("mine")
    with pytest.raises(InputError, match="--force"):
        rendered(report_of(["a"]), output=str(path))
    assert path.read_text() == "mine"
    rendered(report_of(["a"]), output=str(path), force=True)
    assert path.read_text().startswith("# Title")


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def half(path, text, **_):
        path.write_bytes(text[:9].encode())
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (tmp_path / "report.txt").write_text("mine")
    monkeypatch.setattr(Path, "write_text", half)
    with pytest.raises(InputError, match="No space left"):
        rendered(report_of(["a"]), output=str(tmp_path / "report.txt"), force=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_markdown_links_to_its_figures(tmp_path):
    options = {"output": str(tmp_path / "r.md"), "figures": str(tmp_path / "my figures")}
    assert "![Figure](my%20figures/" in rendered(report_of(["../a"]), **options)
    names = sorted(path.name for path in (tmp_path / "my figures").iterdir())
    assert names == ["01-a.svg", "02-a.svg", "03-a.svg"]


def test_joined_reports_lose_no_table():
    parts = [("one", report_of(["a"])), ("one", report_of(["b"])), ("two", report_of(["c"]))]
    tables = combined("All", parts).tables
    assert list(tables["fits"].frame["condition"]) == ["a", "b"]
    assert list(tables["two_fits"].frame["condition"]) == ["c"]
