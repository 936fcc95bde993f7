"""Beside the live arena: the position, the filter's recent record, and the dials."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region
from textual.message import Message

from wmtui.engine.contexts.accounts import RIVALS
from wmtui.engine.contexts.replay import Frame
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.tui.analyses.contexts.dials import DIALS
from wmtui.tui.document.wording import count, number
from wmtui.tui.output.tables import wrap
from wmtui.tui.plots.figures import Ink
from wmtui.tui.plots.palette import Palette, palette_for, style
from wmtui.tui.theme import styles_of
from wmtui.tui.widgets.figure import look_of
from wmtui.tui.widgets.lines import Lines, Row, Target

_GUTTER, _DIAL_LABEL, _DIAL_VALUE = 6, 19, 9
_SCRUBBER_ROW = 1
# The header, the scrubber, two ribbons, four captions and the resampling marks.
_FIXED_ROWS = 9
_ROWS_FOR_GAPS = 12
_BAR_TINT = 0.65


@dataclass(frozen=True)
class Readout:
    frame: Frame | None = None
    status: str = ""
    particles: int = 1
    """In the filter that the frame is of."""
    values: Mapping[str, float] = field(default_factory=dict)
    dial: int = 0
    added: Mapping[str, float] | None = None
    """What the filter adds to each rival. Empty until it is known, and None with no responses."""


@dataclass
class Scrubbed(Message):
    share: float


@dataclass
class DialSet(Message):
    dial: int
    share: float | None
    """None only selects it."""


class Panel(Lines):
    readout = Readout()

    def show(self, readout: Readout) -> None:
        self.readout = readout
        self.redraw()

    @property
    def _palette(self) -> Palette:
        return palette_for(look_of(self.app))

    def draw(self, width: int, height: int) -> list[Row]:
        frame, scores = self.readout.frame, self._scores(width)
        room = max(height - len(DIALS) - len(scores), 0)
        if frame is None:
            rows = [[Segment(line)] for line in wrap(self.piece(self.readout.status).text, width)]
        else:
            rows = self._record(frame, max(width, _GUTTER + 1), room - _FIXED_ROWS)
        rows = [*rows, *([] for _ in range(room))][:room] + scores
        return rows + [self._dial(index, width, len(rows) + index) for index in range(len(DIALS))]

    def _scores(self, width: int) -> list[Row]:
        added, rows = self.readout.added, []
        if added is None or self.readout.frame is None:
            return []
        for rival, (gain, weight) in RIVALS.items():
            words = _score_words(added[gain], added[weight]) if added else "…"
            rows.append(self._caption(f"Log-lik. over {rival}", words, width))
        return rows

    def _caption(self, name: str, value: str, width: int) -> Row:
        return self._spread(self.piece(name), self.piece(value, styles_of(self.app).strong), width)

    def _record(self, frame: Frame, width: int, spare: int) -> list[Row]:
        """Spare rows go to the strips, and then to gaps between the parts."""
        gap: list[Row] = [[]] if spare >= _ROWS_FOR_GAPS else []
        each, extra = divmod(max(spare - 6 * len(gap), 3), 3)
        parts = [
            self._position(frame, width),
            self._ribbons(frame, width),
            *self._strips(frame, width, (each, each + (extra > 1), each + (extra > 0))),
        ]
        return [row for part in parts for row in (*part, *gap)]

    def _spread(self, left: Segment, right: Segment, width: int) -> Row:
        return [left, Segment(" " * max(width - left.cell_length - right.cell_length, 1)), right]

    def _position(self, frame: Frame, width: int) -> list[Row]:
        styles, total = styles_of(self.app), len(frame.stream)
        where = self.piece(f"Trial {frame.trial:,} of {total:,}", styles.strong)
        header = self._spread(where, self.piece(self.readout.status, styles.accent), width)
        return [header, self._track((frame.trial - 1) / max(total - 1, 1), width, styles.accent)]

    def _track(self, share: float, width: int, filled: Style) -> Row:
        before = round(share * (width - 1))
        done, knob, rest = "=O-" if self._palette.look.ascii else "━●─"
        muted = styles_of(self.app).muted
        return [Segment(done * before + knob, filled), Segment(rest * (width - before - 1), muted)]

    def _ribbons(self, frame: Frame, width: int) -> list[Row]:
        recent = slice(max(frame.trial - (width - _GUTTER), 0), frame.trial)
        ribbons = [self._ribbon("model", frame.identities[recent])]
        if frame.stream.blocks is not None:
            ribbons.append(self._ribbon("block", frame.stream.blocks[recent], muted=True))
        return ribbons

    def _ribbon(self, label: str, identities: Ints, muted: bool = False) -> Row:
        palette = self._palette
        cells = (
            Segment(palette.glyph(ink), style(palette.muted if muted else palette.color(ink)))
            for ink in identities.tolist()
        )
        return [self._gutter(label), *Segment.simplify(cells)]

    def _gutter(self, text: str) -> Segment:
        return self.piece(f"{text:>{_GUTTER - 1}} ", styles_of(self.app).muted)

    def _strips(self, frame: Frame, width: int, heights: tuple[int, int, int]) -> list[list[Row]]:
        recent, now = frame.steps[-(width - _GUTTER) :], frame.steps[-1]
        most = 5 * int(np.ceil(frame.steps["n_clusters"].max() / 5 - 1e-9))
        particles, styles = self.readout.particles, styles_of(self.app)

        caption = partial(self._caption, width=width)

        def bars(name: str, most: float, height: int, top: str, ink: Ink) -> list[Row]:
            rows = _bar_rows(recent[name] / most, height, ink, self._palette)
            return [[self._gutter("" if y else top), row] for y, row in enumerate(rows)]

        marks = self.piece("".join(np.where(recent["resampled"], "▴", " ")), styles.warning)
        return [
            [
                caption("Clusters", f"{now['n_clusters']:.1f}"),
                *bars("n_clusters", most, heights[0], f"{most:,}", 0),
            ],
            [
                caption("Context just changed", f"{now['change']:.0%}"),
                *bars("change", 1, heights[1], "100%", 1),
            ],
            [
                caption("Effective sample size", f"{now['ess']:,.0f} of {particles:,}"),
                *bars("ess", particles, heights[2], "all", "muted"),
            ],
            [
                caption("Resampled", count(int(frame.steps["resampled"].sum()), "time")),
                [self._gutter(""), marks],
            ],
        ]

    def _dial(self, index: int, width: int, y: int) -> Row:
        styles, chosen = styles_of(self.app), index == self.readout.dial
        dial = DIALS[index]
        value = self.readout.values.get(dial.name, dial.steps[0])
        track = max(width - _DIAL_LABEL - _DIAL_VALUE, 2)
        label = self.piece(f"{'▸' if chosen else ' '} {dial.label}").text.ljust(_DIAL_LABEL)
        self.targets.append(Target(Region(0, y, width, 1), partial(self._set, index, None)))
        for column in range(track):
            region = Region(_DIAL_LABEL + column, y, 1, 1)
            self.targets.append(Target(region, partial(self._set, index, column / (track - 1))))
        return [
            Segment(label[:_DIAL_LABEL], styles.accent if chosen else None),
            *self._track(dial.share(value), track, styles.accent if chosen else styles.muted),
            Segment(
                dial.words(value).rjust(_DIAL_VALUE), styles.accent if chosen else styles.strong
            ),
        ]

    def _set(self, dial: int, share: float | None) -> None:
        self.post_message(DialSet(dial, share))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._scrub(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._scrub(event)

    def _scrub(self, event: events.MouseEvent) -> None:
        at = event.get_content_offset(self)
        if at is not None and abs(at.y - _SCRUBBER_ROW) <= 1:
            self.post_message(Scrubbed(at.x / max(self.size.width - 1, 1)))


def _score_words(gain: float, weight: float) -> str:
    if math.isnan(gain):
        return "no fit"
    return f"{'away, ' if weight < 0 else ''}+{number(gain, '.1f')}"


def _bar_rows(shares: Floats, height: int, ink: Ink, palette: Palette) -> list[Segment]:
    """One style a row, since a strip that scrolls is sent again with every frame."""
    glyphs = np.array(list(" ___==###" if palette.look.ascii else " ▁▂▃▄▅▆▇█"))
    color = palette.tint(ink, _BAR_TINT) if palette.has_tints else palette.color(ink)
    # A sliver marks each trial that has passed.
    eighths = np.maximum(np.rint(shares * 8 * height).astype(np.int64), 1)
    levels = (np.clip(eighths - 8 * floor, 0, 8) for floor in reversed(range(height)))
    return [Segment("".join(glyphs[level]), style(color)) for level in levels]
