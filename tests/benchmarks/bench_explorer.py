"""The explorer in a real pseudo-terminal: start-up, keys, every view, and a slow link."""

import contextlib
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.measure import WMTUI, Row, command
from tests.ssh import SSHD, Server, SlowLink
from tests.terminal import Terminal

BARE_APP = """\
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("wmtui")
Bare().run()
"""


@contextlib.contextmanager
def launched(*arguments, size=(140, 40), **variables):
    """With no session and no cached results."""
    Path(os.environ["WMTUI_HOME"], "session.json").unlink(missing_ok=True)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as results,
        Terminal([WMTUI, *arguments], size, WMTUI_RESULTS=results, **variables) as terminal,
    ):
        yield terminal


def answer_time(terminal, key, pattern):
    """From the key to the last byte of the frame that holds the pattern."""
    terminal.read(0.03)
    start = time.perf_counter()
    terminal.type(key)
    return terminal.wait_for_frame(pattern) - start


def peak_megabytes(terminal):
    status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def start_up():
    with Terminal([sys.executable, "-c", BARE_APP]) as terminal:
        bare = terminal.wait_for("wmtui") - terminal.started
    seconds = min(command("--help")[0] for _ in range(3))
    yield Row("`wmtui --help`", seconds, seconds_target=0.3)
    with tempfile.TemporaryDirectory() as empty, launched(NUMBA_CACHE_DIR=empty) as terminal:
        terminal.wait_for("ompiling")
        seconds = terminal.wait_for("K_Pm") - terminal.started
        yield Row("First launch: a fitted subject", seconds, seconds_target=10)
        seconds = terminal.wait_for(r"\A.*subject 1 of 12 *\n") - terminal.started
        peak = peak_megabytes(terminal)
        yield Row("First launch: the verdict", seconds, megabytes=peak, megabytes_target=400)
    for _ in range(2):
        with launched("bays2018") as terminal:
            frame = terminal.wait_for("wmtui") - terminal.started
            fitted = terminal.wait_for("K_Pm") - terminal.started
            terminal.wait_for_quiet()
            peak = peak_megabytes(terminal)
    yield Row("First frame", frame, "an empty Textual app", bare, seconds_target=0.5)
    yield Row("A fitted subject", fitted, seconds_target=2, megabytes=peak, megabytes_target=400)


def stepping(terminal, subjects=12):
    times = [answer_time(terminal, "]", f"subject {n} of") for n in range(2, subjects + 1)]
    terminal.type("[" * (subjects - 1))
    terminal.wait_for("subject 1 of")
    return times


def keys():
    with launched("vandenberg2012-color") as terminal:
        terminal.wait_for("K_Pm")
        terminal.wait_for_quiet()
        seconds = statistics.median(stepping(terminal))
        yield Row("Next subject, 8 set sizes, median", seconds, seconds_target=0.05)
    for name, keys in {"Monte Carlo": "2" + "\t" * 6, "every check": "2" + "\t" * 10}.items():
        with launched("bays2018") as terminal:
            terminal.wait_for("K_Pm")
            for key in (*keys, "1"):
                terminal.type(key)
                terminal.read(0.15)
            yield Row(
                f"Next subject during {name}, worst", max(stepping(terminal)), seconds_target=0.1
            )
            terminal.type("j")
            terminal.wait_for("cancel all")
            yield Row(
                f"Cancel {name}, until the CPU rests", cancelling(terminal), seconds_target=0.2
            )


def many_subjects():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "many.csv")
        command("simulate", "--subjects", 5000, "--trials", 50, "-o", path)
        with launched(path) as terminal:
            seconds = terminal.wait_for("K_Pm") - terminal.started
            yield Row("5,000 subjects: a fitted subject", seconds)
            worst = max(stepping(terminal))
            yield Row(
                "5,000 subjects: next subject while calibrating, worst", worst, seconds_target=0.1
            )
            terminal.type("2")
            terminal.wait_for("equal")
            worst = max(stepping(terminal))
            yield Row(
                "5,000 subjects: next subject in the scatter plot, worst", worst, seconds_target=0.1
            )


def cancelling(terminal):
    process = psutil.Process(terminal.process.pid)

    def is_working():
        threads = [psutil.Process(thread.id) for thread in process.threads()[1:]]
        return any(thread.status() == psutil.STATUS_RUNNING for thread in threads)

    start = last_work = time.perf_counter()
    terminal.type("a")
    while time.perf_counter() - last_work < 0.04:
        with contextlib.suppress(psutil.NoSuchProcess):
            last_work = time.perf_counter() if is_working() else last_work
        time.sleep(0.002)
    return last_work - start


def slow_link():
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        for name, key in {"Pause": " ", "Quit": "q"}.items():
            link = SlowLink(server)
            with Terminal(server.command("robbins2014", port=link.port), (140, 40)) as terminal:
                terminal.wait_for("playing")
                terminal.type(">>")
                terminal.read(8)
                start = time.perf_counter()
                terminal.type(key)
                terminal.wait_for("paused") if key == " " else terminal.wait_for_exit()
                seconds = time.perf_counter() - start
            link.close()
            yield Row(f"{name} fast playback over SSH at 256 kbit/s", seconds, seconds_target=1)
        server.close()


def rows():
    yield from start_up()
    yield from keys()
    yield from many_subjects()
    if SSHD:
        yield from slow_link()
