"""How models, their quantities and their flags are named and explained."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd

from wmtui.datasets.dataset import Dataset
from wmtui.engine.fitting import rules
from wmtui.engine.fitting.flags import LEAST_TRIALS, Doubt, Flag, Status
from wmtui.engine.fitting.rules import CLOSE
from wmtui.engine.fitting.table import Fits
from wmtui.engine.inference.conditions import pooled_conditions
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import DEGREES, Quantity
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.models.similarity import Similarity
from wmtui.engine.trials import ChangeTrials, ModelledTrials
from wmtui.engine.trials.design import DISTANCES, NON_TARGETS
from wmtui.tui.document.report import Column
from wmtui.tui.document.wording import column_listing, column_name, count, listing, number

CRITERIA = {"aic": "AIC", "bic": "BIC", "cv_deviance": "CV deviance"}
_FLAGS = {
    Flag.RIVAL_MAXIMUM: "another maximum lies within 2 log-likelihood units, so rather different "
    "values fit about as well",
    Flag.FLAT_PEAK: "the best peak is too flat to tell well from guesses, so the share of guesses "
    "rests on the model's assumptions",
    Flag.TOO_FEW_TRIALS: f"under {LEAST_TRIALS} trials, so no estimates are given",
    Flag.GUESSING: "within 3 log-likelihood units of pure guessing (7 with a bias), so any memory "
    "may be chance, and its precision is left out of the means",
}
_STATUSES = {
    Status.AT_BOUND: "{} is at a limit of its range, and the true value may lie beyond it",
    Status.UNIDENTIFIED: "these trials cannot determine {}, so no estimate of it is given",
    Status.IMPRECISE: "these trials leave {} very uncertain, so trust the estimate only in a mean "
    "over subjects (--intervals gives its range)",
}
_OPTIONS = {NON_TARGETS: "--non-targets", DISTANCES: "--non-targets, and --places or --distances"}


def remedy(lacking: str, dataset: Dataset) -> str:
    """A sentence, after a space, for data that lack what a model needs."""
    if lacking != NON_TARGETS and not dataset.trials.is_whole:
        return " An earlier wmtui stored these data without that, so import or fetch them again."
    if lacking in _OPTIONS:
        return f" If the file holds them, name their columns with {_OPTIONS[lacking]}."
    return ""


def spec(quantity: Quantity) -> str:
    if quantity.unit == DEGREES:
        return ".1f"
    return ".3f" if quantity.is_probability else ".2f"


def titled(quantity: Quantity) -> str:
    return f"{quantity.label} ({quantity.unit})" if quantity.unit else quantity.label


def heading(quantity: Quantity) -> str:
    name = quantity.short_name or quantity.name
    return f"{name} (°)" if quantity.unit == DEGREES else name


def amount(quantity: Quantity, value: float) -> str:
    return number(value, spec(quantity)) + (DEGREES if quantity.unit == DEGREES else "")


def additions(choice: ModelChoice, period: int = 360) -> str:
    """As in " with a constant bias", or nothing. `period` is that of the data."""
    model, added = choice.model, []
    if choice.bias:
        added.append("a constant bias")
    if choice.swaps:
        added.append("swaps")
    if choice.attraction:
        added.append("a bias of fitted amplitude")
    added += [_fixed(model, name, period) for name, _ in choice.fixed]
    if choice.shared:
        labels = (model.quantities[name].label for name in choice.shared)
        added.append(f"{listing(labels)} shared within subjects")
    return f" with {listing(added)}" if added else ""


def _fixed(model: Model, name: str, period: int) -> str:
    """As in "κ fixed at 15.1 (SD 15°)"."""
    estimates = model.estimates(model.typical, period)

    def value(quantity: Quantity) -> str:
        return f"{estimates[quantity.name]:.4g}{DEGREES if quantity.unit == DEGREES else ''}"

    implied = [each for each in model.derived if each.of == (name,) and each.unit]
    others = "".join(f" ({each.label} {value(each)})" for each in implied)
    return f"{model.quantities[name].label} fixed at {value(model.quantities[name])}{others}"


def additions_to(fits: Fits) -> str:
    return additions(fits.choice, int(fits.periods.max()))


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
    margin = rules.margin(model)
    for index, least in rules.flattest_peaks(model).items():
        yield (
            f"A flat peak mimics guessing, so {model.parameters[index].label} was kept at "
            f"{least:g} or above in fits within {margin:g} log-likelihood units "
            f"of uniform responding, and in those within {margin + rules.WEAK_EVIDENCE:g} if "
            f"that cost no more than {CLOSE:g}."
        )
    if rules.free_bias(model):
        yield (
            f"A fit within {margin:g} units of uniform responding had its bias "
            f"kept within {rules.LARGEST_BIAS:g}° of the full circle."
        )


def to_fit_by(trials: ModelledTrials, conditions: Sequence[str]) -> list[str]:
    """Without any that stands for the base rates, which their models keep apart by themselves."""
    if isinstance(trials, ChangeTrials):
        return [name for name in conditions if name not in trials.base_rate_conditions]
    return list(conditions)


def pooling_note(trials: ModelledTrials, by: Sequence[str]) -> list[str]:
    pooled = column_listing(to_fit_by(trials, pooled_conditions(trials, by)))
    note = f"Trials are pooled over {pooled}. --by COLUMN fits each level separately."
    return [note] if pooled else []


def flag_notes(counts: Mapping[Doubt, int]) -> list[str]:
    """What each flag that occurs means, with how often it does."""
    return [
        f"{doubt} ({count(times, 'fit')}): {_meaning(doubt)}." for doubt, times in counts.items()
    ]


def _meaning(doubt: Doubt) -> str:
    if isinstance(doubt.reason, Flag):
        return _FLAGS[doubt.reason]
    return _STATUSES[doubt.reason].format(doubt.parameter)
