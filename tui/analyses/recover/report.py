"""The report and pages of parameter and model recovery."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from wmtui.engine.inference.recovery import CRITERIA, Recovery
from wmtui.engine.models.parameters import Quantity
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats
from wmtui.tui.analyses.modelling.phrases import at_each, model_phrase, named
from wmtui.tui.analyses.modelling.wording import heading, similarity_note
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import count, listing, number
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Matrix, Points

GOOD_R = 0.8
GOOD_SHARE = 0.8
_ACCURACY = {
    "r": Column("r", ".2f"),
    "median_error": Column("median error", "+.3f"),
    "median_abs_error": Column("median |error|", ".3f"),
    "rmse": Column("RMSE", ".3f"),
    "no_estimate": Column("no estimate"),
    "n": Column("fits"),
}
_READING = (
    "r is the correlation of true and recovered values within set sizes, of logarithms for a "
    "parameter that is fitted on that scale. It is low wherever the true values hardly vary, so "
    "read the errors too. Estimates beyond a plot's range lie on its edge."
)


def recovery_report(recovery: Recovery, criterion: str) -> Report:
    choices = recovery.plan.choices
    details = [
        Table("recovery_by_set_size", "Recovery at each set size", _by_set_size(recovery)),
        Table("simulations", "Every simulated subject", recovery.simulations()),
    ]
    sections = [parameter_section(recovery), confusion_section(recovery, criterion)]
    return Report(
        "Recovery",
        [*sections, Section("", tables=details)],
        notes=similarity_note(choices),
        citations=list(dict.fromkeys(choice.model.citation for choice in choices)),
        methods=" ".join(_methods(recovery, criterion)),
        results=" ".join(_results(recovery, criterion)),
    )


def _shown(recovery: Recovery) -> list[tuple[ModelChoice, Quantity]]:
    return [(choice, each) for choice in recovery.by_model for each in choice.model.leading]


def _accuracy(recovery: Recovery) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": choice.name, "parameter": each.name, **recovery.accuracy(choice, each.name)}
        for choice, each in _shown(recovery)
    )


def _by_set_size(recovery: Recovery) -> pd.DataFrame:
    rows = [
        {
            "model": choice.name,
            "parameter": each.name,
            "set_size": size,
            **recovery.accuracy(choice, each.name, size),
        }
        for choice, each in _shown(recovery)
        for size in recovery.set_sizes
        if not choice.model.spans_set_sizes
    ]
    return pd.DataFrame(rows, columns=["model", "parameter", "set_size", *_ACCURACY])


def _design(recovery: Recovery) -> str:
    fewest, most = recovery.trials
    trials = count(most, "trial") if fewest == most else f"{fewest:,} to {most:,} trials"
    if recovery.set_sizes_vary:
        return f"{trials} at each of a subject's own set sizes"
    return f"{trials} {at_each(recovery.set_sizes)}"


def _lead(recovery: Recovery) -> str:
    source = "fitted" if recovery.from_fits else "plausible"
    each = recovery.done // len(recovery.plan.choices)
    return (
        f"{count(each, 'simulated subject')} a model, with {source} values and {_design(recovery)}."
    )


def parameter_section(recovery: Recovery) -> Section:
    frame = _accuracy(recovery)
    poor = frame[~(frame["r"] >= GOOD_R)]
    names = [f"{row.parameter} of {row.model}" for row in poor.itertuples()]
    verdict = f"Every parameter is recovered with r ≥ {GOOD_R}."
    if names:
        verdict = (
            f"{len(frame) - len(poor)} of {len(frame)} parameters reach r ≥ {GOOD_R}; not "
            f"{listing(names, 4)}."
        )
    columns = {"model": Column("model"), "parameter": Column("parameter"), **_ACCURACY}
    return Section(
        "Parameter recovery",
        [f"{_lead(recovery)} {verdict}"],
        tables=[Table("recovery", "Recovered against true values", frame, columns)],
        details=[_READING],
        panels=[_scatter(recovery, choice, each) for choice, each in _shown(recovery)],
    )


def parameter_page(recovery: Recovery) -> Section:
    """With a summary of one line, which leaves room for two rows of panels."""
    section = parameter_section(recovery)
    good = section.tables[0].frame["r"] >= GOOD_R
    each = count(recovery.done // len(recovery.plan.choices), "simulated subject")
    summary = f"{good.sum()} of {len(good)} parameters reach r ≥ {GOOD_R} with {each} a model."
    return replace(section, summary=[summary], details=[*section.summary, *section.details])


def confusion_page(recovery: Recovery, criterion: str) -> Section:
    section = confusion_section(recovery, criterion)
    return replace(section, figures=section.figures[:1])


def _scatter(recovery: Recovery, choice: ModelChoice, quantity: Quantity) -> Chart:
    true, recovered, _ = recovery.pairs(choice, quantity.name)
    log = quantity.log
    limits = _limits(true, log) if len(true) else None
    layers: list[Layer] = [
        Line(limits or (), limits or (), dashed=True, ink="muted", label="perfect")
    ]
    if limits:
        layers.append(Points(true, recovered.clip(*limits), fine=True, label="one fit"))
    x, y = (Axis(label, limits, log=log) for label in ("true", "recovered"))
    return Chart(f"{heading(quantity)}, {choice.name}", x, y, layers)


def _limits(true: Floats, log: bool) -> tuple[float, float]:
    """Around the true values, since one wild estimate would squeeze the rest."""
    ends = np.log([true.min(), true.max()]) if log else np.array([true.min(), true.max()])
    ends += np.array([-1, 1]) * (0.15 * np.ptp(ends) + 0.02 * np.abs(ends).max() + 1e-6)
    low, high = (np.exp(ends) if log else ends).tolist()
    return low, high


def confusion_section(recovery: Recovery, criterion: str) -> Section:
    names = [choice.name for choice in recovery.plan.choices]
    if len(names) < 2:
        return Section(
            "Model recovery", ["One model has none to be confused with. Add another with --model."]
        )
    shares = {each: recovery.confusion(each) for each in CRITERIA}
    frame = pd.DataFrame(
        {
            "simulated": np.repeat(names, len(names)),
            "best_fit": np.tile(names, len(names)),
            **{each: matrix.ravel() for each, matrix in shares.items()},
        }
    )
    matrices = [
        Matrix(
            f"Share of subjects won, by {each.upper()}",
            shares[each],
            "best fit",
            "simulated",
            names=names,
        )
        for each in sorted(CRITERIA, key=lambda each: each != criterion)
    ]
    return Section(
        "Model recovery",
        [f"{_lead(recovery)} {_confusions(recovery, criterion)}"],
        matrices,
        [Table("confusion", "Model confusion", frame)],
        [
            "These are verdicts on single subjects. A group's total picks the true model more "
            "often. A simpler model rightly wins where the simulated values reduce the true "
            "model to it."
        ],
    )


def _confusions(recovery: Recovery, criterion: str) -> str:
    shares, names = recovery.confusion(criterion), [choice.name for choice in recovery.plan.choices]
    hits = np.diag(shares)
    ends = list(dict.fromkeys(number(extreme(hits), ".0%") for extreme in (np.nanmin, np.nanmax)))
    sentence = f"{criterion.upper()} chose the true model for {' to '.join(ends)} of subjects"
    mistakes = np.nan_to_num(shares - np.diag(hits))
    if np.nanmin(hits) >= GOOD_SHARE:
        return f"{sentence}."
    true, chosen = np.unravel_index(mistakes.argmax(), mistakes.shape)
    return (
        f"{sentence}, most often mistaking {names[true]} for {names[chosen]} "
        f"({mistakes.max():.0%})."
    )


def _methods(recovery: Recovery, criterion: str) -> Iterator[str]:
    plan = recovery.plan
    models = listing(map(model_phrase, plan.choices))
    several = len(plan.choices) > 1
    yield (
        f"We simulated {count(plan.repetitions, 'subject')} from "
        f"{'each of ' if several else ''}{models}, "
        f"with {_design(recovery)}."
    )
    if recovery.from_fits:
        yield "The true values were the model's fits to our subjects, taken in turn."
    else:
        yield (
            "The true values were drawn uniformly, or log-uniformly for scale parameters, from "
            "ranges typical of colour experiments."
        )
    for name, (low, high) in plan.ranges.items():
        yield f"Instead, {name} was drawn uniformly from {low:g} to {high:g}."
    if several:
        yield (
            "Each simulated subject was fitted with every model by maximum likelihood, and the "
            f"lowest {criterion.upper()} won."
        )
    else:
        yield "Each simulated subject was refitted by maximum likelihood."


def _results(recovery: Recovery, criterion: str) -> Iterator[str]:
    for choice in recovery.by_model:
        found = {
            named(each): recovery.accuracy(choice, each.name)["r"] for each in choice.model.leading
        }
        if measured := [
            f"r = {number(r)} for {name}" for name, r in found.items() if not np.isnan(r)
        ]:
            yield f"In {choice.name}, recovered and true values correlated at {listing(measured)}."
        if missing := [name for name, r in found.items() if np.isnan(r)]:
            yield f"In {choice.name}, this design gave no correlation for {listing(missing)}."
    if len(recovery.plan.choices) > 1:
        yield _confusions(recovery, criterion)
