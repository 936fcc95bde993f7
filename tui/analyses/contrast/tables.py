"""The tables of a contrast."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wmtui.engine.inference.anova import Level, Pair, Term
from wmtui.engine.inference.contrast import Effect
from wmtui.engine.inference.factors import Factorial
from wmtui.engine.inference.significance import FTest
from wmtui.engine.trials import SUBJECT
from wmtui.tui.analyses.contrast.statistics import effect_size_name, held_at
from wmtui.tui.analyses.modelling.phrases import factor_column, factor_name
from wmtui.tui.document.report import Column, Table

_PAIR_FIELDS = (
    *("model", "parameter", "across", "level", "against", "paired", "n"),
    *("difference", "low", "high", "t", "df", "p", "p_holm", "d", "d_low", "d_high", "at"),
)
_TERM_FIELDS = (
    *("model", "parameter", "term", *FTest._fields, "p"),
    *("f_welch", "df1_welch", "df2_welch", "p_welch", "estimate", "low", "high"),
)
_TAKEN = ("parameter", "level", "value", *Level._fields)
_AGREEMENT = ("term", "f", "p", "p_welch", "estimate")
_NAMES = {"model": Column("model"), "parameter": Column("parameter")}


def omnibus(name: str, title: str, design: Factorial, effects: Iterable[Effect]) -> Table:
    """People see it for a factorial design. One factor's test is in the summary."""
    rows = [_term_row(effect, term) for effect in effects for term in effect.terms]
    whole = ".0f" if all(len(factor.levels) == 2 for factor in design.within) else ".2f"
    columns = {
        "parameter": Column("parameter"),
        "term": Column("term"),
        "f": Column("F", ".2f"),
        "df1": Column("df", whole),
        "df2": Column("df", whole),
        "p": Column("p", "p"),
        **({"p_welch": Column("Welch p", "p")} if design.between else {}),
        "eta_squared": Column("η²p", ".2f"),
        "estimate": Column("estimate", ".3f"),
    }
    frame = pd.DataFrame(rows, columns=_TERM_FIELDS)
    return Table(name, title, frame, {} if design.is_one_way else columns)


def _term_row(effect: Effect, term: Term) -> tuple[object, ...]:
    test, welch, size = term.test, term.welch, term.estimate
    estimate = (size.difference, *size.interval()) if size else (np.nan,) * 3
    return (
        *(effect.estimator.name, effect.name, ":".join(term.columns), *test, test.p),
        *map(float, (welch.f, welch.df1, welch.df2, welch.p, *estimate)),
    )


def differences(
    name: str, title: str, design: Factorial, pairs: Sequence[tuple[Effect, Pair]]
) -> Table:
    several = design.shape != (2,)
    sizes = "/".join(dict.fromkeys(map(effect_size_name, design.factors)))
    columns = {
        "parameter": Column("parameter"),
        **({"at": Column("at")} if any(pair.held for _, pair in pairs) else {}),
        **({"level": Column("level"), "against": Column("less")} if several else {}),
        "difference": Column("difference", ".3f"),
        "low": Column("low", ".3f"),
        "high": Column("high", ".3f"),
        "p_holm": Column("Holm p" if several else "p", "p"),
        "d": Column(sizes, ".2f"),
        "d_low": Column("low", ".2f"),
        "d_high": Column("high", ".2f"),
        "t": Column("t", ".2f"),
        "df": Column("df", ".1f" if design.between else ".0f"),
        "n": Column("n"),
    }
    frame = pd.DataFrame(list(itertools.starmap(_pair_row, pairs)), columns=_PAIR_FIELDS)
    return Table(name, title, frame if "at" in columns else frame.drop(columns="at"), columns)


def _pair_row(effect: Effect, pair: Pair) -> tuple[object, ...]:
    test, (across, levels, paired) = pair.test, pair.factor
    return (
        *(effect.estimator.name, effect.name, across, levels[pair.second], levels[pair.first]),
        *(paired, pair.n),
        *map(float, (test.difference, *test.interval(), test.t, test.df, test.p, pair.p_holm)),
        *map(float, (test.effect_size, *test.effect_size_interval())),
        held_at(pair.held),
    )


