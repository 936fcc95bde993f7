import csv
import io
import json
import os
import shlex
import subprocess
import sys

import pytest

import wmtui
from tests.benchmarks.measure import WMTUI
from tests.conftest import ROOT
from tests.terminal import Terminal
from wmtui.tui.analyses import SUMMARIES
from wmtui.tui.cli.main import main

QUICK = ["capacity", "demo-slots", "--calibration", "0"]


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main([str(argument) for argument in arguments]) == status
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("name", [*SUMMARIES, "explore", "import", "datasets"])
def test_every_command_has_help(run, name):
    assert f"wmtui {name}" in run(name, "--help").out


@pytest.mark.parametrize("module", ["wmtui", "wmtui.tui.cli.main", "wmtui.tui.explorer.app"])
def test_help_and_the_first_frame_load_no_numerics(module):
    program = f"import sys, {module}; print({{'numpy', 'plotext'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_the_analyses_load_no_slow_library():
    program = (
        "import sys; from wmtui.tui.analyses import SUMMARIES, analysis_named\n"
        "list(map(analysis_named, SUMMARIES))\n"
        "print({'scipy.stats', 'scipy.optimize', 'matplotlib', 'h5py'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_csv_json_and_the_api_hold_the_same_numbers(run):
    written = run(*QUICK, "--format", "csv")
    table = csv.DictReader(io.StringIO(written.out))
    rows = json.loads(run(*QUICK, "--format", "json").out)["tables"]["capacities"]
    from_api = wmtui.capacity("demo-slots", calibration=0)["capacities"]
    assert [float(row["k_sd"]) for row in table] == list(from_api["k_sd"])
    assert [row["k_sd"] for row in rows] == list(from_api["k_sd"])
    assert "Simulated" in written.err


def test_the_equivalent_command_gives_the_same_result(run, monkeypatch, tmp_path):
    arguments = ["capacity", "demo-slots", "--calibration", "39", "--seed", "5", "--exclude", "3"]
    first = json.loads(run(*arguments, "--jobs", "1", "--format", "json").out)
    monkeypatch.setenv("WMTUI_RESULTS", str(tmp_path))
    again = shlex.split(first["provenance"]["command"])[1:]
    assert json.loads(run(*again, "--jobs", "3", "--format", "json").out) == first
    assert "3" not in {row["subject"] for row in first["tables"]["capacities"]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["capacity"], "needs DATA"),
        (["capacity", "bays2018"], "wmtui datasets fetch bays2018"),
        (["capacity", "demo-no-clusters"], "holds locations"),
        (["capacty", "demo-slots"], "Did you mean capacity?"),
        ([*QUICK, "--seed", "x"], "--seed must be a whole number"),
        ([*QUICK, "--exclude", "99"], "no subject '99'"),
        ([*QUICK, "--table", "nothing"], "--table takes capacities"),
        ([*QUICK, "-o", "no/such/folder.txt"], "There is no folder"),
        (["capacity", "demo-slots", "demo-variable-precision", "--exclude", "1"], "demo-slots:1"),
        (["montecarlo", "--exclude", "1"], "applies to DATA"),
        (["report", "demo-slots", "--set", "capacity.nothing=1"], "settings of capacity are"),
        ([], "ssh -t HOST wmtui"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(run, arguments, message):
    written = run(*arguments, status=2)
    assert message in written.err
    assert written.out == ""


def test_a_file_is_replaced_only_with_force(run, tmp_path):
    path = tmp_path / "out.json"
    path.write_text("mine")
    run(*QUICK, "-o", path, status=2)
    assert path.read_text() == "mine"
    run(*QUICK, "-o", path, "--force")
    assert "tests" in json.loads(path.read_text())["tables"]


@pytest.mark.parametrize("data", ["demo-variable-precision", "demo-clear-clusters"])
def test_the_report_is_one_plain_document(run, monkeypatch, data):
    arguments = ["report", data, "--repetitions", "100"]
    arguments += [word for number in range(5, 9) for word in ("--exclude", number)]
    text = run(*arguments).out
    assert max(map(len, text.splitlines())) <= 100
    assert "\x1b" not in text
    for heading in ("Methods, for a paper", "Results, for a paper", "Provenance", "References"):
        assert text.count(f"\n{heading}\n") == 1
    assert "Simulated data" in text
    assert "4 subjects excluded" in text
    assert "was left out" not in text
    monkeypatch.setenv("LC_ALL", "C")
    assert run(*arguments).out.isascii()


def test_a_closed_pipe_ends_the_command_quietly():
    with subprocess.Popen([WMTUI, *QUICK], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.stderr.read() == b""


def test_a_full_disk_gets_a_message():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([WMTUI, *QUICK], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1
    assert "No space left" in done.stderr


def test_ctrl_c_ends_a_command_quietly_and_it_then_continues(run, home, monkeypatch, tmp_path):
    arguments = ["montecarlo", "--repetitions", "4000", "--format", "csv"]
    with Terminal([WMTUI, *arguments]) as terminal:
        while not list(home.glob("cache/results/*.chunks/[0-9a-f]*")):
            assert terminal.process.poll() is None
            terminal.read(0.005)
        terminal.type("\x03")
        assert terminal.wait_for_exit() == 130
        assert terminal.text.strip() in ("", "^C")
    resumed = run(*arguments).out
    monkeypatch.setenv("WMTUI_RESULTS", str(tmp_path))
    assert run(*arguments).out == resumed


def test_with_nowhere_to_write_it_works_and_leaves_the_installation_alone(tmp_path):
    def files():
        folders = (ROOT / name for name in ("engine", "datasets", "tui"))
        return {path for folder in folders for path in folder.rglob("*.nb[ic]")}

    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    (tmp_path / "file").touch()
    environment["WMTUI_HOME"] = str(tmp_path / "file" / "home")
    done = subprocess.run([WMTUI, *QUICK], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr, files()) == (0, "", set())
    assert "K_Pm" in done.stdout
