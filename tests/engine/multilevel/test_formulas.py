"""Formulas, priors and the design matrices that they make."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.multilevel.simulated import blank_study, scipy_prior, stated
from wmtui.engine.errors import InputError
from wmtui.engine.multilevel.building import build
from wmtui.engine.multilevel.formula import name_of, parse_formula
from wmtui.engine.multilevel.priors import log_prior, parse_priors
from wmtui.engine.trials import BLANK, as_labels

STUDY = blank_study(np.random.default_rng(1), 6, 5, set_sizes=(1, 2, 4))


def names(regressors, parameter=0):
    return [each.name for each in regressors if each.parameter == parameter]


def with_columns(**columns):
    return replace(STUDY, frame=STUDY.frame.assign(**columns))


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("a * b", ["intercept", "a", "b", "a:b"]),
        ("0 + a + log(n) + (1 | subject)", ["a", "log(n)"]),
        ("(a + b + c)^2 - a:b - 1", ["a", "b", "c", "a:c", "b:c"]),
        ("a / `two words`", ["intercept", "a", "a:two words"]),
        ("(1 + log(n) * (a + b) || subject)", ["intercept"]),
        ("v1 + v0", ["intercept", "v1", "v0"]),
    ],
)
def test_operators_expand_as_in_r(text, terms):
    assert list(map(name_of, parse_formula(f"kappa ~ {text}").terms)) == terms


@pytest.mark.parametrize(
    "text",
    [
        "kappa ~ __import__('os').system('touch made')",
        "kappa ~ open(made)",
        "kappa ~ {open('made', 'w')}",
        "kappa ~ cue.__class__()",
        "kappa ~ log(open('made', 'w'))",
        "kappa ~ (cue)(cue)",
        "kappa ~ (cue + group)**40",
        "kappa ~ cue +",
        "kappa ~ cue - (1 | subject)",
        "kappa ~ (1 | group)",
        "kappa",
    ],
)
def test_a_formula_is_never_code(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        build(STUDY, stated(formulas=[text]))
    assert not list(tmp_path.iterdir())


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [*"()+-*:/|01.`, ~", "||", "^2", "cue", "group", "span", "log(", "subject"]
        ),
        max_size=9,
    )
)
def test_any_text_is_a_model_of_full_rank_or_a_message(words):
    try:
        multilevel, _ = build(STUDY, stated(formulas=["kappa ~ " + " ".join(words)]))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        own = multilevel.design(multilevel.rows)[:, : len(names(multilevel.fixed))]
        assert np.linalg.matrix_rank(own) == own.shape[1]


def test_the_default_crosses_factors_and_has_slopes_for_what_varies_within():
    multilevel, _ = build(STUDY, stated(by=["group", "cue"], covariates=["span"]))
    text = "kappa ~ group * cue * set_size + span + (cue * set_size || subject)"
    assert multilevel.formulas[0].text == text
    typed, _ = build(STUDY, stated(formulas=[each.text for each in multilevel.formulas]))
    assert sorted(names(typed.regressors)) == sorted(names(multilevel.regressors))
    assert (len(names(multilevel.fixed)), len(names(multilevel.varying))) == (13, 6)
    assert not multilevel.without_slopes


def test_contrasts_are_orthonormal_and_later_levels_positive():
    multilevel, _ = build(STUDY, stated(by=["cue"]))
    cells, _ = multilevel.grouped(multilevel.factors)
    design = pd.DataFrame(multilevel.design(cells)[:, :6], columns=names(multilevel.fixed))
    np.testing.assert_allclose(design.T @ design, np.diag([6, 3, 2, 2, 1, 1]), atol=1e-12)
    assert (np.sign(design["cue"]) == np.where(cells.frame["cue"] == "retro", 1, -1)).all()


def test_no_swap_term_rests_on_trials_with_one_item():
    multilevel, _ = build(STUDY, stated("swap", formulas=["swap_share ~ 0 + set_size"]))
    assert names(multilevel.fixed, 2) == ["set_size[2]", "set_size[4]"]
    alone = multilevel.design(multilevel.rows)[multilevel.rows.frame["set_size"] == 1]
    assert not alone[:, multilevel.parameter_of == 2].any()
    assert [name_of(each.term) for each in multilevel.without_slopes] == ["set_size"]


def test_bars_choose_what_is_correlated():
    formulas = [
        "kappa ~ cue + (cue |p| subject), p_target ~ cue + (1 |p| subject) + (0 + cue || subject)"
    ]
    with pytest.raises(InputError, match="cannot be told"):
        build(STUDY, stated(formulas=formulas))
    multilevel, _ = build(
        STUDY, stated(formulas=[formulas[0].replace("(0 + cue ||", "(0 + log(set_size) ||")])
    )
    assert multilevel.pairs.tolist() == [[1, 0], [2, 0], [2, 1]]


def test_a_condition_of_numbers_can_be_a_covariate():
    study = with_columns(age=as_labels(20 + 10 * STUDY.frame["subject"].cat.codes))
    multilevel, _ = build(study, stated(covariates=["age"]))
    assert multilevel.covariates["age"][1:] == pytest.approx(
        (45, np.std(range(20, 80, 10), ddof=1))
    )
    with pytest.raises(InputError, match="Only one subject has age"):
        build(study, stated(formulas=["kappa ~ age"]))


def test_groups_that_were_each_numbered_from_one():
    study = with_columns(subject=as_labels(STUDY.frame["subject"].cat.codes // 2))
    with pytest.raises(InputError, match="kind of person"):
        build(study, stated(by=["group"]))
    assert build(study, stated(by=["group"], pairing="independent"))[0].people == 6
    assert build(study, stated(by=["group"], pairing="paired"))[0].people == 3


def test_trials_without_a_level_are_found():
    study = with_columns(cue=as_labels([BLANK, *STUDY.frame["cue"][1:]]))
    assert (~stated(by=["cue"]).complete(study)).sum() == 1


@pytest.mark.parametrize(
    ("study", "given", "message"),
    [
        (STUDY, {"by": ["colour"]}, "no column 'colour'"),
        (STUDY, {"by": ["span"]}, "span is a covariate"),
        (STUDY, {"covariates": ["cue"]}, "not numbers"),
        (STUDY, {"covariates": ["study"]}, "column 'study'"),
        (with_columns(twin=STUDY.frame["cue"]), {"by": ["cue", "twin"]}, "twin cannot be told"),
        (
            with_columns(span=STUDY.frame["span"].mask(lambda own: own.index > 170)),
            {"covariates": ["span"]},
            "no value on 9 trials",
        ),
        (with_columns(span=3.0), {"covariates": ["span"]}, "never varies"),
        (
            with_columns(span=STUDY.frame["span"] - 5),
            {"formulas": ["kappa ~ log(span)"]},
            "undefined",
        ),
        (STUDY.select(np.arange(30)), {}, "at least 3 subjects"),
        (
            STUDY.select(STUDY.frame["set_size"].to_numpy() == 4),
            {"model": "variable-precision"},
            "j1 and alpha",
        ),
        (STUDY, {"formulas": ["thetat ~ 1"]}, "no 'thetat'.*kappa, p_target"),
        (STUDY, {"formulas": ["kappa ~ 1", "kappa ~ cue"]}, "two formulas"),
        (STUDY, {"formulas": ["kappa ~ 0 + span"]}, "needs an intercept"),
        (STUDY, {"formulas": ["kappa ~ group + (group | subject)"]}, "never varies within"),
        (STUDY, {"priors": ["sd=gamma(1,1)"]}, "exponential"),
        (STUDY, {"priors": ["effect=normal(0,0)"]}, "scales"),
        (STUDY, {"priors": ["effect=normal(nan,1)"]}, "scales"),
        (STUDY, {"priors": ["tau:sd=normal(0,1)"]}, "A prior is for tau"),
    ],
)
def test_bad_input_gets_one_message(study, given, message):
    with pytest.raises(InputError, match=message):
        build(study, stated(**given))


@pytest.mark.parametrize(
    "text",
    ["normal(1, 2)", "student_t(3, 0, 2.5)", "cauchy(-1, 0.5)", "logistic(1, 2)", "exponential(4)"],
)
def test_priors_are_scipy_s(text):
    prior, x = parse_priors([f"kappa:sd = {text}"])["kappa", "sd"], np.linspace(0.1, 9, 7)
    density, slope = log_prior(*prior, x)
    theirs = scipy_prior(prior).logpdf
    np.testing.assert_allclose(density, theirs(x))
    np.testing.assert_allclose(slope, (theirs(x + 1e-6) - theirs(x - 1e-6)) / 2e-6, rtol=1e-5)
    assert str(prior) == text
