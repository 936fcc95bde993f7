"""Figures as SVG, PDF or PNG files for a paper, through matplotlib."""

from __future__ import annotations

import io
import math
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.tui.plots.captions import one_key_serves
from wmtui.tui.plots.figures import Figure, Matrix

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Sheet

SUFFIXES = (".svg", ".pdf", ".png")

_LOCK = threading.Lock()  # matplotlib's settings are global.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "agg.path.chunksize": 10_000,
    # Journals ask for text that stays text, in embedded TrueType.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    # With these and no date, the same figure gives the same bytes.
    "svg.hashsalt": "wmtui",
}
_NO_DATE: dict[str, dict[str, Any]] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_PAGE_WIDTH, _COLUMN_WIDTH = 7.0, 4.2
"""Inches."""
_SCREEN_INCHES = 5.5, 3.8
_MISSING_GLYPH = re.compile(r"Glyph (\d+) ")


def save_image(figures: Sequence[Figure], path: Path, suffix: str = "") -> list[str]:
    """One figure, or several as small multiples, in the format of `suffix` or of the path.

    Returns the characters that the font could not draw.
    """
    suffix = (suffix or path.suffix).lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path.name} must end in .svg, .pdf or .png.")
    if not figures:
        raise InputError("There is no figure to save.")
    with _styled() as caught:
        _sheet(figures).savefig(path, format=suffix[1:], dpi=300, metadata=_NO_DATE.get(suffix))
    lacking = (_MISSING_GLYPH.match(str(warning.message)) for warning in caught)
    return [] if suffix == ".svg" else [chr(int(found[1])) for found in lacking if found]


def png_of(figure: Figure, width: int, height: int) -> bytes:
    """For a screen with that many pixels."""
    file = io.BytesIO()
    with _styled():
        sheet = _sheet([figure])
        dpi = min(width / _SCREEN_INCHES[0], height / _SCREEN_INCHES[1])
        sheet.set_size_inches(width / dpi, height / dpi)
        sheet.savefig(file, format="png", dpi=dpi)
    return file.getvalue()


@contextmanager
def _styled() -> Iterator[list[warnings.WarningMessage]]:
    """It holds back matplotlib's warnings, about fonts and labels too long to lay out."""
    import matplotlib.style

    style = matplotlib.style.context(["default", _STYLE])
    with _LOCK, style, np.errstate(all="ignore"), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield caught


def _sheet(figures: Sequence[Figure]) -> Sheet:
    from matplotlib.figure import Figure as Sheet

    from wmtui.tui.plots.image_axes import draw_on

    count = len(figures)
    rows = math.ceil(count / max(4, math.isqrt(count)))
    across = math.ceil(count / rows)
    width = _COLUMN_WIDTH if count == 1 else _PAGE_WIDTH * max(1, across / 4)
    if any(isinstance(figure, Matrix) and len(figure.names) > 4 for figure in figures):
        width = max(width, 5.5 * across)
    height = rows * (0.7 * width / across + 0.55)
    sheet = Sheet(figsize=(width, height), layout="constrained")
    grid = [sheet.add_subplot(rows, across, index + 1) for index in range(count)]
    keys = [draw_on(*pair, width / across) for pair in zip(grid, figures, strict=True)]
    _drop_repeated_labels(grid, across)
    if not one_key_serves(figures):
        for axes, key in zip(grid, keys, strict=True):
            # Beneath the axis's label, where it covers no data.
            place = (0.5, -0.5 * rows / height - 0.08)
            axes.legend(
                key.values(), key.keys(), fontsize=7, loc="upper center", bbox_to_anchor=place
            )
        sheet.set_figheight(height + 0.15 * rows * max(map(len, keys)))
    elif key := {label: handle for each in keys for label, handle in each.items()}:
        columns = max(1, min(len(key), int(width * 18) // (max(map(len, key)) + 7)))
        sheet.set_figheight(height + 0.18 * math.ceil(len(key) / columns))
        sheet.legend(key.values(), key.keys(), loc="outside lower center", ncols=columns)
    return sheet


def _drop_repeated_labels(grid: Sequence[Axes], across: int) -> None:
    """Where all the panels have one axis label, only the outer ones show it."""
    if len({axes.get_xlabel() for axes in grid}) == 1:
        for axes in grid[:-across]:
            axes.set_xlabel("")
    if len({axes.get_ylabel() for axes in grid}) == 1:
        for index, axes in enumerate(grid):
            axes.set_ylabel("" if index % across else axes.get_ylabel())
