"""The likelihood of each trial under a fit that has not seen it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from wmtui.engine.fitting.fit import fit_batch
from wmtui.engine.fitting.problem import Batch
from wmtui.engine.fitting.table import CHUNK, batches_of, groups_for
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.trials import CELL, ModelledTrials
from wmtui.engine.work import Progress, Runner, Work

FOLDS = 5


def assign_folds(trials: ModelledTrials, by: Sequence[str], seed: int) -> Ints:
    """Each cell is dealt evenly among the folds, in an order that is the subject's own."""
    cell_of = trials.groups([*dict.fromkeys([*CELL, *by])]).of_rows
    folds = np.empty(len(trials), np.int64)
    for subject, rows in trials.subject_rows.items():
        shuffled = generator(seed, "folds", *subject).permutation(rows)
        dealt = shuffled[np.argsort(cell_of[shuffled], kind="stable")]
        folds[dealt] = np.arange(len(rows)) % FOLDS
    return folds


def cross_validate(
    trials: ModelledTrials, choice: ModelChoice, by: Sequence[str], folds: Ints, runner: Runner
) -> Work[Floats]:
    """The held-out log-likelihood of each group that `fit_trials` would fit."""
    groups = groups_for(trials, choice.model, by)
    batches = batches_of(trials, choice.model, groups, CHUNK // FOLDS)
    tasks = ((batch, folds[rows]) for batch, rows in batches)
    found: list[float] = []
    stage = f"Cross-validating {choice.name}"
    for log_likelihoods in runner.map(partial(_held_out, choice), tasks):
        found.extend(log_likelihoods)
        yield Progress(len(found) / len(groups), stage, lambda: np.array(found))


def _held_out(choice: ModelChoice, task: tuple[Batch, Ints]) -> Floats:
    (batch, folds), model = task, choice.model
    values, fit_of_trial = np.empty((len(folds), len(model.names))), batch.fit_of_trial
    for fold in range(FOLDS):
        trained = fit_batch(model, batch.select(folds != fold))
        values[folds == fold] = trained.values[fit_of_trial[folds == fold]]
    each = model.log_likelihoods(values, batch.design, batch.errors)
    return np.asarray(np.bincount(fit_of_trial, each))
