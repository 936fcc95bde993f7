"""The model's recall beside the subjects' and the baselines'."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from wmtui.engine.contexts.analysis import COSINE_EDGES, ContextResult, SubjectFit
from wmtui.engine.contexts.recall import block_centres
from wmtui.engine.numerics.arrays import Floats
from wmtui.tui.analyses.contexts.model import MODEL_NAMES
from wmtui.tui.document.report import Column, Section, Table
from wmtui.tui.document.wording import count, interval, listing, number
from wmtui.tui.plots.figures import Arena, Axis, Bars, Chart, Ink, Points, Rule, Segments

SCORE_COLUMNS = {
    "cosine": Column("cosine", ".4f"),
    "subjects_low": Column("bootstrap 2.5%", ".3f"),
    "subjects_high": Column("97.5%", ".3f"),
    "runs_low": Column("runs 2.5%", ".3f"),
    "runs_high": Column("97.5%", ".3f"),
}
COSINE_AXIS = "cosine with behaviour"
NO_DIRECTION = "No response differs from its studied point, so there is no direction to compare."
_MOST_ARROWS = 400


def score_words(row: pd.Series) -> str:
    """A mean cosine, with its interval across subjects where there is one."""
    if math.isnan(row["subjects_low"]):
        return number(row["cosine"], ".3f")
    limits = interval(row["t_low"], row["t_high"], ".3f")
    bootstrap = interval(row["subjects_low"], row["subjects_high"], ".3f")
    return (
        f"{number(row['cosine'], '.3f')} (95% CI across subjects {limits}, bootstrap {bootstrap})"
    )


def recall_sentences(result: ContextResult) -> list[str]:
    model = result.recall.iloc[0]
    if math.isnan(model["cosine"]):
        return [NO_DIRECTION]
    baselines = listing(
        f"{number(cosine, '.3f')} ({MODEL_NAMES[name]})"
        for name, cosine in zip(
            result.recall["model"][1:], result.recall["cosine"][1:], strict=True
        )
    )
    return [
        f"The mean cosine between the model's and the subjects' recall errors was "
        f"{score_words(model)}.",
        f"The baselines scored {baselines}.",
        _verdict(result.differences),
    ]


def _verdict(differences: pd.DataFrame) -> str:
    if differences["low"].isna().all():
        return "Comparing it with the baselines takes at least two subjects."
    ahead, behind = differences["low"] > 0, differences["high"] < 0
    kinds = {
        "did better than": ahead,
        "did worse than": behind,
        "could not be told apart from": ~(ahead | behind),
    }
    clauses = [
        f"{verb} {listing(differences['baseline'][rows].map(MODEL_NAMES))}"
        for verb, rows in kinds.items()
        if rows.any()
    ]
    return f"In paired comparisons across subjects the model {', and '.join(clauses)}."


def _scores_chart(recall: pd.DataFrame) -> Chart:
    rows = np.arange(len(recall))[::-1]
    low, high = recall["t_low"], recall["t_high"]
    names = [name.replace("mean-", "") for name in recall["model"]]
    return Chart(
        "Model and baselines",
        Axis(COSINE_AXIS),
        Axis("", (-0.5, len(recall) - 0.5), rows.tolist(), names),
        [
            Rule(x=0, ink="muted"),
            Segments(low, rows, high, rows, label="95% across subjects", ink="muted"),
            Points(recall["cosine"][:1], rows[:1]),
            Points(recall["cosine"][1:], rows[1:], ink="plain"),
        ],
    )


def _histogram(title: str, counts: Floats, mean: float) -> Chart:
    return Chart(
        title,
        Axis(COSINE_AXIS, (-1, 1)),
        Axis("trials"),
        [Bars(COSINE_EDGES, counts), Rule(x=mean, label=f"mean {number(mean)}", ink=1)],
    )


def arrow_arenas(fit: SubjectFit) -> list[Arena]:
    stream = fit.stream
    every = math.ceil(len(stream) / _MOST_ARROWS)
    centres = []
    if stream.blocks is not None:
        x, y = block_centres(stream).T
        centres = [Points(x, y, "+", label="block centre", ink="highlight")]

    def arena(title: str, ends: Floats, ink: Ink) -> Arena:
        label = "to recall" if every == 1 else f"to recall, 1 trial in {every}"
        (x, y), (x_end, y_end) = stream.points[::every].T, ends[::every].T
        arrows = Segments(x, y, x_end, y_end, arrows=True, label=label, ink=ink)
        return Arena(title, [arrows, *centres])

    arenas = [
        arena(f"Behaviour of subject {stream.subject.subject}", stream.responses, 1),
        arena("Particle filter", stream.points + fit.picture.pull, 0),
    ]
    if fit.known_pull is not None:
        arenas.append(arena("Known clusters", stream.points + fit.known_pull, 2))
    return arenas


def _tables(result: ContextResult) -> Sequence[Table]:
    scores = {"model": Column("model"), **SCORE_COLUMNS, "n": Column("trials", ",d")}
    differences = {
        "baseline": Column("baseline"),
        "difference": Column("model − baseline", "+.3f"),
        "low": Column("2.5%", "+.3f"),
        "high": Column("97.5%", "+.3f"),
        "ahead": Column("subjects ahead", ",d"),
        "n": Column("of", ",d"),
    }
    return [
        Table("recall", "Mean cosine with behaviour, and its 95% intervals", result.recall, scores),
        Table("differences", "Paired differences across subjects", result.differences, differences),
    ]


def left_out_notes(result: ContextResult) -> list[str]:
    rows = result.recall[result.recall["left_out"] > 0]
    if rows.empty:
        return []
    counts = listing(
        f"{count(left_out, 'trial')} from {MODEL_NAMES[name]}"
        for name, left_out in zip(rows["model"], rows["left_out"], strict=True)
    )
    return [
        "A cosine is undefined where the model or the subject does not move off the studied "
        f"point, as for center at the origin. This leaves out {counts}."
    ]


def _charts(result: ContextResult) -> list[Chart]:
    mean = result.recall["cosine"].iloc[0]
    return [_scores_chart(result.recall), _histogram("The model's cosines", result.histogram, mean)]


def recall_page(result: ContextResult, caveats: Sequence[str]) -> Section:
    if not result.answered:
        return Section("Recall", ["None of the subjects so far has a response."])
    # The chart has the baselines' scores, and a small screen has no room for them twice.
    summary = [" ".join(recall_sentences(result)[::2])]
    notes = [*caveats, *left_out_notes(result)]
    return Section("Recall", summary, _charts(result), _tables(result), notes)


def arrows_page(fit: SubjectFit) -> Section:
    name, row = fit.stream.subject.subject, fit.row
    known = (
        f", known clusters {number(row['cosine_known'], '.3f')}" if "cosine_known" in row else ""
    )
    summary = f"Subject {name}: cosine with the model {number(row['cosine'], '.3f')}{known}."
    histogram = _histogram(f"Cosines of subject {name}", fit.histogram, row["cosine"])
    return Section("Arrows", [summary], [*arrow_arenas(fit), histogram])


def recall_section(result: ContextResult, fit: SubjectFit) -> Section:
    return Section(
        "Recall",
        [" ".join(recall_sentences(result))],
        [*_charts(result), *arrow_arenas(fit)],
        _tables(result),
        [
            "The CI across subjects, also plotted, is a t interval. The table has the authors' "
            "percentile bootstrap, which is too narrow with few subjects. The interval across runs "
            "is the Monte Carlo error of the mean, which more --runs narrow."
        ],
    )
