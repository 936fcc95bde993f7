"""What the first release stored, in `files/`, must open whole and give the same results."""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import wmtui
from tests.driving import explorer
from wmtui.tui.analyses.check.report import overview

FILES = Path(__file__).with_name("files")
RESULTS = json.loads((FILES / "results.json").read_text())
IMPORT_AGAIN = "Import or fetch them again"


@pytest.fixture(autouse=True)
def stored(home, monkeypatch):
    shutil.copytree(FILES / "home", home, dirs_exist_ok=True)
    (home / "session.json").touch()  # it was written after the archives
    monkeypatch.chdir(FILES)


def assert_same_results(data, name):
    then = RESULTS[name]
    now = getattr(wmtui, then["analysis"])(data, **then["settings"])[then["table"]]
    wanted, found = (
        pd.read_json(io.StringIO(rows), orient="split")
        for rows in (then["rows"], now.to_json(orient="split", index=False))
    )
    wanted = wanted.drop(columns=["flags", "flagged"], errors="ignore")  # advice, not numbers
    pd.testing.assert_frame_equal(found[wanted.columns], wanted, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("name", RESULTS)
def test_an_archive_gives_the_same_results(name):
    assert_same_results(wmtui.load(name), name)


@pytest.mark.parametrize("name", RESULTS)
def test_a_mapping_reads_its_file_to_the_same_results(name):
    data = wmtui.load(f"{name}.csv", mapping=name, probes="probes.csv" if name == "dots" else None)
    assert data.trials.is_whole
    assert_same_results(data, name)


def test_the_archives_open_whole():
    colours, unsigned, bars, dots = map(wmtui.load, RESULTS)
    assert (colours.trials.conditions, colours.dropped) == (("cue",), {"left out by --where": 8})
    assert colours.circular.non_target_errors.shape == (152, 2)
    assert [each.where for each in colours.filterings] == [("phase=test",)]
    assert (colours.signed, unsigned.signed) == (True, False)
    assert bars.circular.periods == {"bars": 180}
    assert (dots.locations.radius, len(dots.locations.probes)) == (200, 8)
    assert dots.trials.frame["block"].nunique() == 4
    assert len(wmtui.load("colours", where="cue=in").trials) == 76
    assert "import or fetch them again" in overview(colours)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: wmtui.load("colours").trials.target,
        lambda: wmtui.load("colours").trials.earlier(),
        lambda: wmtui.load("dots").trials.earlier(),
        lambda: wmtui.load("colours").trials.covariate("rt"),
        lambda: wmtui.load("colours").trials.non_target_distances,
        lambda: wmtui.load("colours", where="rt>500"),
        lambda: wmtui.load("demo-slots", "colours").trials.earlier(),
    ],
)
def test_what_they_did_not_keep_calls_for_another_import(ask):
    with pytest.raises(wmtui.InputError, match=IMPORT_AGAIN):
        ask()


async def test_the_explorer_returns_to_where_it_was():
    async with explorer() as pilot:
        workspace = pilot.app.main.workspace
        assert workspace.dataset.excluded == (workspace.subject,) == (("colours", "10"),)
        assert workspace.chosen["fit"].model == "swap"
