"""Phrases that the planning reports share."""

from collections.abc import Collection, Iterable, Sequence

from wmtui.engine.inference.factors import Factor
from wmtui.engine.models.parameters import DEGREES, Quantity
from wmtui.engine.models.registry import ModelChoice
from wmtui.tui.analyses.modelling.wording import additions, spec
from wmtui.tui.document.wording import column_name, level_phrase, number, set_size_phrase

FULL_CIRCLE = (
    "The studies differ in period, so angles are in degrees of the full circle, with "
    "orientations doubled."
)


def named(quantity: Quantity) -> str:
    """In a sentence, where a bare "SD" could be taken for the SD across subjects."""
    return f"{quantity.qualifier} {quantity.label}".strip()


def opening(text: str) -> str:
    """With a capital, unless it starts with a Greek letter, whose capital is another symbol."""
    return text[0].upper() + text[1:] if text[0].isascii() else text


def change_spec(quantity: Quantity) -> str:
    """A difference is smaller than the values, and needs one more decimal."""
    return ".2f" if quantity.unit == DEGREES else spec(quantity)


def change(quantity: Quantity, value: float, sign: str = "") -> str:
    return number(value, sign + change_spec(quantity)) + (
        DEGREES if quantity.unit == DEGREES else ""
    )


def model_phrase(choice: ModelChoice) -> str:
    return f"the {choice.name} model{additions(choice)} ({choice.model.source})"


def at_each(set_sizes: Sequence[int]) -> str:
    return f"at {'each of ' if len(set_sizes) > 1 else ''}{set_size_phrase(set_sizes)}"


def factor_name(factor: Factor) -> str:
    return column_name(factor.name)


def level_name(factor: Factor, index: int) -> str:
    return level_phrase(factor.name, factor.levels[index])


def factor_column(name: str, taken: Collection[str]) -> str:
    """A factor's column in a table that may have one of its name already."""
    return f"factor_{name}" if name in (*taken, "centre", "model") else name


def crossed(columns: Iterable[str]) -> str:
    """As in "group × cue"."""
    return " × ".join(map(column_name, columns))


def difference_name(factors: Sequence[Factor]) -> str:
    """As in "retro − neutral", or "(young − old) × (retro − neutral)" for several."""
    each = [f"{level_name(factor, 1)} − {level_name(factor, 0)}" for factor in factors]
    return each[0] if len(each) == 1 else " × ".join(f"({one})" for one in each)
