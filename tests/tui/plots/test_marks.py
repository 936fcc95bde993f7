"""Where marks and ticks fall, and what exported figures must not do."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wmtui.tui.plots import image
from wmtui.tui.plots.figures import Axis, Bars, Chart, Line, Points
from wmtui.tui.plots.terminal import draw_plain

UNIT = Axis("", (0, 1), ())


def text(chart, width=30, height=12, **options):
    return "\n".join(draw_plain(chart, width, height, **options))


def test_marks_show_their_place_in_a_cell_and_count_those_that_coincide():
    def marks(x, y, **options):
        chart = Chart("", UNIT, UNIT, [Points(x, y, scattered=True)])
        return re.sub(r"[\s│─└|+-]", "", text(chart, **options))

    near = np.linspace(0.4, 0.6, 12)
    assert {marks([x], [y]) for x in near for y in near} == set("▘▝▖▗")
    assert marks([0.5] * 3, [0.5] * 3) == marks([0.5] * 3, [0.5] * 3, ascii=True) == "3"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.floats(0.5, 500), st.integers(20, 140), st.integers(8, 40))
def test_equal_steps_take_equally_many_cells(top, width, height):
    axis = Axis("", (0, top))
    lines = draw_plain(Chart("", axis, axis, [Line([0, top], [0, top])]), width, height)
    rows = [index for index, line in enumerate(lines) if "┤" in line]
    columns = [found.start() for line in lines for found in re.finditer("┬", line)]
    assert len(columns) > 1 or width < 30
    assert len(set(np.diff(rows))) <= 1 and len(set(np.diff(columns))) <= 1


@pytest.mark.parametrize("height", range(8, 16))
def test_even_ticks_never_leave_an_axis_without_a_scale(height):
    for reach in np.linspace(2, 10, 33):
        assert text(Chart("", UNIT, Axis("", (-reach, reach)), []), 30, height).count("┤") > 1


@pytest.mark.parametrize("size", [(140, 20), (30, 40), (80, 24)])
def test_a_square_chart_is_nearly_square(size):
    lines = draw_plain(Chart("", UNIT, UNIT, [], square=True), *size)
    rows, columns = sum("│" in line for line in lines), max(line.count("─") for line in lines)
    assert 0.7 < columns / (2.1 * rows) < 1.4


def test_a_bar_that_is_cut_off_is_marked():
    def chart(height):
        return Chart("", UNIT, Axis("", (0, 10)), [Bars([0, 0.5, 1], [3, height])])

    assert "▲" in text(chart(13)) and "▲" not in text(chart(10))


def test_characters_without_a_font_are_named(tmp_path):
    chart = Chart("年 κ", UNIT, UNIT, [])
    assert set(image.save_image([chart], tmp_path / "a.pdf")) == {"年"}
    assert image.save_image([chart], tmp_path / "a.svg") == []


def test_no_legend_covers_a_panel_and_no_label_is_slanted():
    names = [f"older adults {n}" for n in range(4)]
    x = Axis("", (-1, 4), range(4), names)
    charts = [Chart("", x, UNIT, [Line([0, 3], [0, 1], label=name)]) for name in "ab"]
    sheet = image._sheet(charts)
    sheet.draw_without_rendering()
    for axes in sheet.axes:
        box = axes.get_legend().get_window_extent()
        assert not any(box.overlaps(each.get_window_extent()) for each in sheet.axes)
        assert {label.get_rotation() for label in axes.get_xticklabels()} == {0}
