import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import wmtui
from tests.experiments import colours, dots
from tests.first_release import store_archive
from wmtui.tui.running.request import Request

CHECK = ["check", "demo-slots"]


@pytest.fixture
def unrun(monkeypatch):
    """Fails a test in which an analysis starts."""
    monkeypatch.setattr(Request, "work", lambda *_: pytest.fail("the analysis ran"))


@pytest.fixture
def sources(command, home):
    Path("raw").mkdir()
    for name, own in colours().groupby("subject"):
        own.to_csv(f"raw/{name}.csv", index=False)
    shutil.make_archive("raw", "zip", "raw")
    colours().to_csv("a.csv", index=False)
    dots().to_csv("dots.csv", index=False)
    dots().drop(columns=["x", "y"]).assign(horizon=1).to_csv("probes.csv", index=False)
    pd.DataFrame({"distance": [0, 90, 180], "similarity": [1, 0.2, 0]}).to_csv("similar.csv")
    Path("mapping.json").write_text(json.dumps({"format": 1, "options": {"period": 360}}))
    command("import", "a.csv", "--name", "lab")
    store_archive("old", colours())
    for link, target in {
        "link.csv": Path("a.csv"),
        "zip.txt": Path("raw.zip"),
        "archive.txt": home / "library/lab.zip",
        "saved.json": home / "mappings/lab.json",
    }.items():
        Path(link).symlink_to(target)
    Path("hard.csv").hardlink_to("a.csv")


@pytest.mark.parametrize(
    ("words", "output"),
    [
        ("check a.csv", "a.csv"),
        ("check a.csv", "raw/../a.csv"),
        ("check a.csv", "link.csv"),
        ("check link.csv", "a.csv"),
        ("check a.csv", "hard.csv"),
        ("check raw", "raw/s2.csv"),
        ("check raw/s*.csv", "raw/s2.csv"),
        ("check raw/s1.csv raw/s2.csv", "raw/s2.csv"),
        ("check demo-slots a.csv raw", "raw/s10.csv"),
        ("check raw.zip", "zip.txt"),
        ("check dots.csv --probes probes.csv", "probes.csv"),
        ("check a.csv --mapping mapping.json", "mapping.json"),
        ("fit a.csv --model tcc --similarity similar.csv", "similar.csv"),
        ("simulate --model tcc --similarity similar.csv", "similar.csv"),
        ("report a.csv --include fit --set fit.similarity=similar.csv", "similar.csv"),
        ("check lab", "a.csv"),
        ("check old", "a.csv"),
        ("check lab", "archive.txt"),
        ("check demo-slots", "archive.txt"),
        ("datasets list", "saved.json"),
    ],
)
def test_a_source_is_never_replaced(command, sources, unrun, words, output):
    before = Path(output).read_bytes()
    message = command(*words.split(), "-o", output, "--force", status=2).err
    assert "is a source of this analysis" in message or "one of wmtui's own files" in message
    assert Path(output).read_bytes() == before


def test_the_api_does_not_replace_one_either(sources, monkeypatch):
    results, before = wmtui.check("a.csv"), Path("a.csv").read_bytes()
    monkeypatch.chdir("raw")
    with pytest.raises(wmtui.InputError, match="is a source of this analysis"):
        results.save("../a.csv", force=True)
    assert Path("../a.csv").read_bytes() == before


@pytest.mark.parametrize(
    "suffix", ["xlsx", "PDF", "docx", "html", "parquet", "mat", "tsv", "csv.gz"]
)
def test_a_suffix_that_names_another_format_is_refused_first(command, unrun, suffix):
    message = command(*CHECK, "-o", f"out.{suffix}", "--format", "csv", status=2).err
    assert "writes text (.txt), markdown (.md), csv (.csv), json (.json) and draws (.nc)" in message
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["out", "out.log", "out.v2"])
def test_a_suffix_that_names_no_format_gets_text(command, name):
    command(*CHECK, "-o", name)
    assert Path(name).read_text().startswith("Check of demo-slots")


def figures():
    return {path.name for path in Path("figures").iterdir()}


def test_force_clears_earlier_figures_and_nothing_else(command):
    command(*CHECK, "demo-variable-precision", "--figures", "figures")
    first, second = sorted(figures())
    mine = {"notes.txt", "09-apparatus.svg", "07-copy.svg", "figure-1.svg"}
    for name in mine:
        shutil.copy(f"figures/{second}", f"figures/{name}")
    command(*CHECK, "--figures", "figures", "--figure-format", "pdf", "--force")
    assert figures() == {first.replace(".svg", ".pdf"), *mine}


@pytest.mark.parametrize("doubt", ["edited", "unrecorded"])
def test_an_earlier_figure_that_may_hold_the_user_s_work_is_refused(command, home, doubt):
    command(*CHECK, "demo-variable-precision", "--figures", "figures")
    before = figures()
    if doubt == "edited":
        Path("figures", max(before)).write_text("<svg/>")
    else:
        shutil.rmtree(home / "cache")
    assert max(before) in command(*CHECK, "--figures", "figures", "--force", status=2).err
    assert figures() == before


def test_a_negative_level_stays_a_number_in_csv(command):
    colours().assign(level=["-1e-05", "-7.5"] * 120).to_csv("a.csv", index=False)
    command("fit", "a.csv", "--by", "level", "-o", "fits.csv")
    assert set(pd.read_csv("fits.csv")["level"]) == {-1e-05, -7.5}
