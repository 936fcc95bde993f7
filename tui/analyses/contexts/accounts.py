"""The accounts of recall by likelihood, and whether clusters add to their rivals."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from wmtui.engine.contexts import pulls
from wmtui.engine.contexts.accounts import CHANCE_GAIN, FEWEST_RESPONSES, GroupScore
from wmtui.engine.contexts.analysis import ContextResult
from wmtui.engine.contexts.model import PUBLISHED_STUDY
from wmtui.engine.contexts.regression import NOISE_DF
from wmtui.engine.trials import Subject
from wmtui.tui.document.report import Column, Section, Table, subject_columns
from wmtui.tui.document.wording import count, interval, listing, number, p_value
from wmtui.tui.plots.figures import Axis, Band, Chart, Points, Rule, Segments

TITLE = "Accounts of recall"
NEEDS = f"A likelihood needs {FEWEST_RESPONSES} responses from a subject, with noise in them."
ADDED_COLUMNS = {
    "added_to_radial": Column("over radial", ".1f"),
    "weight_of_particles": Column("weight", ".2f"),
    "added_to_flexible": Column("over flexible", ".1f"),
    "weight_beside_flexible": Column("weight", ".2f"),
}
_TEST_COLUMNS = {
    "rival": Column("added to"),
    "gain": Column("gain", ".1f"),
    "weight": Column("weight", ".3f"),
    "pull": Column("pull", ".3f"),
    "low": Column("2.5%", ".3f"),
    "high": Column("97.5%", ".3f"),
    "t": Column("t", ".2f"),
    "p": Column("p", "p"),
    "n": Column("subjects", ",d"),
}
_FLEXIBLE = (
    "a radial bias that may be curved, off-centre and flattened, a pull towards the quadrants' "
    "diagonals, pulls towards the mean "
    f"of earlier dots with decays of {listing(f'{each:g}' for each in pulls.FLEXIBLE_DECAYS)}, and "
    "pulls towards the last dot that fade with its distance (Gaussian SDs of "
    f"{listing(pulls.FLEXIBLE_REACHES)} arena radii)"
)
LIKELIHOOD_METHODS = (
    "Each subject's recall errors were fitted by maximum likelihood as a weighted sum of pulls "
    f"plus isotropic Student t noise ({NOISE_DF} degrees of freedom, scale fitted). The filter's "
    "pull was its recall less the studied point, averaged over runs. To test for clusters we added "
    "it to a flexible rival account, and compared its weight with zero by a two-sided t test "
    f"across subjects. The rival had {_FLEXIBLE}."
)
_READING = (
    "A gain is the log-likelihood less that of no pull, summed over subjects. The pulls are "
    "towards the middle (center), a fitted radius (radial), the last dot (previous), the mean of "
    f"earlier dots with a decay of {pulls.RECENCY_DECAY} (recency), and the dot's cluster by the "
    "true blocks (known) or by the filter (particles). AIC takes 1 off for each weight of each "
    "subject.",
    "Recency alone makes the filter add to radial, so the verdict rests on the flexible rival: "
    f"{_FLEXIBLE}. A pull towards several earlier dots, each only when near, can still pass for "
    "clusters.",
)


def verdict(tests: pd.DataFrame, subjects: int, *, brief: bool = False) -> str:
    """Whether clusters add to the flexible rival. `brief` leaves the estimates to the table."""
    test, rival = tests.iloc[-1], "a flexible account of radial bias and recency"
    gain = (
        f"gained {number(test['gain'], '.1f')} in log-likelihood (about "
        f"{CHANCE_GAIN * subjects:g} by chance)"
    )
    if math.isnan(test["t"]):
        return (
            f"Added to {rival}, the filter {gain}. Testing for clusters takes two or more subjects "
            "whose weights on it can be estimated and differ."
        )
    if test["adds"]:
        finding = f"Clusters added to {rival}"
    elif test["high"] < 0:
        finding = f"Beside {rival}, recall moved away from the clusters"
    else:
        finding = f"There was no reliable sign that clusters add to {rival}"
    if brief:
        return f"{finding} ({p_value(test['p'])})."
    return f"{finding}: the filter {gain}, with {_weight_words(test)}."


def _weight_words(test: pd.Series) -> str:
    if "pull" in test:
        size, spec = f"pull of {number(test['pull'], '.3f')} radii", ".3f"
    else:
        size, spec = f"weight of {number(test['weight'])}", ".2f"
    return (
        f"a mean {size}, 95% CI {interval(test['low'], test['high'], spec)}, "
        f"t({test['n'] - 1}) = {number(test['t'])}, {p_value(test['p'])}"
    )


def tests_table(name: str, title: str, tests: pd.DataFrame) -> Table:
    return Table(name, title, tests, {key: c for key, c in _TEST_COLUMNS.items() if key in tests})


def verdict_sentences(score: GroupScore) -> list[str]:
    sentences = [verdict(score.tests, len(score.subjects))]
    if PUBLISHED_STUDY in set(score.subjects["study"]):
        sentences.append(f"The default settings came from {PUBLISHED_STUDY}, so this is in-sample.")
    elif not score.tests["adds"].iloc[-1]:
        sentences.append(f"The default settings came from {PUBLISHED_STUDY}; others may do better.")
    return sentences


def accounts_sentences(result: ContextResult) -> list[str]:
    if (score := result.accounts) is None:
        return [NEEDS]
    gain = {name: number(gain, ".1f") for name, gain in score.accounts[["account", "gain"]].values}
    radial = score.tests.iloc[0]
    weight = "" if math.isnan(radial["t"]) else f" Beside that bias it had {_weight_words(radial)}."
    return [
        f"Over no pull, the log-likelihood of recall gained {gain['particles']} with the filter "
        f"alone, {gain['radial']} with a radial bias, {gain['radial+recency']} with that bias and "
        f"recency, and {gain['radial+particles']} with that bias and the filter.{weight}",
        *verdict_sentences(score),
    ]


def unscored_notes(subjects: int, scored: int) -> list[str]:
    if scored in (0, subjects):
        return []
    return [f"{NEEDS} The gains leave out {count(subjects - scored, 'subject')} of {subjects:,}."]


def _gains_chart(accounts: pd.DataFrame) -> Chart:
    """Each account's gain. Those that add to radial come under it, under shorter names."""
    accounts = accounts.sort_values(
        "account", key=lambda names: names.str.startswith("radial"), kind="stable"
    )
    rows, gain = np.arange(len(accounts))[::-1], accounts["gain"]
    names = accounts["account"].str.replace("radial+", "+ ").tolist()
    filtered = accounts["account"].str.endswith("particles").to_numpy()
    return Chart(
        "Gain over no pull",
        Axis("log-likelihood"),
        Axis("", (-0.5, len(rows) - 0.5), rows.tolist(), names),
        [
            Segments(np.zeros(len(rows)), rows, gain, rows, ink="muted"),
            Points(gain[~filtered], rows[~filtered], ink="plain"),
            Points(gain[filtered], rows[filtered], label="with the filter"),
        ],
    )


