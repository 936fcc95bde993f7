"""A specification and the trials made into a model, or refused if they cannot support it."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.space import space_of
from wmtui.engine.inference.conditions import levels_of
from wmtui.engine.models.model import Model
from wmtui.engine.multilevel.coding import Regressor, design_matrix, regressors_of
from wmtui.engine.multilevel.formula import Formula, Variable, default_formula, name_of
from wmtui.engine.multilevel.links import Links
from wmtui.engine.multilevel.model import Multilevel, Points
from wmtui.engine.multilevel.priors import parse_priors
from wmtui.engine.multilevel.specification import Specification, require_levels, standardised
from wmtui.engine.numerics.arrays import Ints
from wmtui.engine.trials import Groups, ModelledTrials
from wmtui.engine.trials.design import Design

FEWEST_SUBJECTS = 3
MOST_FIXED, MOST_VARYING, MOST_SUBJECT_EFFECTS = 256, 64, 12_000


def build(trials: ModelledTrials, stated: Specification) -> tuple[Multilevel, Ints]:
    """The model, and the row of it that each trial belongs to."""
    model, (factors, numeric) = stated.choice.model, stated.factors_and_covariates(trials)
    person = stated.person(trials, factors)
    if len(people := trials.groups(person)) < FEWEST_SUBJECTS:
        raise InputError(
            f"A multilevel model needs at least {FEWEST_SUBJECTS} subjects, and these data have "
            f"{len(people)}.",
            "See one subject's estimates with `fit {intervals}`.",
        )
    for name in factors:
        if name != "set_size":
            require_levels(trials, name, person)
    if not model.spans_set_sizes or any(each.column == "set_size" for each in numeric):
        factors = list(dict.fromkeys([*factors, "set_size"]))
    frame, covariates = trials.frame[list(dict.fromkeys([*person, *factors]))], {}
    for each in numeric:
        frame[str(each)], covariates[str(each)] = standardised(trials, each, people)
    groups = Groups.of(frame, list(frame.columns))
    counts = groups.keys.groupby(list(person), observed=True).nunique().max()
    within = frozenset(counts.index[counts > 1])

    non_targets = Design.of(trials, model.needs).non_target_counts
    set_sizes = tuple(map(int, levels_of(trials, "set_size")))
    _require_identified(model, set_sizes)
    links = Links.of(space_of(model, set_sizes, int(non_targets.max())))
    has_items = np.bincount(groups.of_rows, non_targets)[:, None] > 0
    is_shown = has_items | np.array([not each.needs_non_targets for each in model.parameters])
    estimated = is_shown & (links.lows < links.highs)
    rows = Points(groups.keys, people.of_rows[groups.order[groups.offsets[:-1]]], estimated)

    formulas = _formulas(stated, rows, within)
    fixed, varying, pairs = _regressors(formulas, model.names, rows, factors, within)
    _require_room(len(fixed), len(varying), len(people))
    priors, names = parse_priors(stated.priors), [formula.parameter for formula in formulas]
    if (spare := {name for name, _ in priors} - {"", *names}) and not stated.has_spare_priors:
        raise InputError(
            f"A prior is for {min(spare)}, and the model estimates {', '.join(names)}."
        )
    multilevel = Multilevel(
        choice=stated.choice,
        links=links,
        formulas=formulas,
        stated_formulas=tuple(each.text for each in stated.parsed.values()),
        stated_priors=priors,
        fixed=fixed,
        varying=varying,
        pairs=pairs,
        person=person,
        factors=tuple(factors),
        covariates=covariates,
        within=within,
        rows=rows,
        period=trials.common_period,
        has_mixed_periods=trials.has_mixed_periods,
    )
    return multilevel, groups.of_rows


def _require_identified(model: Model, set_sizes: Sequence[int]) -> None:
    """The prior would fill in what one set size cannot tell, and look like a finding."""
    names = (
        model.confounded(model.typical, set_sizes[0])
        if len(set_sizes) == 1 and model.confounded
        else ()
    )
    if names and not any(each.is_fixed for each in model.parameters if each.name in names):
        raise InputError(
            f"Set size {set_sizes[0]} alone cannot determine {' and '.join(names)} in "
            f"{model.name}.",
            f"Hold {names[-1]} at a value with {{fix}}, or choose another model.",
        )


def _formulas(stated: Specification, rows: Points, within: Collection[str]) -> tuple[Formula, ...]:
    """One for each parameter that is estimated."""
    model, given, formulas = stated.choice.model, stated.parsed, []
    by = list(dict.fromkeys(stated.by))
    if not model.spans_set_sizes and "set_size" not in (*by, *stated.covariates):
        by.append("set_size")
    for parameter, estimated in zip(model.parameters, rows.estimated.T, strict=True):
        if estimated.any():
            factors = [Variable(name) for name in by if rows.frame[name][estimated].nunique() > 1]
            variables = [factors, stated.covariate_variables]
            if parameter.shared:
                variables = [[v for v in own if str(v) not in within] for own in variables]
            default = default_formula(
                parameter.name, variables[0], variables[1], within, stated.correlated
            )
            formulas.append(given.pop(parameter.name, default))
    if given or not formulas:
        known = ", ".join(formula.parameter for formula in formulas) or "none"
        unknown = f"There is no {next(iter(given))!r} to give a formula. " if given else ""
        raise InputError(f"{unknown}The parameters that {model.name} estimates here: {known}.")
    return tuple(formulas)


def _regressors(
    formulas: Sequence[Formula],
    names: Sequence[str],
    rows: Points,
    factors: Sequence[str],
    within: Collection[str],
) -> tuple[tuple[Regressor, ...], tuple[Regressor, ...], Ints]:
    """Those of β, those of u, and the pairs of the latter that are correlated."""
    fixed, varying, blocks = list[Regressor](), list[Regressor](), list[str | None]()
    for formula in formulas:
        index = names.index(formula.parameter)
        frame = rows.frame[rows.estimated[:, index]]
        levels = {name: [*map(str, frame[name].sort_values().unique())] for name in factors}
        own, slopes = regressors_of(index, formula.terms, levels), list[Regressor]()
        for terms, block in formula.subject_terms:
            if between := [each for term in terms for each in term if str(each) not in within]:
                raise InputError(
                    f"In {formula.text!r}, {between[0]} never varies within a subject, so subjects "
                    "cannot differ in its effect. Take it out of the brackets."
                )
            slopes += (new := regressors_of(index, terms, levels))
            blocks += [block] * len(new)
        if not any(regressor.is_mean for regressor in own):
            raise InputError(f"{formula.text!r} needs an intercept, or a factor after its 0 +.")
        _require_room(len(own), len(slopes), 1)
        _require_full_rank(formula, own, frame)
        _require_full_rank(formula, slopes, frame)
        fixed, varying = fixed + own, varying + slopes
    pairs = [(i, j) for i, own in enumerate(blocks) for j in range(i) if own and own == blocks[j]]
    return tuple(fixed), tuple(varying), np.array(pairs, np.int64).reshape(-1, 2)


def _require_full_rank(formula: Formula, regressors: Sequence[Regressor], at: pd.DataFrame) -> None:
    matrix = design_matrix(regressors, at)
    # The diagonal of R is what each column adds to those before it.
    adds = np.zeros(len(regressors))
    adds[: len(matrix)] = np.abs(np.diagonal(np.linalg.qr(matrix, mode="r")))
    if (is_redundant := adds < 1e-7 * len(matrix) ** 0.5).any():
        term = name_of(regressors[int(is_redundant.argmax())].term)
        raise InputError(
            f"In {formula.text!r}, {term} cannot be told from the terms before it: some "
            "combination of levels has no trials, or one column follows from others.",
            "Leave one out, or choose the terms with {formula}.",
        )


def _require_room(fixed: int, varying: int, people: int) -> None:
    limits = {
        "population effects": (fixed, MOST_FIXED),
        "effects for each subject": (varying, MOST_VARYING),
        "subjects' effects in all": (varying * people, MOST_SUBJECT_EFFECTS),
    }
    for what, (count, limit) in limits.items():
        if count > limit:
            raise InputError(
                f"This model has at least {count:,} {what}, and the limit is {limit:,}.",
                "Name fewer factors, or choose fewer terms with {formula}.",
            )