def cells(design: Factorial) -> pd.DataFrame:
    """A row for each cell, and a column for each factor."""
    names = [factor_column(name, _TAKEN) for name in design.names]
    return pd.DataFrame(itertools.product(*(f.levels for f in design.factors)), columns=names)


def _labels(design: Factorial) -> pd.DataFrame:
    labels = cells(design)
    level = pd.DataFrame({"level": list(map(", ".join, labels.to_numpy()))})
    return level if len(design.factors) == 1 else level.join(labels)


def levels(design: Factorial, effects: Iterable[Effect]) -> Table:
    labels = _labels(design)
    frames = [
        pd.DataFrame({"model": effect.estimator.name, "parameter": effect.name, **labels}).join(
            pd.DataFrame(effect.levels)
        )
        for effect in effects
    ]
    shown = zip(labels.columns[-len(design.factors) :], design.factors, strict=True)
    columns = {"parameter": Column("parameter")}
    columns |= {name: Column(factor_name(factor)) for name, factor in shown} | {"n": Column("n")}
    columns |= {name: Column(name, ".3f") for name in ("mean", "low", "high")}
    title = f"{'Adjusted means' if len(design.covariates.columns) else 'Means'}, with 95% intervals"
    frame = pd.concat(frames, ignore_index=True)
    return Table("levels", title, frame, columns | {"sd": Column("SD", ".3f")})


def scores(design: Factorial, effects: Iterable[Effect]) -> Table:
    frames, labels = [], _labels(design)
    for effect in effects:
        person, cell = np.nonzero(~np.isnan(effect.scores))
        people = design.people.filter(SUBJECT).iloc[person]
        frame = people.assign(model=effect.estimator.name, parameter=effect.name)
        own = {name: labels[name].to_numpy()[cell] for name in labels.columns}
        frames.append(frame.assign(**own, value=effect.scores[person, cell]))
    return Table("scores", "Each subject's estimates", pd.concat(frames, ignore_index=True))


def under_other_models(design: Factorial, families: Sequence[Sequence[Effect]]) -> list[Table]:
    """People see every test of two levels, but only a count of the many tests of other designs."""
    verdicts = {effect: effect.agrees_with(family[0]) for family in families for effect in family}
    title = "The same tests under each model"
    pairs = [(effect, pair) for effect in verdicts for pair in effect.pairs]
    tests = differences("other_models", title, design, pairs)
    agrees = pd.Series([verdicts[effect] for effect, _ in pairs], dtype=object)
    tests = replace(tests, frame=tests.frame.assign(agrees=agrees))
    if not design.is_one_way:
        terms = omnibus("agreement", title, design, verdicts)
        agrees = pd.Series([verdicts[each] for each in verdicts for _ in each.terms], dtype=object)
        kept = {name: own for name, own in terms.columns.items() if name in _AGREEMENT}
        terms = replace(terms, frame=terms.frame.assign(agrees=agrees), columns=_NAMES | kept)
        return [replace(tests, columns={}), terms]
    if design.shape == (2,):
        kept = {name: tests.columns[name] for name in ("difference", "low", "high", "p_holm", "d")}
        return [replace(tests, columns=_NAMES | kept | {"agrees": Column("agrees")})]
    rows = [
        (each.estimator.name, each.name, each.terms[0].test.p, each.differing, each.tested, agreed)
        for each, agreed in verdicts.items()
    ]
    columns = _NAMES | {
        "p": Column("overall p", "p"),
        "pairs": Column("pairs that differ"),
        "pairs_tested": Column("of"),
        "agrees": Column("agrees"),
    }
    frame = pd.DataFrame(rows, columns=[*columns])
    return [replace(tests, columns={}), Table("agreement", title, frame, columns)]
