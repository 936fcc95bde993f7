"""Pictures, for a terminal that has said that it can show them.

Only ordinary requests for its name, attributes and cell size are sent to find out, and their
answers arrive among the keys. So a slow link delays the picture, and costs no key.
"""

import base64
import io
import os
import re
import struct
import sys
from dataclasses import dataclass, replace
from typing import Self

from textual.message import Message

QUESTIONS = "\x1b[>q\x1b[16t\x1b[c"
_NAME = re.compile(r"\x1bP>\|(\w+).*")
_CELL = re.compile(r"\x1b\[6;([1-9]\d{0,2});([1-9]\d{0,2})t")
_ATTRIBUTES = re.compile(r"\x1b\[\?\d+;([\d;]*)c")
_WITH_KITTY_GRAPHICS = ("kitty", "ghostty")
_CHUNK = 4096


@dataclass
class Answer(Message, bubble=False):
    """What the terminal said to one of the `QUESTIONS`."""

    sequence: str

    @staticmethod
    def is_one(sequence: str) -> bool:
        return any(pattern.fullmatch(sequence) for pattern in (_NAME, _CELL, _ATTRIBUTES))


def window_cell() -> tuple[int, int] | None:
    """A cell's size by the window's, which xterm gives where it will not answer."""
    if sys.platform == "win32" or not os.isatty(0):
        return None
    import fcntl
    import termios

    rows, columns, width, height = struct.unpack("4H", fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8)))
    return (
        (width // columns, height // rows) if 0 < columns <= width and 0 < rows <= height else None
    )


@dataclass(frozen=True)
class Graphics:
    name: str = ""
    cell: tuple[int, int] | None = None
    """Its width and height in pixels."""
    has_sixel: bool = False

    def told(self, answer: Answer) -> Self:
        if found := _NAME.fullmatch(answer.sequence):
            return replace(self, name=found[1].lower())
        if found := _CELL.fullmatch(answer.sequence):
            return replace(self, cell=(int(found[2]), int(found[1])))
        found = _ATTRIBUTES.fullmatch(answer.sequence)
        return replace(self, has_sixel=found is not None and "4" in found[1].split(";"))

    @property
    def has_pictures(self) -> bool:
        """tmux claims Sixel whatever the terminal around it can do."""
        is_able = self.name in _WITH_KITTY_GRAPHICS or self.has_sixel
        return is_able and self.cell is not None and self.name != "tmux"

    @property
    def erasure(self) -> str:
        """Text that is written over a Sixel picture erases it by itself."""
        return "\x1b_Ga=d,q=2\x1b\\" if self.name in _WITH_KITTY_GRAPHICS else ""

    def encoded(self, png: bytes) -> str:
        """What draws the picture at the cursor."""
        if self.name in _WITH_KITTY_GRAPHICS:
            data = base64.standard_b64encode(png).decode()
            return "".join(
                f"\x1b_G{'' if start else 'a=T,f=100,C=1,'}q=2,m={start + _CHUNK < len(data):d};"
                f"{data[start : start + _CHUNK]}\x1b\\"
                for start in range(0, len(data), _CHUNK)
            )
        from PIL import Image
        from textual_image._sixel import image_to_sixels

        sixels = image_to_sixels(Image.open(io.BytesIO(png)).convert("RGB"))
        # The encoder takes a colour's definition to select it too, and xterm does not.
        return re.sub(r"(#\d+);2;\d+;\d+;\d+", r"\g<0>\1", sixels)
