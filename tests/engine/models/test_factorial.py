"""The factorial family: its densities, simulators and fits."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import wmtui
from tests.engine.models.test_models import CIRCLE, ERRORS, items, matches
from wmtui.engine.errors import InputError
from wmtui.engine.fitting import nested
from wmtui.engine.fitting.problem import Problem
from wmtui.engine.inference.recovery import plausible_values
from wmtui.engine.models.factorial.members import MEMBERS, Member
from wmtui.engine.models.registry import ModelChoice, get_model
from wmtui.engine.simulation.subjects import stated_design
from wmtui.engine.trials.design import Design, Needs

WITHOUT_SWAPS = [name for name in MEMBERS if not name.endswith("nt")]


def kappa_of(precision):
    def excess(kappa):
        return kappa * special.i1e(kappa) / special.i0e(kappa) - precision

    return optimize.brentq(excess, 0, precision + 2, xtol=1e-14) if precision > 0 else 0.0


def plain_density(name, v, size, errors):
    """The closed form, summed over every number of items and 200 quantiles of a gamma."""
    precision, number, _ = Member.named(name)
    k, k_r = v.get("capacity"), v["kappa_r"]

    def h(j):
        kappa = kappa_of(j)
        both = np.sqrt(np.abs(kappa**2 + k_r**2 + 2 * kappa * k_r * np.cos(errors)))
        scale = 2 * np.pi * special.i0e(kappa) * special.i0e(k_r)
        return special.i0e(both) * np.exp(both - kappa - k_r) / scale

    def given(count):
        n = min(count, size)
        if precision == "sa":
            slots, more = divmod(count, size)
            return (1 - more / size) * h(slots * v["j1"]) + more / size * h((slots + 1) * v["j1"])
        if precision == "fp" or n == 0:
            stored = stats.vonmises.pdf(errors, k_r)
        elif precision == "ep":
            stored = h(v["j1"] * n ** -v["alpha"])
        else:
            nodes, weights = special.roots_legendre(200)
            gamma = stats.gamma(v["j1"] * n ** -v["alpha"] / v["tau"], scale=v["tau"])
            t = (nodes + 1) / 2  # the quantiles t⁴ crowd into the lower tail
            stored = 2 * weights * t**3 @ [h(j) for j in gamma.ppf(t**4)]
        return n / size * stored + (1 - n / size) / (2 * np.pi)

    if number in "af":
        return given(size if number == "a" else int(k))
    counts = np.arange(150 if precision == "sa" else size + 1)
    law = stats.poisson(k) if number == "p" else stats.randint(0, k + 1)
    shares = np.append(law.pmf(counts[:-1]), law.sf(counts[-2]))
    return shares @ [given(count) for count in counts]


def test_there_are_thirty_and_each_follows_those_that_it_contains():
    assert len(MEMBERS) == 30
    for index, name in enumerate(MEMBERS):
        assert set(get_model(name).contains) <= set(MEMBERS[:index])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("fp-p", (2.52391, 0.02289, 0.01738)),
        ("sa-p", (0.96130, 0.39562, 0.01738)),
        ("ep-u", (0.75867, 0.29066, 0.06631)),
        ("vp-a", (0.82060, 0.34796, 0.02235)),
        ("vp-p", (0.79274, 0.32477, 0.03504)),
    ],
)
def test_check_values(name, expected):
    stated = {"kappa_r": 50, "j1": 6 if name[0] == "s" else 40, "alpha": 1.2, "tau": 15}
    model = get_model(name)
    values = np.array([stated.get(each, 5.0) for each in model.names])
    found = model.density(values, items(4, 3), np.array([0, 0.5, np.pi]))
    assert found == pytest.approx(expected, abs=6e-6)


@pytest.mark.parametrize("name", WITHOUT_SWAPS)
def test_density_and_simulator_follow_the_formula(name):
    model, rng = get_model(name), np.random.default_rng(MEMBERS.index(name))
    values = plausible_values(model, 1, rng)[0]
    for size in (1, 3):
        expected = plain_density(name, dict(zip(model.names, values, strict=True)), size, ERRORS)
        assert model.density(values, items(size, 7), ERRORS) == pytest.approx(expected, rel=3e-4)
    drawn = model.simulate(values, items(5, 20_000), rng)
    assert matches(drawn, model.density(values, items(5, len(CIRCLE)), CIRCLE)) > 1e-3


def test_far_tails_keep_their_digits():
    values = {"kappa_r": 500.0, "j1": 300.0, "alpha": 1.0}
    found = get_model("ep-a").density(np.array([*values.values()]), items(1, 7), ERRORS)
    assert found[-1] < 1e-200
    assert found == pytest.approx(plain_density("ep-a", values, 1, ERRORS), rel=1e-4, abs=0)


@pytest.fixture(scope="module")
def subject():
    rng, model = np.random.default_rng(3), get_model("sa-f-nt")
    design = stated_design((1, 3, 5), 100).with_random_items(rng, Needs())
    return design, model.simulate(model.typical, design, rng)


def test_no_member_scores_below_one_that_it_contains_and_order_changes_nothing(subject):
    found = {name: nested.nested_maxima(Problem.of(get_model(name), *subject)) for name in MEMBERS}
    for name, own in found.items():
        model = get_model(name)
        within = [n for n in model.contains if (name[3], n[3]) != ("u", "a")]
        assert all(own.log_likelihood > found[n].log_likelihood - 0.02 for n in within)
        assert all(p.allows(value) for p, value in zip(model.parameters, own.point, strict=True))
    assert found["sa-f-nt"].point[2] == 3
    nested._best_points.clear()
    alone = nested.nested_maxima(Problem.of(get_model("ep-u-nt"), *subject))
    assert alone.point.tolist() == found["ep-u-nt"].point.tolist()


def test_a_whole_number_stays_whole_with_additions_and_is_stated_so(subject):
    choice = ModelChoice("ep-u", bias=True, fixed=(("kappa_r", 100.0),))
    point = nested.nested_maxima(Problem.of(choice.model, *subject)).point
    assert point[0] == 100 and point[3].is_integer()
    with pytest.raises(InputError, match="must be a whole number"):
        get_model("fp-f").values_of({"capacity": 2.5})


def test_the_reference_fits_are_reached(shared, bays2018):
    """Where ours is much the higher, the plain density confirms it."""
    expected = pd.read_csv(shared / "reference/factorial_fits.csv").query("subject in (4, 8)")
    trials = bays2018.circular
    for row in expected.itertuples():
        model = get_model(Member.named(row.model).distinct.name)
        rows = trials.subject_rows["zhang2008", str(row.subject)]
        design, errors = Design.of(trials, model.needs, rows), trials.error[rows]
        found = nested.nested_maxima(problem := Problem.of(model, design, errors))
        assert found.log_likelihood > row.log_likelihood - 0.1
        assert len(problem.space.free) == row.n_parameters
        if found.log_likelihood > row.log_likelihood + 1 and not model.needs.non_targets:
            values = dict(zip(model.names, found.point, strict=True))
            each = [
                plain_density(model.name, values, size, errors[design.set_sizes == size])
                for size in problem.set_sizes
            ]
            assert np.log(np.hstack(each)).sum() == pytest.approx(found.log_likelihood, abs=0.01)


def test_members_work_in_fit_and_recover():
    recovered = wmtui.recover(models=["fp-f", "fp-p"], repetitions=12)["simulations"]
    capacities = recovered.query("model == 'fp-f' and parameter == 'capacity'")
    assert (capacities["true"] == capacities["recovered"]).mean() > 0.7
    fits = wmtui.fit("demo-slots", model="fp-f", intervals=True)["fits"]
    assert (fits[["capacity", "capacity_low", "capacity_high"]] % 1 == 0).all(axis=None)
    with pytest.raises(InputError, match="is fp-f-nt"):
        wmtui.recover(models=["fp-f"], swaps=True)
