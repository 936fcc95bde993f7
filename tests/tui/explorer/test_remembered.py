"""What is kept under a name or a path must not outlive the data that it was chosen for."""

import os
import time

import numpy as np
import pytest

from tests.driving import explorer, screen_text, settled, until
from tests.experiments import colours
from tests.first_release import store_archive, store_session
from wmtui.datasets import library
from wmtui.datasets.options import FileOptions
from wmtui.datasets.saved_mappings import save_mapping, saved_names, with_mapping
from wmtui.tui.analyses.fit.analysis import FitSettings
from wmtui.tui.cli.main import main

SLOTS = {"fit": ["--model", "slots"]}


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    colours().to_csv("a.csv", index=False)
    colours(seed=1).to_csv("b.csv", index=False)


def run(words):
    assert main(words.split()) == 0


async def exclude_two(source):
    async with explorer(
        source, view="Data: Subject", settings=[FitSettings(model="slots")]
    ) as pilot:
        for keys in ("x", "]x"):
            await pilot.press(*keys)
            await settled(pilot)


async def remembered(source):
    """The excluded subjects, the model to fit, and what the user is told."""
    async with explorer(source) as pilot:
        workspace = pilot.app.main.workspace
        told = " ".join(each.message for each in pilot.app._notifications)
        excluded = sorted(each.subject for each in workspace.dataset.excluded)
        return excluded, workspace.chosen["fit"].model, told


def test_an_import_replaces_the_mapping_of_its_name_and_keeps_the_earlier(capsys):
    run("import a.csv --name lab --where set_size=1")
    run("datasets remove lab")
    assert with_mapping(FileOptions(mapping="lab")).where == ("set_size=1",)
    run("import b.csv --name lab")
    assert with_mapping(FileOptions(mapping="lab")).where == ()
    assert "The earlier one is kept as lab.old1" in capsys.readouterr().err
    assert with_mapping(FileOptions(mapping="lab.old1")).where == ("set_size=1",)
    run("import b.csv --name lab --force")
    assert saved_names() == ["lab", "lab.old1"]
    save_mapping("lab", FileOptions(error="mine"), overwrite=True)
    run("import b.csv --name lab --force")
    assert with_mapping(FileOptions(mapping="lab.old2")).error == "mine"


@pytest.mark.parametrize("again", ["a.csv", "b.csv --force"])
async def test_a_new_import_does_not_inherit_the_explorer_s_choices(again):
    run("import a.csv --name lab")
    await exclude_two("lab")
    assert await remembered("lab") == (["s1", "s2"], "slots", "")
    if "--force" not in again:
        library.path_of("lab").unlink()
    run(f"import {again} --name lab")
    excluded, model, told = await remembered("lab")
    assert (excluded, model) == ([], FitSettings().model)
    assert "imported anew" in told and "subjects s1 and s2" in told


@pytest.mark.parametrize(("archive_age", "expected"), [(600, ["s2"]), (10, [])])
async def test_the_first_release_s_choices_hold_for_the_import_that_they_were_made_on(
    archive_age, expected
):
    store_archive("lab", colours(), age=archive_age)
    os.utime(store_session(["lab"], [["lab", "s2"]], SLOTS), (time.time() - 60,) * 2)
    await remembered("demo-slots")
    excluded, model, _ = await remembered("lab")
    assert (excluded, model == "slots") == (expected, bool(expected))


async def test_in_changed_files_an_exclusion_lasts_while_the_subject_s_trials_do():
    await exclude_two("a.csv")
    frame = colours()
    frame[frame["subject"] == "s2"] = colours(seed=1)
    frame.to_csv("a.csv", index=False)
    told = "The trials of subject s2 have changed, and are no longer excluded."
    assert await remembered("a.csv") == (["s1"], "slots", told)


async def test_the_first_release_s_exclusions_in_changed_files_are_kept_with_a_warning(tmp_path):
    os.utime(store_session([str(tmp_path / "a.csv")], [["a", "s2"]], SLOTS), (1e9, 1e9))
    excluded, model, told = await remembered("a.csv")
    assert (excluded, model) == (["s2"], "slots")
    assert "changed since you excluded subject s2" in told


async def test_an_export_refuses_the_open_file_and_other_formats(tmp_path):
    async with explorer("a.csv", view="Data: Subject") as pilot:
        await pilot.press("e")
        for name, words in {"a.csv": "a.csv is a source", "a.xlsx": "wmtui writes text"}.items():
            pilot.app.screen.form.controls["file"].value = name
            await pilot.pause()
            await pilot.press("enter")
            assert words in screen_text(pilot)


async def test_the_preview_states_the_problems():
    frame = colours(900)
    frame.loc[frame["subject"] == "s2", "response"] = np.random.default_rng(0).uniform(0, 360, 300)
    frame.to_csv("a.csv", index=False)
    async with explorer("a.csv", view="Report: Preview") as pilot:
        await until(pilot, lambda: "Report on a" in screen_text(pilot))
        assert "unrelated to the targets: subject s2." in screen_text(pilot)
