"""What the planning analyses check alike."""

from collections.abc import Sequence
from dataclasses import replace

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.settings import fields_of
from wmtui.tui.analyses.modelling.choices import ModelSettings, choice_of, require_non_targets
from wmtui.tui.document.report import Report


def usable_choice(name: str, settings: ModelSettings, dataset: Dataset | None) -> ModelChoice:
    if dataset and name == "swap":
        require_non_targets(dataset, "The swap model")
    return choice_of(name, settings, dataset)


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


def with_note(report: Report, note: str | None) -> Report:
    return replace(report, notes=[note, *report.notes]) if note else report
