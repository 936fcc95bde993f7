"""A terminal's bytes as keys, mouse events and reports, without whatever is none of these.

Textual's parser replays a sequence that it does not know as keys, and keys exclude subjects or
quit. So the input is cut into whole sequences here, and Textual is asked about one at a time.
"""

import codecs
import re

from textual import constants, events
from textual._keyboard_protocol import FUNCTIONAL_KEYS
from textual._parser import Parser
from textual._xterm_parser import (
    _MAX_SEQUENCE_SEARCH_THRESHOLD,
    BRACKETED_PASTE_END,
    BRACKETED_PASTE_START,
    XTermParser,
)
from textual.message import Message

from wmtui.tui.explorer.graphics import Answer

_ESCAPE = "\x1b"
# What follows the escape in each kind of sequence, and what ends it. The first match counts.
# Ctrl-C or another escape breaks off any but a paste.
_SEQUENCES = (
    (r"\[200~(?:[^\x1b]+|\x1b(?!\[201~))*", r"\x1b\[201~"),  # a paste
    (r"\[M[^\x03\x1b]{0,2}", r"[^\x03\x1b]"),  # an X10 mouse report: three raw bytes
    (r"\[<[^\x03\x1bMm]*", "[Mm]"),  # an SGR mouse report, whatever stands for its numbers
    (r"\[\d+(?=\$)", r"\$"),  # rxvt's keys with shift
    (r"(?:\[\[?|[NO])(?:Na?|[^\x03\x1b@-~])*", "[@-~]"),  # CSI, SS2 and SS3, even with a NaN
    (r"[\]PX^_][^\x03\x07\x1b]*", r"\x07"),  # OSC, DCS and the other strings
    ("", r"[^\x1b]"),  # a key with alt
)
# A group matches only where the input so far stops short of the sequence's end.
_TOKEN = re.compile(
    "|".join([*(rf"\x1b{body}(?:{end}|(\Z))?" for body, end in _SEQUENCES), r"[^\x1b]+"])
)
_ESCAPE_OR_ALT_KEY = re.compile(r"\x1b[^\[\\]?")
_NUMBERED_KEY = re.compile(r"\x1b\[(?!\d+;\d+R)(\d+)[\d;:]*([~A-FHP-S])")  # not a cursor report
_UNDECODABLE = re.compile(r"[\ud800-\udfff]")
_CONTROL = re.compile(r"(?![\t\n\r])[\x00-\x1f\x7f-\x9f]")
# How long a slow link may stall within a sequence, and within a paste.
_SEQUENCE_SECONDS, _PASTE_SECONDS = 1.0, 5.0


class Keyboard:
    """Turns each read into messages, and holds back a sequence that is still arriving."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._parser = XTermParser()
        self._unfinished = ""

    def feed(self, data: bytes) -> list[Message]:
        text, self._unfinished = self._unfinished + self._decoder.decode(data), ""
        messages = []
        for token in _TOKEN.finditer(text):
            if token.lastindex:
                self._unfinished = token[0]
            else:
                messages += self._messages(token[0])
        return messages

    def after_silence(self, seconds: float) -> list[Message]:
        """Gives up on the rest of a sequence, which shows a lone escape to be the key."""
        token = self._unfinished
        if _ESCAPE_OR_ALT_KEY.fullmatch(token):
            patience = constants.ESCAPE_DELAY
        elif token.startswith(BRACKETED_PASTE_START):
            patience = _PASTE_SECONDS
        else:
            patience = _SEQUENCE_SECONDS
        if not token or seconds < patience:
            return []
        self._unfinished = ""
        return self._messages(token)

    def _messages(self, token: str) -> list[Message]:
        text = _UNDECODABLE.sub("", token)
        if token.startswith(BRACKETED_PASTE_START):
            pasted = text.removeprefix(BRACKETED_PASTE_START).removesuffix(BRACKETED_PASTE_END)
            return [events.Paste(_CONTROL.sub("", pasted))]
        if not token.startswith(_ESCAPE):
            return self._parse(text)
        if Answer.is_one(token):
            return [Answer(token)]
        if text != token or _is_misread(token):
            return []
        if _ESCAPE_OR_ALT_KEY.fullmatch(token):
            return self._parse(token, "")  # the end of its input stops the parser waiting for more
        return self._parse(token)

    def _parse(self, *pieces: str) -> list[Message]:
        parser = self._parser
        try:
            messages = [message for piece in pieces for message in parser.feed(piece)]
        except (ValueError, OverflowError):  # a key whose number is no character
            messages = []
        Parser.__init__(parser)  # forgets what it has not understood, but not the terminal's size
        # A terminal gives 0 for a size that it does not know, and Textual would divide by it.
        parser.mouse_pixels &= bool(parser.terminal_size and parser.terminal_pixel_size)
        return [each for each in messages if not isinstance(each, events.Resize) or each.size]


def _is_misread(sequence: str) -> bool:
    """Whether Textual would make keys of a sequence without waiting to understand it."""
    if len(sequence) > _MAX_SEQUENCE_SEARCH_THRESHOLD:
        return True
    numbered = _NUMBERED_KEY.fullmatch(sequence)  # an unknown `ESC [113~` would be a q
    return numbered is not None and (numbered[1] + numbered[2]) not in FUNCTIONAL_KEYS
