import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.engine.capacity.studies import awkward_cells, slots_cells, slots_trials, trials_of
from wmtui.engine.capacity.agreement import agreement
from wmtui.engine.capacity.estimates import estimate_capacities
from wmtui.engine.capacity.plateau import fit_sd_plateau
from wmtui.engine.work import finish

pytestmark = pytest.mark.filterwarnings("error")


def estimated(trials):
    return finish(estimate_capacities(trials))


def test_both_estimates_recover_a_true_capacity():
    estimates = estimated(slots_trials([1.5, 3, 4.5], n=20_000))
    np.testing.assert_allclose(estimates.k_pm, [1.5, 3, 4.5], rtol=0.05)
    np.testing.assert_allclose(estimates.k_sd, [1.5, 3, 4.5], rtol=0.07)
    np.testing.assert_allclose(estimates.subjects["sd1_full_circle"], 14, rtol=0.02)


def test_a_subject_is_estimated_alike_alone_shuffled_or_in_small_chunks(monkeypatch):
    cells = awkward_cells()
    trials = trials_of(cells)
    together = estimated(trials).subjects
    for row, key in enumerate(trials.subjects):
        alone = estimated(trials.select(trials.subject_rows[key])).subjects
        pd.testing.assert_series_equal(alone.iloc[0], together.iloc[row], check_names=False)
    monkeypatch.setattr("wmtui.engine.capacity.cells._WORK_PER_CHUNK", 1500)
    shuffled = trials.select(np.random.default_rng(0).permutation(len(trials)))
    pd.testing.assert_frame_equal(estimated(shuffled).subjects, together, atol=1e-4)


def test_guessing_enters_neither_estimate():
    cells = slots_cells([3])
    expected = estimated(trials_of(cells))
    # Barely concentrated errors, which fit best as Pm = 1 with a nearly flat von Mises.
    cells["a", 1, 8] = stats.vonmises.ppf((np.arange(100) + 0.5) / 100, 0.2)
    found = estimated(trials_of(cells))
    assert found.fits.p_target[-1] > 0.9
    assert (found.k_pm, found.k_sd) == (expected.k_pm, expected.k_sd)
    assert "guessing" in found.subjects["flags"][0]


def test_awkward_subjects_are_flagged_and_left_out():
    estimates = estimated(trials_of(awkward_cells()))
    a = estimates.subjects.set_index(["study", "subject"]).loc["a"]
    assert list(a["k_sd"].isna()) == [False] * 5 + [True] * 2
    assert list(a["k_pm"].isna()) == [False] * 6 + [True]
    assert "few-trials" in a["flags"]["3"] and "no-k-sd" in a["flags"]["6"]
    assert estimates.design.mixed_studies == ["a"]
    assert list(estimates.short_design[-4:]) == [True, True, True, False]
    assert [test.n for test in agreement(estimates).tests.values()] == [5, 3, 1, 9]


def test_the_other_tests_agree_with_pandas():
    cells = {}
    for seed, study in enumerate("abcd"):
        cells |= slots_cells(np.linspace(1.5, 4 + seed, 6), n=80, study=study, seed=seed)
    estimates = estimated(trials_of(cells))
    found, frame = agreement(estimates), estimates.subjects
    k = frame.groupby("study")[["k_pm", "k_sd"]]
    subsets = {
        "z-scored": k.transform(lambda column: stats.zscore(column, ddof=1)),
        "without-ceiling": frame.query("k_pm < 5.9999 and k_sd < 6"),
        "without-flagged": frame[frame["flags"] == ""],
    }
    for name, subset in subsets.items():
        expected = stats.pearsonr(subset["k_pm"], subset["k_sd"])
        assert found.correlations[name] == pytest.approx((len(subset), *expected))
    difference = (frame["k_pm"] - frame["k_sd"]).abs()
    r = found.correlations["difference-against-rmse"][1]
    assert r == pytest.approx(difference.corr(frame["rmse"]))
    assert found.across_studies["mean-capacities"].r == pytest.approx(k.mean().corr().iloc[0, 1])

    usable = estimates.cells[~estimates.cells["flags"].str.contains("guessing")]
    means = usable.pivot_table(["p_target", "sd_full_circle"], "study", "set_size")
    sizes = np.array([1, 2, 4, 6])
    k_sd = fit_sd_plateau(sizes, means["sd_full_circle"].to_numpy()).k
    expected = stats.pearsonr((means["p_target"] * sizes).max(axis=1), k_sd).statistic
    assert found.across_studies["averaged-fits"].r == pytest.approx(expected)


def test_published_studies_match_the_reference(bays2018, shared):
    estimates = estimated(bays2018.circular)
    found = agreement(estimates)

    def reference(name):
        return pd.read_csv(shared / "reference" / f"{name}.csv", dtype={"subject": str})

    cells, subjects = reference("mixture_fits"), reference("capacities")
    assert list(estimates.design.subjects) == list(
        zip(subjects.study, subjects.subject, strict=True)
    )
    np.testing.assert_allclose(estimates.cells["log_likelihood"], cells.log_likelihood, atol=0.001)
    columns = ["k_pm", "k_sd", "sd1_full_circle", "rmse", "max_set_size"]
    np.testing.assert_allclose(estimates.subjects[columns], subjects[columns], atol=0.01)
    tests = reference("equality_tests").drop(columns="study")
    np.testing.assert_allclose(pd.DataFrame(found.tests.values())[tests.columns], tests, rtol=2e-3)

    r = [found.correlations[name][1] for name in ("z-scored", "without-ceiling")]
    assert r == pytest.approx([0.236, 0.201], abs=0.001)
    assert found.correlations["difference-against-rmse"][1] == pytest.approx(0.055, abs=0.001)
    across = [value for test in found.across_studies.values() for value in (test.p, test.r)]
    assert across == pytest.approx([0.028, 0.536, 0.083, 0.444], abs=0.001)
