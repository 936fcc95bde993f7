"""How models, their quantities and their flags are named and explained."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from wmtui.engine.fitting import guessing
from wmtui.engine.fitting.flags import LEAST_TRIALS
from wmtui.engine.fitting.mixture.search import CLOSE
from wmtui.engine.fitting.table import Fits
from wmtui.engine.inference.conditions import pooled_conditions
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import DEGREES, Quantity
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.models.similarity import Similarity
from wmtui.engine.trials import CircularTrials
from wmtui.tui.document.report import Column
from wmtui.tui.document.wording import column_listing, column_name, count, listing, number

CRITERIA = {"aic": "AIC", "bic": "BIC", "cv_deviance": "CV deviance"}
_FLAGS = {
    "rival-maximum": "another maximum lies within 2 log-likelihood units, so rather different "
    "values fit about as well",
    "flat-peak": "the best peak is too flat to tell well from guesses, so the share of guesses "
    "rests on the model's assumptions",
    "too-few-trials": f"under {LEAST_TRIALS} trials, so no estimates are given",
    "guessing": "within 3 log-likelihood units of pure guessing (7 with a bias), so any memory "
    "may be chance, and its precision is left out of the means",
}


def spec(quantity: Quantity) -> str:
    if quantity.unit == DEGREES:
        return ".1f"
    return ".3f" if quantity.name.startswith(("p_", "swap_")) else ".2f"


def titled(quantity: Quantity) -> str:
    return f"{quantity.label} ({quantity.unit})" if quantity.unit else quantity.label


def heading(quantity: Quantity) -> str:
    name = quantity.name.removeprefix("similarity_")  # or the flags would not fit in 80 columns
    return f"{name} (°)" if quantity.unit == DEGREES else name


def amount(quantity: Quantity, value: float) -> str:
    return number(value, spec(quantity)) + DEGREES * (quantity.unit == DEGREES)


def leading_quantities(model: Model) -> list[Quantity]:
    """The headline without those that only restate another."""
    restated = {"p_guess", *["kappa"] * ("sd" in model.headline)}
    return [model.quantities[name] for name in model.headline if name not in restated]


def additions(choice: ModelChoice) -> str:
    """As in " with a constant bias", or nothing."""
    added = ["a constant bias"] * choice.bias + ["swaps"] * choice.swaps
    return f" with {listing(added)}" if added else ""


def split_by(fits: Fits) -> str:
    """As in "subject, set size and cue"."""
    sizes = ["set_size"] if fits.splits_set_sizes else []
    return column_listing(["subject", *sizes, *fits.conditions])


def key_columns(frame: pd.DataFrame, conditions: Iterable[str]) -> dict[str, Column]:
    """The columns that say whose a row is. One study needs no column."""
    studies = (
        {"study": Column("study")} if "study" in frame and frame["study"].nunique() > 1 else {}
    )
    others = {
        "subject": "subject",
        "set_size": "N",
        **{name: column_name(name) for name in conditions},
    }
    return studies | {name: Column(title) for name, title in others.items() if name in frame}


def similarity_note(choices: Iterable[ModelChoice]) -> list[str]:
    return [
        f"{_similarity_source(similarity)} Its d′ assumes {similarity.options} options with "
        "independent noise, and is not the correlated-noise d′ of Schurgin et al. (2020)."
        for choice in choices
        if (similarity := choice.similarity) and not similarity.distances
    ]


def _similarity_source(similarity: Similarity) -> str:
    if similarity.is_fitted:
        return (
            "tcc's similarity function is fitted to each subject, where the paper measures it "
            "(--similarity). Its width and smoothing trade off, so read neither alone."
        )
    return (
        f"tcc uses a stand-in for the similarity function, exp(−|x|/{similarity.width:g}°) on the "
        "full circle, which can fit much worse than a fitted or measured one."
    )


def flat_peak_rule(model: Model) -> Iterator[str]:
    """For a methods section: how guesses were kept from passing for memory."""
    if (index := guessing.peak_position(model)) is not None:
        parameter, margin = model.parameters[index], guessing.margin(model)
        yield (
            f"A flat peak mimics guessing, so {parameter.label} was kept at "
            f"{parameter.flattest_peak:g} or above in fits within {margin:g} log-likelihood units "
            f"of uniform responding, and in those within {margin + guessing.WEAK_EVIDENCE:g} if "
            f"that cost no more than {CLOSE:g}."
        )
    if "bias" in model.roles:
        yield (
            f"A fit within {guessing.margin(model):g} units of uniform responding had its bias "
            f"kept within {guessing.LARGEST_BIAS:g}° of the full circle."
        )


def pooling_note(trials: CircularTrials, by: Sequence[str]) -> list[str]:
    pooled = column_listing(pooled_conditions(trials, by))
    note = f"Trials are pooled over {pooled}. --by COLUMN fits each level separately."
    return [note] if pooled else []


def flag_notes(flags: "pd.Series[str]") -> list[str]:
    """What each flag that occurs means, with how often it does."""
    counts: dict[str, int] = {}
    for words, times in flags.value_counts().items():
        for word in str(words).split():
            counts[word] = counts.get(word, 0) + times
    return [f"{word} ({count(times, 'fit')}): {_meaning(word)}." for word, times in counts.items()]


def _meaning(flag: str) -> str:
    name = flag.partition("-")[0]
    if flag.endswith("-at-bound"):
        return f"{name} is at a limit of its range, and the true value may lie beyond it"
    if flag.endswith("-unidentified"):
        return f"these trials cannot determine {name}, so no estimate of it is given"
    if flag.endswith("-imprecise"):
        return (
            f"these trials leave {name} very uncertain, so trust the estimate only in a mean over "
            "subjects (--intervals gives its range)"
        )
    return _FLAGS[flag]
