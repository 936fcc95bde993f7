import random

import pytest
from textual._ansi_sequences import ANSI_SEQUENCES_KEYS
from textual._xterm_parser import XTermParser

from tests.stray import STRAY, stray_input
from wmtui.tui.explorer.graphics import Answer
from wmtui.tui.explorer.keyboard import Keyboard


def described(messages):
    return [
        getattr(each, "key", None) or getattr(each, "text", None) or type(each).__name__
        for each in messages
        if not isinstance(each, Answer)
    ]


def heard(*reads, silence=0.5):
    """What arrives for these reads, with a silence after each."""
    keyboard = Keyboard()
    return described(
        message
        for data in reads
        for message in [*keyboard.feed(data), *keyboard.after_silence(silence)]
    )


def bytewise(data):
    return [bytes([byte]) for byte in data]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("xé\r\x03", ["x", "é", "enter", "ctrl+c"]),
        ("\x1b[A\x1bOP\x1b[[A\x1b[3$\x1b[1;5C", ["up", "f1", "f1", "shift+delete", "ctrl+right"]),
        ("\x1b[120u\x1b[27u\x1b[97;2;65u", ["x", "escape", "A"]),
        ("\x1b\x1b[B\x1bxj", ["escape", "down", "alt+x", "j"]),
        ("\x1b[<0;5;6M\x1b[<0;5;6m\x1b[<65;5;6M", ["MouseDown", "MouseUp", "MouseScrollDown"]),
        ("\x1b[12;40R\x1b[I", ["CursorPosition", "AppFocus"]),
        ("\x1b[200~xé\x1b[q\tq\x1b[201~j", ["xé[q\tq", "j"]),
        ("\x1b[48;24;80;0;0t\x1b[<0;5;6M", ["Resize", "MouseDown"]),
        ("\x1b[<32;N\x03\x1b]11;x\x1b[A", ["ctrl+c", "up"]),
    ],
)
def test_real_input_arrives_whole_or_split(data, expected):
    assert heard(data.encode()) == heard(*bytewise(data.encode()), silence=0) == expected


def test_every_key_that_textual_names_is_kept():
    for sequence, keys in ANSI_SEQUENCES_KEYS.items():
        expected = described(XTermParser().feed(sequence))
        if sequence != "\x1b\x1b" and isinstance(keys, tuple) and expected == list(keys):
            assert heard(sequence.encode()) == expected, sequence


def test_silence_completes_escape_and_alt_keys():
    assert heard(b"\x1b", b"q", b"\x1bO", b"x") == ["escape", "q", "alt+shift+o", "x"]


def test_a_stalled_sequence_is_awaited_but_not_for_ever():
    assert heard(b"\x1b[", b"<0;1", b"2;3M") == ["MouseDown"]
    assert heard(b"\x1b[200~a", b"xq\x1b[201~", silence=2) == ["axq"]
    assert heard(b"\x1b]11;", b"j", b"\x1b[200~", b"j", silence=9) == ["j", "Paste", "j"]


@pytest.mark.parametrize("stray", STRAY, ids=repr)
def test_stray_input_is_ignored_and_the_next_key_is_not(stray):
    assert heard(stray + b"j") == heard(*bytewise(stray + b"j"), silence=0) == ["j"]


def test_fuzzed_stray_input_gives_nothing():
    assert heard(stray_input(seed=1, count=5000) + b"j") == ["j"]


def test_no_bytes_raise_or_leave_it_deaf():
    generator, keyboard = random.Random(1), Keyboard()
    pieces = [b"\x1b[", b"\x1b", b"48;", b"200~", *bytewise(b"0199;;:<?$~uMRtAN\xc3\x85\xff\0")]
    for _ in range(3000):
        keyboard.feed(b"\x1b[" + b"".join(generator.choices(pieces, k=10)))
        keyboard.after_silence(9)
        assert described(keyboard.feed(b"j")) == ["j"]
