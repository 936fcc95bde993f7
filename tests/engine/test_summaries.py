from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.experiments import colours, dots, errors_only, opened
from wmtui.engine.numerics.grid import GRID
from wmtui.engine.summaries import summarise
from wmtui.engine.summaries.angles import grid_step, v_test
from wmtui.engine.summaries.measures import AngleMeasures, describe
from wmtui.engine.summaries.positions import tracking_test
from wmtui.engine.work import finish


def findings(frame, options=""):
    result = finish(summarise(opened(frame, options).trials))
    return {(each.subject.subject, each.kind): each.detail for each in result.findings}


def kurtosis(errors):
    return describe(errors, np.array([0, len(errors)]))["kurtosis"].item()


def test_summaries_match_scipy():
    errors = np.random.default_rng(0).vonmises(0.3, 2, (2, 500))
    found = describe(errors.ravel(), np.array([0, 500, 1000]), period=180)
    assert found["circular_sd"] == pytest.approx(np.degrees(stats.circstd(errors, axis=1)) / 2)
    means = stats.circmean(errors, np.pi, -np.pi, axis=1)
    assert found["bias"] == pytest.approx(np.degrees(means) / 2)


def test_a_density_has_the_measures_of_its_draws():
    errors = np.random.default_rng(0).vonmises(0.3, 2, 400_000)
    expected = AngleMeasures().expected(
        SimpleNamespace(mean_density=lambda *_: stats.vonmises.pdf(GRID, 2, 0.3)), [None], None, 360
    )
    for name, found in describe(errors, np.array([0, len(errors)])).items():
        assert found == pytest.approx(expected[name], rel=0.02)


def test_kurtosis_of_a_wrapped_normal_with_guesses():
    rng, n, share = np.random.default_rng(0), 400_000, 0.7
    normal = rng.normal(1, 0.6, n)
    assert kurtosis(normal) == pytest.approx(0, abs=0.05)
    length = share * np.exp(-0.18)
    exact = (share * np.exp(-0.72) - length**4) / (1 - length) ** 2
    mixed = np.where(rng.random(n) < share, normal, rng.uniform(-np.pi, np.pi, n))
    assert kurtosis(mixed) == pytest.approx(exact, abs=0.02)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("errors", [[0.0], [0.0] * 9, [0, np.pi], [0.1, -0.1]])
def test_too_little_variation_leaves_kurtosis_undefined(errors):
    assert np.isnan(kurtosis(np.array(errors)))


def test_the_tests_for_chance_are_calibrated():
    rng = np.random.default_rng(0)
    circular = [v_test(rng.uniform(-np.pi, np.pi, 60)) for _ in range(1000)]
    spatial = [tracking_test(*rng.normal(0, [1, 3], (2, 60, 2))) for _ in range(1000)]
    assert min(stats.kstest(each, "uniform").pvalue for each in (circular, spatial)) > 0.01


def test_a_grid_shows_through_rounding_and_dense_errors_have_none():
    errors = np.random.default_rng(0).vonmises(0, 5, 5000)
    assert grid_step(errors) == 0
    step = np.radians(10)
    assert grid_step((np.rint(errors / step) * step).round(3)) == pytest.approx(step, abs=0.002)


def test_clean_data_have_no_findings():
    assert findings(colours(900)) == findings(dots()) == {}


def test_every_problem_is_found_at_once():
    own = errors_only(colours(900))[:300]
    rng = np.random.default_rng(1)
    people = {
        "good": own,
        "copy": own.sample(frac=1, random_state=0),
        "twice": pd.concat([own.eval("error = error * 0.9")] * 2),
        "guesser": own.assign(error=rng.uniform(-180, 180, 300)),
        "coarse": own.assign(error=(own["error"] / 15).round() * 15),
        "turned": own.assign(error=rng.normal(40, 10, 300)),
        "short": own.query("set_size > 1")[:60],
    }
    everyone = pd.concat(frame.assign(subject=name) for name, frame in people.items())
    found = findings(everyone, "--accept repeats,rotation")
    assert found.pop(("guesser", "chance")) > 0.01
    assert found.pop(("good", "duplicate")).subject == "copy"
    assert found.pop(("coarse", "grid")) == pytest.approx(15)
    assert found.pop(("turned", "bias")) == pytest.approx(40, abs=2)
    assert found == {("twice", "repeat"): 301, ("short", "thin"): (2,), ("short", "missing"): (1,)}


def test_orientations_are_summarised_in_degrees_of_the_stimulus():
    frame = errors_only(colours(period=180), 180)
    cells = finish(summarise(opened(frame, "--period 180").trials)).cells
    wanted = frame["error"].abs().groupby([frame["subject"], frame["set_size"]]).mean()
    found = cells.set_index(["subject", "set_size"])["mean_abs_error"]
    assert found.to_dict() == pytest.approx(wanted.to_dict())
