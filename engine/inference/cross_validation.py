"""The likelihood of each trial under a fit that has not seen it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from wmtui.engine.fitting.fit import solve_together
from wmtui.engine.fitting.maxima import Problem
from wmtui.engine.fitting.table import CHUNK, Batch, batches_of, groups_for
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.trials import CELL, CircularTrials
from wmtui.engine.work import Progress, Runner, Work

FOLDS = 5


def assign_folds(trials: CircularTrials, by: Sequence[str], seed: int) -> Ints:
    """Each cell is dealt evenly among the folds, in an order that is the subject's own."""
    cell_of = trials.groups([*dict.fromkeys([*CELL, *by])]).of_rows
    folds = np.empty(len(trials), np.int64)
    for subject, rows in trials.subject_rows.items():
        shuffled = generator(seed, "folds", *subject).permutation(rows)
        dealt = shuffled[np.argsort(cell_of[shuffled], kind="stable")]
        folds[dealt] = np.arange(len(rows)) % FOLDS
    return folds


def cross_validate(
    trials: CircularTrials, choice: ModelChoice, by: Sequence[str], folds: Ints, runner: Runner
) -> Work[Floats]:
    """The held-out log-likelihood of each group that `fit_trials` would fit."""
    groups = groups_for(trials, choice.model, by)
    batches = batches_of(trials, choice.model, groups, CHUNK // FOLDS)
    tasks = ((batch, folds[rows]) for batch, rows in batches)
    found: list[float] = []
    stage = f"Cross-validating {choice.name}"
    for heights in runner.map(partial(_held_out, choice), tasks):
        found.extend(heights)
        yield Progress(len(found) / len(groups), stage, lambda: np.array(found))


def _held_out(choice: ModelChoice, task: tuple[Batch, Ints]) -> list[float]:
    batch, folds = task
    folds_of_groups, found = iter(np.split(folds, batch.offsets[1:-1])), []
    for problems in batch.problems(choice.model):
        groups = [(problem, next(folds_of_groups)) for problem in problems]
        heights = np.zeros(len(groups))
        for fold in range(FOLDS):
            fits = solve_together([_part(problem, own != fold) for problem, own in groups])
            heights += [
                _part(problem, own == fold).log_likelihood(fit.values)
                for (problem, own), fit in zip(groups, fits, strict=True)
            ]
        found += heights.tolist()
    return found


def _part(problem: Problem, rows: Bools) -> Problem:
    others = problem.non_target_errors
    others = None if others is None else others[rows]
    return Problem(problem.model, problem.errors[rows], problem.set_sizes[rows], others)
