"""Names for a multilevel model's terms, conditions, differences and Bayes factors."""

from collections.abc import Iterable

from wmtui.engine.multilevel.bayes_factors import LARGEST
from wmtui.engine.multilevel.links import LINK_NAMES, link_of
from wmtui.engine.multilevel.means import Difference
from wmtui.engine.multilevel.model import Multilevel
from wmtui.tui.document.wording import UNDEFINED, column_name, level_phrase


def shown_factors(multilevel: Multilevel) -> list[str]:
    """Those with several levels. Set size comes first, so that it runs along x."""
    varying = [name for name in multilevel.factors if multilevel.rows.frame[name].nunique() > 1]
    return sorted(varying, key=lambda name: name != "set_size")


def conditions(multilevel: Multilevel, is_brief: bool = False) -> list[str]:
    """The name of each, in the order of the means and the checks."""
    factors, cells = shown_factors(multilevel), multilevel.grouped(multilevel.factors)[0].frame
    if is_brief and len(factors) > 2:
        return [", ".join(map(str, row)) for row in cells[factors].to_numpy()]
    return [at(zip(factors, row, strict=True)) or "all trials" for row in cells[factors].to_numpy()]


def at(levels: Iterable[tuple[str, object]]) -> str:
    return ", ".join(level_phrase(name, str(level)) for name, level in levels)


def crossed(columns: Iterable[str]) -> str:
    return " × ".join(map(column_name, columns))


def subtraction(difference: Difference, multilevel: Multilevel) -> str:
    """As in `retro − none`, or `(young − old) × (retro − none)`."""
    parts = [
        f"{level_phrase(name, later)} − {earlier}"
        if later
        else f"+{multilevel.covariates[name].sd:.3g} {name}"
        for name, later, earlier in difference.between
    ]
    return " × ".join(f"({part})" for part in parts) if len(parts) > 1 else parts[0]


def link_scale(multilevel: Multilevel, parameter: str) -> str:
    """As in "log κ"."""
    own = multilevel.model.parameters[multilevel.model.names.index(parameter)]
    return f"{LINK_NAMES[link_of(own)]} {own.label}".strip()


def ratio(value: float) -> str:
    """A Bayes factor, to the two digits that the draws support."""
    if value >= LARGEST:
        return f">{LARGEST:.0f}"
    return f"{float(f'{value:.2g}'):g}" if value > 0 else UNDEFINED


def bayes_factor(bf10: float, for_none: bool = False) -> str:
    text = ratio(1 / bf10 if for_none else bf10)
    return f"BF{'01' if for_none else '10'} {'> ' + text[1:] if text[0] == '>' else '= ' + text}"
