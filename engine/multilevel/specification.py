"""What the user states of a multilevel model, and the columns of the trials that it names."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.inference.conditions import describes_people, levels_of
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.multilevel.formula import (
    FUNCTIONS,
    MOST_VARIABLES,
    Formula,
    Variable,
    parse_formula,
)
from wmtui.engine.numerics.arrays import Bools, Floats
from wmtui.engine.numerics.statistics import standard_deviation
from wmtui.engine.trials import BLANK, SUBJECT, Groups, ModelledTrials

MOST_LEVELS = 16
_IN_TABLES = ("parameter", "median", "low", "high", "own", "typical", "centre", "statistic", "z")


class Covariate(NamedTuple):
    variable: Variable
    mean: float
    sd: float


@dataclass(frozen=True)
class Specification:
    """A parameter without a formula has the default one, from `by` and `covariates`."""

    choice: ModelChoice
    by: Sequence[str] = ()
    covariates: Sequence[str] = ()
    formulas: Sequence[str] = ()
    """Each may hold several, with commas between them."""
    priors: Sequence[str] = ()
    correlated: bool = False
    pairing: str = "auto"
    has_spare_priors: bool = False
    """Whether some may be for the parameters of another model."""

    @property
    def parsed(self) -> dict[str, Formula]:
        formulas = [parse_formula(part) for text in self.formulas for part in parts_of(text)]
        if len(by_name := {each.parameter: each for each in formulas}) < len(formulas):
            raise InputError("A parameter has two formulas. Keep one.")
        return by_name

    def rival(self, choice: ModelChoice, formulas: Sequence[str]) -> Self:
        """With another model or other formulas, and whatever else of this one still applies."""
        rival, names = replace(self, choice=choice, formulas=formulas), choice.model.names
        kept = [
            own.text for name, own in self.parsed.items() if name in names - rival.parsed.keys()
        ]
        return replace(rival, formulas=[*kept, *formulas], has_spare_priors=True)

    @property
    def variables(self) -> list[Variable]:
        """Those that are named, anywhere."""
        in_formulas = (each.variables for each in self.parsed.values())
        named = [*map(Variable, self.by), *self.covariate_variables]
        return list(dict.fromkeys(itertools.chain(named, *in_formulas)))

    @property
    def covariate_variables(self) -> list[Variable]:
        names = dict.fromkeys(self.covariates)
        return [Variable(name, "scale" if name == "set_size" else "") for name in names]

    def factors_and_covariates(self, trials: ModelledTrials) -> tuple[list[str], list[Variable]]:
        """A column of numbers is a factor if it is a condition, unless it is called a covariate."""
        known = (*trials.conditions, "set_size", "study", *trials.covariates, *trials.details)
        numeric = {*trials.covariates, *self.covariates} - {"set_size"}
        if len(variables := self.variables) > MOST_VARIABLES:
            raise InputError(f"A model takes at most {MOST_VARIABLES} factors and covariates.")
        for name, _ in variables:
            if name not in known:
                raise InputError(f"There is no column {name!r}. Choose from {', '.join(known)}.")
            if name in _IN_TABLES:
                raise InputError(f"The results have a column {name!r} too. Rename that column.")
            if name in self.by and name in (*trials.covariates, *self.covariates):
                raise InputError(f"{name} is a covariate.", "Name it with {covariate} alone.")
        covariates = [each for each in variables if each.function or each.column in numeric]
        return [each.column for each in variables if each not in covariates], covariates

    def complete(self, trials: ModelledTrials) -> Bools:
        """The trials that have a level of every factor."""
        factors, _ = self.factors_and_covariates(trials)
        return np.asarray((trials.frame[factors] != BLANK).all(axis=1))

    def person(self, trials: ModelledTrials, factors: Sequence[str]) -> tuple[str, ...]:
        """The columns that tell people apart, with any groups that were each numbered from 1."""
        groups = [
            name
            for name in factors
            if describes_people(name, levels_of(trials, name))
            if len(trials.groups([*SUBJECT, name])) > len(trials.subjects)
        ]
        if groups and self.pairing == "auto":
            raise InputError(
                f"{groups[0]} sounds like a kind of person, yet the same identifiers occur at "
                "several of its levels.",
                "Give {pairing} independent if each group was numbered by itself, or {pairing} "
                "paired if they are the same people.",
            )
        if self.pairing != "independent":
            return SUBJECT
        if not groups and len(factors) > 1:
            raise InputError(
                f"It is not clear which of {', '.join(factors)} has different people at each "
                "level. Give each person an identifier of their own in the file."
            )
        return tuple(dict.fromkeys([*SUBJECT, *(groups or factors)]))


def parts_of(text: str) -> list[str]:
    """What stands between its commas."""
    return [part.strip() for part in re.findall(r"(?:`[^`]*`|[^,])+", text) if part.strip()]


def require_levels(trials: ModelledTrials, name: str, person: Sequence[str]) -> None:
    """Refuses a factor with too few or too many levels, or a level that one person alone has."""
    people = trials.groups([*dict.fromkeys([*person, name])]).keys[name].astype(str).value_counts()
    if not 2 <= len(people) <= MOST_LEVELS:
        raise InputError(
            f"A factor takes 2 to {MOST_LEVELS} levels, and {name} has {len(people)} here.",
            "Leave it out, or give a column of numbers to {covariate}.",
        )
    if people.min() < 2:
        raise InputError(
            f"Only one subject has {name} = {people.idxmin()}, so its effect cannot be told from "
            "that subject's own.",
            "Leave that level out, or give a column of numbers to {covariate}.",
        )


def standardised(
    trials: ModelledTrials, variable: Variable, people: Groups
) -> tuple[Floats, Covariate]:
    """Each trial's value. The mean and SD are across people if each has one value, else trials."""
    column, function = variable
    is_set_size = column == "set_size"
    values = trials.frame[column].to_numpy(np.float64) if is_set_size else trials.covariate(column)
    if (gaps := ~np.isfinite(values)).any():
        raise InputError(
            f"The covariate {column} has no value on {gaps.sum():,} trials, the first of them from "
            f"subject {trials.frame['subject'].iloc[int(gaps.argmax())]}.",
            "Fill the gaps, or leave those subjects out with {exclude}.",
        )
    with np.errstate(divide="ignore", invalid="ignore"):
        values = FUNCTIONS[function](values) if function else values
    if not np.isfinite(values).all():
        raise InputError(f"{variable} is undefined where {column} is zero or negative.")
    firsts = values[people.order[people.offsets[:-1]]]
    sample = firsts if (firsts[people.of_rows] == values).all() else values
    covariate = Covariate(variable, float(sample.mean()), float(standard_deviation(sample)))
    if not covariate.sd > 0:
        raise InputError(f"The covariate {column} never varies here. Leave it out.")
    return (values - covariate.mean) / covariate.sd, covariate
