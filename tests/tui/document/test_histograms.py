import numpy as np
import pandas as pd
import pytest

from wmtui.engine.trials import CircularTrials, as_labels
from wmtui.tui.document.histograms import ANGLES, Curve, error_chart, error_panels, percent_per_bin


def test_bars_and_curves_share_one_scale():
    even = np.radians(np.arange(-179, 181))
    bars, line = error_chart("", even, 180, [Curve("flat", ANGLES * 0 + 1 / (2 * np.pi))]).layers
    np.testing.assert_allclose(bars.heights, 100 / 36)
    np.testing.assert_allclose(line.y, 100 / 36)
    assert (bars.edges[0], bars.edges[-1]) == pytest.approx((-90, 90))


def test_gridded_errors_on_an_edge_stay_symmetric():
    heights = percent_per_bin(np.radians([-5, 5, np.nan]))
    assert list(heights[17:20]) == [25, 50, 25]


def test_subjects_share_their_axes():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "study": as_labels(["s"] * 400),
            "subject": as_labels(np.repeat([1, 2], 200)),
            "set_size": np.tile([1, 4], 200),
            "error": rng.vonmises(0, np.repeat([2, 50], 200)),
        }
    )
    trials = CircularTrials(frame, np.empty((400, 0)), {"s": 360})
    panels = [panel for key in trials.subjects for panel in error_panels(trials, key)]
    assert [panel.title for panel in panels] == ["N = 1", "N = 4"] * 2
    (axis,) = {panel.y for panel in panels}
    assert axis.limits[1] > max(panel.layers[0].heights.max() for panel in panels)
