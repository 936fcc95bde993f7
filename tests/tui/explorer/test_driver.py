"""The explorer on terminals that close, have no size or send stray bytes."""

import json
import os
import pty
import sys

from textual.events import Resize

from tests.benchmarks.measure import WMTUI
from tests.driving import explorer
from tests.stray import STRAY, stray_input
from tests.terminal import Terminal

PATIENCE = 30
CRASHING_INPUT_THREAD = """
from textual.driver import Driver
from wmtui.tui.cli.main import run
process = Driver.process_message
Driver.process_message = lambda self, m: 1 / 0 if getattr(m, "key", "") == "z" else process(self, m)
run()
"""


def place_in(home):
    return json.loads((home / "session.json").read_text())["places"][-1]


def test_it_leaves_and_keeps_the_place_when_the_terminal_closes_without_a_signal(home):
    with Terminal([WMTUI], controlling=False) as terminal:
        terminal.wait_for("K_Pm")
        terminal.type("]]")
        terminal.wait_for("subject 3 of")
        terminal.close()
        assert terminal.process.wait(PATIENCE) != 0
    assert place_in(home)["subject"][-1].endswith("3")


def test_it_leaves_when_only_the_output_fails():
    master, slave = pty.openpty()
    with Terminal(["sh", "-c", f"exec {WMTUI} 2>{os.ttyname(slave)}"]) as terminal:
        os.read(master, 1)
        os.close(master)
        os.close(slave)
        assert terminal.wait_for_exit(PATIENCE) != 0
        assert terminal.echoes


def test_a_terminal_of_no_size_is_taken_as_80_by_24():
    script = f"stty rows 0 cols 0; {WMTUI} check demo-slots && exec {WMTUI}"
    with Terminal(["sh", "-c", script], size=(100, 30)) as terminal:
        terminal.wait_for("K_Pm")
        terminal.wait_for_quiet()
        assert "░" * 20 + "   0%  Reading" in terminal.output.decode()
        assert b"Provenance" in terminal.output
        footer = terminal.text.splitlines()[23]
        assert "q quit" in footer and len(footer.rstrip()) == 79


async def test_an_outdated_resize_cannot_start_an_endless_redraw():
    async with explorer() as pilot:
        await pilot.press("?")
        for screen in pilot.app.screen_stack:
            screen.post_message(Resize.from_dimensions((90, 30), None))
            await pilot.pause()
            assert screen.outer_size == (80, 24)


def test_stray_bytes_do_nothing_while_keys_paste_and_the_mouse_work(home):
    with Terminal([WMTUI]) as terminal:
        terminal.wait_for("K_Pm")
        terminal.type(b"".join(STRAY) + stray_input(seed=2, count=150) + b"\x1b[200~xq\x1b[201~]")
        terminal.wait_for("subject 2 of")
        terminal.type("?")
        terminal.wait_for("tab by number")
        terminal.type("\x1b")
        terminal.wait_for(r"(?s)\A(?!.*tab by number).*q quit")
        column = terminal.text.splitlines()[23].index("quit") + 1
        terminal.type(f"\x1b[<0;{column};24M\x1b[<0;{column};24m")
        assert terminal.wait_for_exit() == 0
    place = place_in(home)
    assert place["subject"][-1].endswith("2") and not place["excluded"]


def test_a_crash_of_the_input_thread_fails_and_restores_the_terminal():
    with Terminal([sys.executable, "-c", CRASHING_INPUT_THREAD]) as terminal:
        terminal.wait_for("wmtui")
        terminal.type("z")
        assert terminal.wait_for_exit() == 1
        assert terminal.echoes
    assert b"ZeroDivisionError" in terminal.output.split(b"\x1b[?1049l")[1]
