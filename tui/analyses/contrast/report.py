"""The report and pages of a contrast."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wmtui.engine.inference.contrast import Contrast, Effect, Pair
from wmtui.engine.inference.factors import Factor
from wmtui.engine.inference.significance import FTest
from wmtui.engine.trials import SUBJECT, Subject
from wmtui.tui.analyses.contrast import prose
from wmtui.tui.analyses.modelling.phrases import factor_name, level_name, opening
from wmtui.tui.analyses.modelling.wording import similarity_note, titled
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import column_listing, count
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points, Rule, Segments

_FIELDS = (
    *("model", "parameter", "across", "level", "against", "paired", "n"),
    *("difference", "low", "high", "t", "df", "p", "p_holm", "d", "d_low", "d_high"),
)
_MOST_LINES = 40
_BESIDE = 0.2
"""How far a mean stands from its subjects, in levels."""


def contrast_report(contrast: Contrast) -> Report:
    effects = [*contrast.effects, *contrast.rivals]
    scores = Table("scores", "Each subject's estimates", _scores(contrast.factor, effects))
    return Report(
        _title(contrast.factor),
        [effect_section(contrast), rival_section(contrast), Section("", tables=[scores])],
        notes=[
            prose.design_note(contrast.factor),
            *prose.omissions(contrast),
            *similarity_note([effects[0].choice]),
        ],
        citations=list(dict.fromkeys(effect.choice.model.citation for effect in effects)),
        methods=prose.methods(contrast),
        results=prose.results(contrast),
    )


def _title(factor: Factor) -> str:
    return f"Contrast across {factor_name(factor)}"


def effect_page(contrast: Contrast, subject: Subject) -> Section:
    notes = [
        prose.results(contrast),
        prose.design_note(contrast.factor),
        *prose.omissions(contrast),
    ]
    return replace(effect_section(contrast, subject), details=notes)


def effect_section(contrast: Contrast, subject: Subject | None = None) -> Section:
    factor, effects = contrast.factor, contrast.effects
    what = (
        f"{level_name(factor, 1)} against {level_name(factor, 0)}"
        if len(factor.levels) == 2
        else f"{len(factor.levels)} levels of {factor_name(factor)}"
    )
    design = "paired" if factor.paired else "independent groups"
    lead = (
        f"{count(len(factor.people), 'subject')}, {design}, {effects[0].choice.name} model: {what}."
    )
    if factor.passed_over:
        lead += f" Not {column_listing(factor.passed_over, 2)}: see the notes."
    tables = [
        _differences("contrasts", "Differences, with 95% intervals", factor, effects),
        _levels(factor, effects),
    ]
    return Section(
        _title(factor),
        [lead, *(prose.headline(effect, factor) for effect in effects)],
        [_level_chart(effect, factor, subject) for effect in effects if effect.tested],
        [*tables, Table("omnibus", "Overall tests", _omnibus([*effects, *contrast.rivals]))],
    )


def rival_section(contrast: Contrast, finished: bool = True) -> Section:
    factor = contrast.factor
    compared = {effect: contrast.rivals_of(effect) for effect in contrast.effects}
    families = [[effect, *rivals] for effect, rivals in compared.items() if rivals]
    verdicts = list(filter(None, (prose.robustness(contrast, effect) for effect in compared)))
    nothing = (
        "No other model that suits these data was tested on these parameters."
        if finished
        else "Fitting the other models."
    )
    return Section(
        "Under other models",
        verdicts or [nothing],
        [_forest(family, factor) for family in families if len(factor.levels) == 2],
        _rival_tables(families, factor),
        _different_meanings(families),
    )


def _rival_tables(families: Sequence[Sequence[Effect]], factor: Factor) -> list[Table]:
    """People see every test of two levels, but only a count of the many pairs of more."""
    verdicts = {effect: effect.agrees_with(family[0]) for family in families for effect in family}
    title = "The same tests under each model"
    tests = _differences("other_models", title, factor, verdicts)
    agrees = pd.Series(
        [verdicts[effect] for effect in verdicts for _ in effect.pairs], dtype=object
    )
    tests = replace(tests, frame=tests.frame.assign(agrees=agrees))
    names = {"model": Column("model"), "parameter": Column("parameter")}
    if len(factor.levels) == 2:
        kept = {name: tests.columns[name] for name in ("difference", "low", "high", "p_holm", "d")}
        return [replace(tests, columns=names | kept | {"agrees": Column("agrees")})]
    rows = [
        (
            effect.choice.name,
            effect.name,
            effect.omnibus.p if effect.omnibus else np.nan,
            effect.differing,
            effect.tested,
            agreed,
        )
        for effect, agreed in verdicts.items()
    ]
    columns = names | {
        "p": Column("overall p", "p"),
        "pairs": Column("pairs that differ"),
        "pairs_tested": Column("of"),
        "agrees": Column("agrees"),
    }
    return [
        replace(tests, columns={}),
        Table("agreement", title, pd.DataFrame(rows, columns=[*columns]), columns),
    ]


def _different_meanings(families: Sequence[Sequence[Effect]]) -> list[str]:
    meanings = [
        f"in {rival.choice.name}, {rival.name} is the {rival.quantity.label}"
        for first, *rivals in families
        for rival in rivals
        if rival.quantity.label != first.quantity.label
    ]
    return [f"Compare directions rather than sizes: {'; '.join(meanings)}."] if meanings else []


def _differences(name: str, title: str, factor: Factor, effects: Iterable[Effect]) -> Table:
    rows = [_row(factor, effect, pair) for effect in effects for pair in effect.pairs]
    several = len(factor.levels) > 2
    columns = {
        "parameter": Column("parameter"),
        **({"level": Column("level"), "against": Column("less")} if several else {}),
        "difference": Column("difference", ".3f"),
        "low": Column("low", ".3f"),
        "high": Column("high", ".3f"),
        "p_holm": Column("Holm p" if several else "p", "p"),
        "d": Column(prose.effect_size_name(factor), ".2f"),
        "d_low": Column("low", ".2f"),
        "d_high": Column("high", ".2f"),
        "t": Column("t", ".2f"),
        "df": Column("df", ".0f" if factor.paired else ".1f"),
        "n": Column("n"),
    }
    return Table(name, title, pd.DataFrame(rows, columns=_FIELDS), columns)


def _row(factor: Factor, effect: Effect, pair: Pair) -> tuple[object, ...]:
    test, levels = pair.test, (factor.levels[pair.second], factor.levels[pair.first])
    n = pair.n_second if factor.paired else pair.n_first + pair.n_second
    return (
        *(effect.choice.name, effect.name, factor.name, *levels, factor.paired, n),
        *map(float, (test.difference, *test.interval(), test.t, test.df, test.p, pair.p_holm)),
        *map(float, (test.effect_size, *test.effect_size_interval())),
    )


def _levels(factor: Factor, effects: Iterable[Effect]) -> Table:
    rows = [
        {"model": effect.choice.name, "parameter": effect.name, "level": name, **level._asdict()}
        for effect in effects
        for name, level in zip(factor.levels, effect.levels, strict=True)
    ]
    columns = {
        "parameter": Column("parameter"),
        "level": Column(factor_name(factor)),
        "n": Column("n"),
    }
    columns |= {name: Column(name, ".3f") for name in ("mean", "low", "high")}
    return Table(
        "levels",
        "Means, with 95% intervals",
        pd.DataFrame(rows),
        columns | {"sd": Column("SD", ".3f")},
    )


def _omnibus(effects: Iterable[Effect]) -> pd.DataFrame:
    rows = [(e.choice.name, e.name, *e.omnibus, e.omnibus.p) for e in effects if e.omnibus]
    return pd.DataFrame(rows, columns=["model", "parameter", *FTest._fields, "p"])


def _scores(factor: Factor, effects: Iterable[Effect]) -> pd.DataFrame:
    frames = []
    for effect in effects:
        person, level = np.nonzero(~np.isnan(effect.scores))
        people = factor.people.filter(SUBJECT).iloc[person]
        frames.append(
            people.assign(
                model=effect.choice.name,
                parameter=effect.name,
                level=np.array(factor.levels, object)[level],
                value=effect.scores[person, level],
            )
        )
    return pd.concat(frames, ignore_index=True)


def _level_chart(effect: Effect, factor: Factor, subject: Subject | None) -> Chart:
    scores, places = effect.scores, np.arange(len(factor.levels))
    joined = factor.paired and len(scores) <= _MOST_LINES
    # Unjoined points are spread sideways by the golden ratio, so that few hide each other.
    aside = np.zeros(len(scores)) if joined else (np.arange(len(scores)) * 0.618 % 1 - 0.7) * 0.3
    x = places + aside[:, None]
    layers: list[Layer] = []
    if joined:
        breaks = np.full((len(scores), 1), np.nan)
        layers.append(Line(np.hstack([x, breaks]), np.hstack([scores, breaks]), ink="muted"))
    many = len(scores) > 4 * _MOST_LINES
    for level in places:
        layers.append(
            Points(x[:, level], scores[:, level], "•", many, factor.subjects, label="subjects")
        )
    if subject in factor.subjects:
        own = [row for row, each in enumerate(factor.subjects) if each == subject]
        layers.append(Points(x[own], scores[own], ink="highlight", label="this one"))
    _, _, means, lows, highs = np.array(effect.levels).T
    beside = places + _BESIDE * np.where((places == 0) & joined & (len(places) == 2), -1, 1)
    layers += [
        Segments(beside, lows, beside, highs, ink=1),
        Points(beside, means, "◆", ink=1, label="mean, 95% CI"),
    ]
    axis = Axis(factor_name(factor), (-0.5, len(places) - 0.5), places.tolist(), factor.levels)
    title = f"{opening(effect.quantity.label)} by {factor_name(factor)}"
    return Chart(title, axis, Axis(titled(effect.quantity)), layers)


def _forest(family: Sequence[Effect], factor: Factor) -> Chart:
    tests = [effect.pairs[0].test for effect in family]
    rows, (lows, highs) = -np.arange(len(family)), np.array([test.interval() for test in tests]).T
    layers: list[Layer] = [
        Rule(x=0, ink="muted", label="no effect"),
        Segments(lows, rows, highs, rows),
        Points([test.difference for test in tests], rows, label="mean, 95% CI"),
    ]
    names = [effect.choice.name for effect in family]
    quantity = family[0].quantity
    x = Axis(f"{level_name(factor, 1)} − {level_name(factor, 0)}")
    y = Axis("", (rows[-1] - 0.5, 0.5), rows.tolist(), names)
    return Chart(f"Difference in {titled(quantity)}", x, y, layers)
