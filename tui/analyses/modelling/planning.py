"""What the planning analyses check alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.settings import fields_of
from wmtui.engine.simulation.population import Population
from wmtui.engine.simulation.stated import stated_values
from wmtui.tui.analyses.modelling.choices import AUTO, ModelSettings, names_for
from wmtui.tui.analyses.modelling.phrases import FULL_CIRCLE
from wmtui.tui.analyses.modelling.stated import parse, parse_spreads
from wmtui.tui.document.report import Report

S = TypeVar("S", bound=ModelSettings)


def stated_population(
    choice: ModelChoice,
    set_sizes: Sequence[int],
    period: int,
    parameters: Sequence[str],
    spreads: Sequence[str],
) -> Population:
    model, sizes = choice.model, distinct_set_sizes(set_sizes)
    stated = parse(parameters, model.quantities, "--parameter")
    values = stated_values(model, stated, len(sizes), period)
    return Population(choice, period, sizes, values[None], parse_spreads(spreads, model))


def with_usual_model(settings: S, dataset: Dataset) -> S:
    """Data that are set aside still say which kind of response is meant."""
    own: Any = settings
    return replace(own, model=names_for(dataset)[0]) if own.model == AUTO else settings


def distinct_set_sizes(set_sizes: Sequence[int]) -> tuple[int, ...]:
    """Values are stated in the set sizes' order, so that order must leave no doubt."""
    if list(set_sizes) != sorted(set(set_sizes)):
        raise InputError("--set-sizes must rise without repeats, as in 1,2,4,6.")
    return tuple(set_sizes)


def refuse_unused(settings: ModelSettings, names: Sequence[str], reason: str) -> None:
    """A setting that would change nothing is more likely a mistake than a wish."""
    for field in fields_of(type(settings)):
        if field.name in names and getattr(settings, field.name) != field.default:
            raise InputError(f"{field.option} {reason}")


def with_data_note(report: Report, dataset: Dataset | None, set_aside: str) -> Report:
    """`set_aside` is what was stated in place of the data, as in "The design is", if anything."""
    if dataset and set_aside:
        return replace(
            report, notes=[f"{set_aside} stated, so {dataset.name} plays no part.", *report.notes]
        )
    if dataset and dataset.modelled.has_mixed_periods:
        return replace(report, notes=[FULL_CIRCLE, *report.notes])
    return report
