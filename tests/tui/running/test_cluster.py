"""Chunks on a local Dask cluster."""

import os
import shutil
import signal
import socket
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
from distributed import LocalCluster

import wmtui
from tests.benchmarks.measure import WMTUI
from tests.terminal import Terminal
from wmtui.engine.work import finish
from wmtui.tui.analyses import SUMMARIES, analysis_named
from wmtui.tui.running import workers as working
from wmtui.tui.running.request import Request

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
CASES = {
    "montecarlo": (None, {"repetitions": 600}),
    "sweep": ("demo-clear-clusters", {"runs": 1}),
    "budget": ("demo-clear-clusters", {"runs": 1}),
    "recover": (None, {}),
    "power": (None, {}),
}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster:
        yield cluster


def assert_same_tables(left, right):
    assert left.keys() == right.keys()
    for name in left:
        pd.testing.assert_frame_equal(left[name], right[name], check_exact=True)


def test_every_analysis_that_takes_a_scheduler_is_tried():
    assert {name for name in SUMMARIES if analysis_named(name).distributed} == set(CASES)


@pytest.mark.parametrize("name", CASES)
def test_a_cluster_gives_the_same_result(cluster, name):
    function, (data, settings) = getattr(wmtui, name), CASES[name]
    alone = function(data, jobs=1, **settings)
    spread = function(data, scheduler=cluster.scheduler_address, **settings)
    assert_same_tables(spread.tables, alone.tables)


def test_a_worker_killed_midway_changes_nothing(cluster):
    analysis = analysis_named("montecarlo")
    request = Request(analysis, None, analysis.settings(repetitions=2000))
    with working.workers(scheduler=cluster.scheduler_address) as runner:
        work = request.compute(runner)
        assert next(step for step in work if step.fraction > 0.1).fraction < 0.5
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        report = request.report(request.outcome(finish(work)))
    tables = {name: table.frame for name, table in report.tables.items()}
    assert_same_tables(tables, wmtui.montecarlo(repetitions=2000).tables)


def test_an_error_in_a_chunk_is_not_blamed_on_the_worker(cluster):
    with (
        working.workers(scheduler=cluster.scheduler_address) as runner,
        pytest.raises(ValueError, match="invalid literal") as raised,
    ):
        list(runner.map(int, ["1", "one"]))
    assert not isinstance(raised.value, wmtui.InputError)


def test_a_missing_scheduler_gets_a_message(monkeypatch):
    monkeypatch.setattr("wmtui.tui.running.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(wmtui.InputError, match="No Dask scheduler"):
            wmtui.montecarlo(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


@pytest.fixture
def empty_cluster():
    with LocalCluster(n_workers=0, **LOOPBACK) as cluster:
        yield cluster


@contextmanager
def waiting_command(cluster):
    """A command whose first chunks wait at the scheduler."""
    command = [WMTUI, "montecarlo", "--scheduler", cluster.scheduler_address]
    with Terminal(command, size=(200, 24)) as terminal:
        while not cluster.scheduler.tasks:
            assert terminal.process.poll() is None, terminal.text
            terminal.read(0.05)
        yield terminal


def edit_a_report(package):
    with (package / "tui" / "document" / "wording.py").open("a") as source:
        source.write("# edited\n")


def remove_the_check(package):
    (package / "tui" / "running" / "cluster.py").unlink()


def break_the_import(package):
    (package / "__init__.py").write_text("import a_library_that_is_not_installed")


@pytest.mark.parametrize("change", [edit_a_report, remove_the_check, break_the_import])
def test_a_foreign_worker_that_joins_late_is_refused(empty_cluster, change, tmp_path, home):
    change(shutil.copytree(Path(wmtui.__file__).parent, tmp_path / "wmtui"))
    worker = [sys.executable, "-m", "distributed.cli.dask_worker", empty_cluster.scheduler_address]
    worker += ["--no-nanny", "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
    with waiting_command(empty_cluster) as terminal, Terminal(worker, PYTHONPATH=str(tmp_path)):
        assert terminal.wait_for_exit() == 2
    assert "another version" in terminal.text and "Traceback" not in terminal.text
    assert not any(path.is_file() for path in home.glob("cache/results/**/*"))


def test_a_command_says_that_there_are_no_workers_and_ctrl_c_stops_it(empty_cluster):
    with waiting_command(empty_cluster) as terminal:
        terminal.wait_for("has no workers")
        terminal.type("\x03")
        assert terminal.wait_for_exit() == 130
    assert b"Traceback" not in terminal.output


def test_a_scheduler_that_goes_away_gets_a_message(empty_cluster):
    with waiting_command(empty_cluster) as terminal:
        empty_cluster.close()
        assert terminal.wait_for_exit() == 2
    assert "Lost the connection" in terminal.text and b"Traceback" not in terminal.output


def test_the_api_tells_when_the_workers_leave(caplog):
    with (
        LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK) as cluster,
        working.workers(1, cluster.scheduler_address) as runner,
    ):
        results = runner.map(abs, range(10))
        assert next(results) == 0
        caplog.clear()
        cluster.scale(0)
        deadline = time.monotonic() + 30
        while "has no workers" not in caplog.text:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        cluster.scale(1)
        assert list(results) == list(range(1, 10))
