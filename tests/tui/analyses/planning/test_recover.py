import numpy as np
import pytest

import wmtui
from tests.driving import explorer, go_to, screen_text, settled
from tests.effects import two_conditions
from wmtui.tui.analyses.recover.analysis import RecoverSettings

pytestmark = pytest.mark.filterwarnings("error")


def test_errors_have_the_size_that_theory_gives():
    """With no guesses, the SD of a near-normal sample has a standard error of SD/√(2n)."""
    ranges = ["sd=10,10", "p_target=1,1"]
    results = wmtui.recover(
        model="mixture",
        set_sizes=[1, 2],
        trials=200,
        range=ranges,
        stimulus_period=180,
        repetitions=200,
    )
    sd = results["recovery"].set_index("parameter").loc["sd"]
    assert sd["rmse"] == pytest.approx(10 / np.sqrt(400), rel=0.12)
    assert abs(sd["median_error"]) < 0.1
    assert np.isnan(sd["r"])


def test_the_tables_follow_from_the_simulations():
    results = wmtui.recover(model=["mixture", "slots"], repetitions=20)
    rows = results["simulations"].query("model == 'mixture' and parameter == 'p_target'")
    centred = rows[["true", "recovered"]] - rows.groupby("set_size")[
        ["true", "recovered"]
    ].transform("mean")
    assert results["recovery"]["r"][0] == pytest.approx(centred.corr().iloc[0, 1])
    assert results["confusion"].groupby("simulated")["bic"].sum().tolist() == pytest.approx([1, 1])


def test_more_trials_tell_the_models_apart():
    def hits(trials):
        table = wmtui.recover(model=["slots", "variable-precision"], trials=trials, repetitions=25)[
            "confusion"
        ]
        return table.query("simulated == best_fit")["aic"].mean()

    assert hits(10) < 0.95 < hits(300)


def test_a_capacity_beyond_the_set_sizes_is_not_recovered():
    results = wmtui.recover(model="slots", set_sizes=[1, 2], range="capacity=3,5", repetitions=20)
    assert results["recovery"]["median_error"][0] < -1
    assert "not capacity of slots" in " ".join(str(results).split())


def test_the_users_design_gives_the_trials_and_the_true_values():
    data = wmtui.load(two_conditions(8, trials=40), unit="degrees", period=360)
    results = wmtui.recover(data, by="cue", repetitions=16)
    assert set(results["recovery"]["model"]) == {"mixture", "sdm", "tcc"}
    assert "40 trials at set size 4" in results.report.methods
    true = results["simulations"].query("model == 'mixture' and parameter == 'sd'")["true"]
    assert true.tolist() == pytest.approx(wmtui.fit(data, by="cue")["fits"]["sd"].tolist())


def test_swaps_are_recovered_on_the_users_non_targets():
    results = wmtui.recover(
        "demo-slots", model="swap", values="plausible", trials=400, repetitions=15
    )
    swaps = results["recovery_by_set_size"].query("parameter == 'p_swap'").set_index("set_size")
    assert swaps["n"][1] == 0
    assert swaps["r"][2] > 0.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"range": "capacity=2"}, "2 numbers"),
        ({"range": "d_prime=1,2"}, "no parameter"),
        ({"range": "p_target=0,2"}, "between 0 and 1"),
        ({"values": "fitted"}, "needs the subjects of DATA"),
        ({"trials": 100_000}, "Give fewer"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(wmtui.InputError, match=message):
        wmtui.recover(**options)


async def test_the_explorer_shows_both_kinds_of_recovery():
    settings = RecoverSettings(models=("mixture", "slots"), repetitions=5)
    async with explorer("demo-slots", view="Plan: Recovery", settings=[settings]) as pilot:
        await settled(pilot)
        assert "capacity, slots" in screen_text(pilot)
        await go_to(pilot, "Plan: Confusion")
        await settled(pilot)
        assert "AIC chose the true model" in " ".join(screen_text(pilot).split())
