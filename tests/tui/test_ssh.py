"""The explorer and the commands through a real OpenSSH server."""

import base64
import os
import re
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from tests.benchmarks.measure import WMTUI
from tests.ssh import SLOW_BYTES_PER_SECOND, SSHD, Server, SlowLink
from tests.terminal import Terminal

pytestmark = pytest.mark.skipif(not SSHD, reason="OpenSSH's server is not installed")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("sshd"))
    yield server
    server.close()


@pytest.fixture
def link(server):
    link = SlowLink(server)
    yield link
    link.close()


def processes_in(home):
    return [
        process
        for process in psutil.process_iter(["environ", "cmdline"])
        if (process.info["environ"] or {}).get("WMTUI_HOME") == str(home)
        and WMTUI in (process.info["cmdline"] or ())
    ]


def test_the_explorer_runs_copies_and_idles_in_silence(server):
    with Terminal(server.command()) as terminal:
        terminal.wait_for("K_Pm")
        terminal.type("y")
        terminal.wait_for("clipboard")
        copied = re.search(rb"\x1b\]52;c;([^\a]*)", terminal.output)[1]
        assert "Provenance" in base64.b64decode(copied).decode()
        terminal.wait_for(r"(?s)\A(?!.*clipboard)")
        terminal.type("s")
        terminal.wait_for("calibration")
        terminal.wait_for_quiet()
        assert terminal.read(1.5) == 0
        terminal.type("\x03")
        assert terminal.wait_for_exit() == 0


def test_without_a_terminal_it_says_what_to_run(server):
    done = subprocess.run(server.command(terminal=False), capture_output=True, text=True)
    assert done.returncode == 2
    assert "ssh -t" in done.stderr


def test_a_report_piped_to_head_ends_quietly(server):
    command = server.command("capacity", "demo-slots", terminal=False, then=" | head -1")
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout.count("\n"), done.stderr) == (1, "")


@pytest.mark.parametrize(("answers", "key"), [(True, "q"), (False, " ")])
def test_on_a_slow_link_frames_are_dropped_rather_than_queued(server, link, answers, key):
    command = server.command("demo-clear-clusters", port=link.port)
    with Terminal(command, size=(140, 40), answers=answers) as terminal:
        terminal.wait_for("playing")
        terminal.type(">>>")
        terminal.read(4)
        # What arrives between the key and its effect is the backlog: under a second of it.
        before = len(terminal.output)
        terminal.type(key)
        terminal.wait_for("paused|finished") if key == " " else terminal.wait_for_exit()
        assert len(terminal.output) - before < SLOW_BYTES_PER_SECOND


@pytest.mark.parametrize("ending", ["dropped connection", "kill -9"])
def test_an_abrupt_end_loses_nothing(server, link, home, ending):
    def chunks():
        return set(home.glob("cache/results/*.chunks/[0-9a-f]*"))

    with Terminal(server.command("demo-variable-precision", port=link.port)) as terminal:
        terminal.wait_for("K_Pm")
        terminal.type("]]2")
        terminal.wait_for("inconsistent|inconclusive")
        terminal.type("s")
        terminal.wait_for("Settings")
        terminal.type("99999\r")
        terminal.wait_for("s left|min left")
        while "99999" not in (home / "session.json").read_text() or len(chunks()) < 3:
            terminal.read(0.05)
        (process,) = processes_in(home)
        if ending == "kill -9":
            os.kill(process.pid, signal.SIGKILL)
        else:
            link.close()
        # ssh's last words can complete an escape sequence that was cut short, and pyte rejects it.
        with suppress(TypeError):
            terminal.wait_for_exit()
        terminal.wait_for_exit()
    assert not psutil.wait_procs(processes_in(home), timeout=20)[1]
    finished = {path: path.stat().st_mtime_ns for path in chunks()}
    with Terminal(server.command()) as terminal:
        terminal.wait_for("demo-variable-precision · subject 3 of")
        terminal.wait_for("K_Pm")
        while not chunks() > finished.keys():
            terminal.read(0.05)
        assert {path: path.stat().st_mtime_ns for path in finished} == finished
        terminal.type("q")
        assert terminal.wait_for_exit() == 0