def _weights_chart(score: GroupScore) -> Chart:
    subjects, test = score.subjects, score.tests.iloc[-1]
    at, ends = np.arange(len(subjects)), [-0.5, len(subjects) - 0.5]
    who = [Subject(*row) for row in subjects[list(Subject._fields)].values]
    band = Band(ends, [test["low"]] * 2, [test["high"]] * 2, label="95% CI of the mean")
    return Chart(
        "Filter's weight beside flexible",
        Axis("subject", (ends[0], ends[1]), at.tolist(), subjects["subject"].tolist()),
        Axis("weight"),
        [
            *([] if math.isnan(test["t"]) else [band]),
            Rule(y=0, ink="muted"),
            Points(at, subjects["weight_beside_flexible"], subjects=who),
        ],
    )


def _tables(score: GroupScore) -> list[Table]:
    columns = {
        "account": Column("account"),
        "gain": Column("gain", ".1f"),
        "weights": Column("weights", "d"),
        "penalised_gain": Column("gain by AIC", ".1f"),
    }
    gains = {name: Column(name, ".1f") for name in ("radial", "flexible", "particles")}
    each = subject_columns(score.subjects["study"]) | gains | ADDED_COLUMNS
    return [
        Table("accounts", "Gain in log-likelihood over no pull", score.accounts, columns),
        tests_table("cluster_tests", "What the filter adds, and its mean weight", score.tests),
        Table(
            "subject_accounts",
            "Each subject's gains, and what the filter adds",
            score.subjects,
            each,
        ),
    ]


def accounts_section(
    result: ContextResult, caveats: Sequence[str] = (), *, brief: bool = False
) -> Section:
    """`brief` leads with the verdict alone, since the chart has the gains."""
    if (score := result.accounts) is None:
        return Section(TITLE, [NEEDS])
    summary = verdict_sentences(score) if brief else accounts_sentences(result)
    details = [
        *unscored_notes(len(result.fits), len(score.subjects)),
        *_READING,
        f"The test is of the filter at these settings, whose defaults came from {PUBLISHED_STUDY}. "
        "sweep fits α, ρ, σ and the particles to recall, and repeats it on held-out subjects.",
        *caveats,
    ]
    charts = [_gains_chart(score.accounts), _weights_chart(score)]
    return Section(TITLE, [" ".join(summary)], charts, _tables(score), details)
