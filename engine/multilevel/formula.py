"""Formulas in lme4's notation, as in `kappa ~ group * cue + (cue || subject)`.

Nothing in one is ever evaluated. Its variables are replaced by placeholders, and formulaic only
expands the operators between them.
"""

import itertools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from wmtui.engine.errors import InputError

FUNCTIONS = {"log": np.log, "sqrt": np.sqrt, "scale": np.positive}
"""Each makes a covariate of a column. Every covariate is then standardised."""
MOST_VARIABLES = 8
_LONGEST = 1000
_NAME = r"`[^`]+`|[^\W\d][\w.]*"
_VARIABLE = re.compile(rf"(?:([\w.]+)\s*\(\s*({_NAME})\s*\))|({_NAME})")
_PLACEHOLDERS = re.compile(r"(?:v\d+\b(?!\s*\()|[01]\b|\^\s*2\b|\*(?!\*)|[-+:/()\s])*")
_SUBJECT_TERMS = re.compile(
    r"(?:^|\+)\s*\(((?:[^()|]|\((?:[^()|]|\([^()|]*\))*\))*)\|(\||\s*\w+\s*\||)([^()|]*)\)"
)


class Variable(NamedTuple):
    column: str
    function: str = ""

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function else self.column


Term = tuple[Variable, ...]
"""The intercept is the empty term."""


def name_of(term: Term) -> str:
    return ":".join(map(str, term)) or "intercept"


class SubjectTerms(NamedTuple):
    terms: tuple[Term, ...]
    block: str | None
    """Effects with the same block are correlated. None leaves them all uncorrelated."""


class Formula(NamedTuple):
    text: str
    parameter: str
    terms: tuple[Term, ...]
    subject_terms: tuple[SubjectTerms, ...]

    @property
    def variables(self) -> list[Variable]:
        terms = itertools.chain(self.terms, *(group.terms for group in self.subject_terms))
        return list(dict.fromkeys(itertools.chain(*terms)))


def default_formula(
    parameter: str,
    factors: Sequence[Variable],
    covariates: Sequence[Variable],
    within: Collection[str],
    correlated: bool,
) -> Formula:
    """The factors fully crossed, plus the covariates, with a slope for what varies `within`."""

    def crossed(factors: Sequence[Variable], covariates: Sequence[Variable]) -> tuple[Term, ...]:
        sizes = range(len(factors) + 1)
        terms = [term for size in sizes for term in itertools.combinations(factors, size)]
        return tuple(sorted([*terms, *((each,) for each in covariates)], key=len))

    def written(factors: Sequence[Variable], covariates: Sequence[Variable]) -> str:
        parts = [" * ".join(map(_quoted, factors)), *map(_quoted, covariates)]
        return " + ".join(filter(None, parts)) or "1"

    slopes = [[each for each in own if str(each) in within] for own in (factors, covariates)]
    bar = "|" if correlated or not any(slopes) else "||"
    text = f"{parameter} ~ {written(factors, covariates)} + ({written(*slopes)} {bar} subject)"
    subject_terms = SubjectTerms(crossed(*slopes), parameter if correlated else None)
    return Formula(text, parameter, crossed(factors, covariates), (subject_terms,))


def _quoted(variable: Variable) -> str:
    if re.fullmatch(_NAME, variable.column):
        return str(variable)
    return str(variable._replace(column=f"`{variable.column}`"))


def parse_formula(text: str) -> Formula:
    text = " ".join(text.split())
    parameter, tilde, right = (part.strip() for part in text.partition("~"))
    if not (tilde and right) or len(text) > _LONGEST:
        raise _unreadable(text)
    groups = []
    for index, (inside, label, unit) in enumerate(_SUBJECT_TERMS.findall(right)):
        if unit.strip() != "subject":
            raise InputError(f"In {text!r}, effects can vary by subject only: (1 | subject).")
        block = None if label == "|" else label.strip("| ") or f"{parameter} {index}"
        groups.append(SubjectTerms(_terms(inside, text), block))
    return Formula(text, parameter, _terms(_SUBJECT_TERMS.sub("", right), text), tuple(groups))


def _terms(expression: str, text: str) -> tuple[Term, ...]:
    import formulaic

    placeholders: dict[Variable, str] = {}

    def placeholder(found: re.Match[str]) -> str:
        if found[1] and found[1] not in FUNCTIONS:
            raise _unreadable(text)
        variable = Variable((found[2] or found[3]).strip("`"), found[1] or "")
        return placeholders.setdefault(variable, f"v{len(placeholders)}")

    plain = _VARIABLE.sub(placeholder, expression)
    if not _PLACEHOLDERS.fullmatch(plain):
        raise _unreadable(text)
    if len(placeholders) > MOST_VARIABLES:
        raise InputError(f"A formula takes at most {MOST_VARIABLES} variables: {text!r}.")
    variables = {name: variable for variable, name in placeholders.items()}
    try:
        return tuple(
            tuple(variables[factor.expr] for factor in term.factors if factor.expr != "1")
            for term in formulaic.Formula(plain)
        )
    except (formulaic.errors.FormulaicError, KeyError):
        raise _unreadable(text) from None


def _unreadable(text: str) -> InputError:
    return InputError(
        f"Cannot read the formula {text[:200]!r}. Write one like 'kappa ~ group * cue + (cue || "
        f"subject)', with the operators + - * : / and ^2, and no function but "
        f"{', '.join(FUNCTIONS)}."
    )
