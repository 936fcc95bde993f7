import numpy as np
import pandas as pd
import pytest
import rdata

from tests.experiments import colours
from tests.first_release import store_archive
from wmtui.datasets.index import available
from wmtui.datasets.load import load
from wmtui.datasets.published.catalog import members
from wmtui.datasets.published.fetch import fetch
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.work import finish


def test_the_listings_of_the_single_studies_describe_them(oberauer2017, pascucci2019):
    listings = {each.name: each for each in available()}
    for data in (oberauer2017, pascucci2019):
        assert len(data.trials.subjects) == listings[data.name].subjects
        assert tuple(np.unique(data.trials.frame["set_size"])) == listings[data.name].set_sizes
        assert data.name not in members("bays2018")


@pytest.mark.filterwarnings("ignore:Missing constructor", "ignore:invalid value")  # R's NA
def test_oberauer2017_agrees_with_the_copy_in_bmm(oberauer2017, shared):
    (bmm,) = rdata.read_rda(shared / "data/lab-files/oberauer_lin_2017.rda").values()
    bmm.index = pd.MultiIndex.from_frame(bmm[["ID", "session", "trial"]].astype(int))
    trials = oberauer2017.circular
    keys = trials.frame[["subject", "shown_in", "shown_at"]].astype(int)
    bmm = bmm.loc[pd.MultiIndex.from_frame(keys)]
    error = bmm[["dev_rad"]].to_numpy()
    others = error - bmm.filter(like="col_nt").to_numpy()
    assert np.allclose(np.exp(1j * trials.error), np.exp(1j * error[:, 0]))
    assert np.allclose(np.exp(1j * trials.non_target_errors), np.exp(1j * others), equal_nan=True)
    assert np.allclose(trials.non_target_distances, bmm.filter(like="dist_nt"), equal_nan=True)
    # The first row has its target, of colour 193, at place 6, and others at 10, 11 and 2.
    assert trials.target[0] == pytest.approx(np.radians(193 - 360))
    assert trials.non_target_places[0, :3] * 13 / (2 * np.pi) == pytest.approx([4, 5, -4])
    assert np.sum(trials.earlier() < 0) == 19 * 2


def test_pascucci2019_has_the_pairs_of_trials_of_an_independent_analysis(pascucci2019):
    trials = pascucci2019.circular
    assert np.degrees([trials.target[1], trials.error[1]]) / 2 == pytest.approx([65, -9])
    is_near = np.degrees(np.abs(trials.error)) / 2 < 30.001
    assert np.sum(is_near & (trials.earlier() >= 0)) == 4282
    assert (trials.periods, trials.covariates) == ({"pascucci2019": 180}, ("rt",))


def test_the_errors_of_bays2014_lean_to_the_past_and_not_to_the_future(bays2018):
    trials = bays2018.circular.select((bays2018.trials.frame["study"] == "bays2014").to_numpy())

    def lean(lag):
        other = trials.earlier(lag)
        pull = np.sin(wrap(trials.target[other] - trials.target))[other >= 0]
        return np.corrcoef(pull, np.sin(trials.error)[other >= 0])[0, 1] * np.sqrt(len(pull))

    assert lean(1) > 6 > 2 > abs(lean(-1))
    assert np.sum(trials.earlier() < 0) == 8 * 3


def test_the_dots_follow_each_other_across_blocks(robbins2014):
    trials, before = robbins2014.trials, robbins2014.trials.earlier()
    trial = trials.frame["trial"].to_numpy()
    assert np.array_equal(np.where(before < 0, 0, trial[before]), trial - 1)


def test_a_study_in_the_first_format_is_fetched_again(shared):
    store_archive("bays2014", colours())
    assert finish(fetch("bays2014", shared / "data/published")) == ("bays2014",)
    assert len(load(["bays2014"]).circular.target) == 7200
