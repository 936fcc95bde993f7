"""What differs on Windows, as far as it can be tried elsewhere."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import wmtui
from wmtui.datasets import shell


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\p1.csv", r"C:\data\p1.csv"),
        (r"My Data\a.csv", r'"My Data\a.csv"'),
        ("rt>3", '"rt>3"'),
        ("1,2", '"1,2"'),
        ("", '""'),
        ("$(it's)", "'$(it''s)'"),
        ("a b\\", "'a b\\'"),
    ],
)
def test_words_are_quoted_for_windows(word, quoted, monkeypatch):
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    assert shell.quote(word) == quoted


def test_a_pipe_with_a_code_page_gets_utf_8():
    command = [Path(sys.executable).with_name("wmtui"), "check", "demo-change-detection"]
    variables = os.environ | {"PYTHONIOENCODING": "cp1252", "LC_ALL": "en_GB.UTF-8"}
    done = subprocess.run(command, env=variables, capture_output=True, check=True)
    assert "d′" in done.stdout.decode()


def test_figures_on_another_drive_are_linked_by_their_whole_path(tmp_path, monkeypatch):
    def refuse(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    results = wmtui.check("demo-change-detection")
    monkeypatch.setattr(os.path, "relpath", refuse)
    results.save(tmp_path / "a.md", figures=tmp_path / "figures")
    assert f"{tmp_path.name}/figures/01-" in (tmp_path / "a.md").read_text()
