"""Every bias that is asked for, in each study and condition, with its permutation test."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.inference.biases.amplitude import Regression, permutation_p
from wmtui.engine.inference.biases.angles import angles_of, column_period, require_usable
from wmtui.engine.inference.biases.estimate import Estimate, estimate
from wmtui.engine.inference.biases.sample import sample_of
from wmtui.engine.inference.biases.settings import (
    NON_TARGET,
    PREVIOUS,
    TARGET,
    BiasSettings,
)
from wmtui.engine.inference.biases.unshrinking import unshrunk
from wmtui.engine.trials import CircularTrials
from wmtui.engine.work import Progress, Runner, Work, nested

USUAL = (PREVIOUS, TARGET, NON_TARGET)
_ESTIMATING = 0.3


class Topic(NamedTuple):
    """What is measured, and in which trials."""

    against: str
    study: str
    levels: tuple[str, ...] = ()
    of_spread: bool = False
    """Whether it is about the size of the errors, and not their direction."""


class Refusal(NamedTuple):
    """What the data cannot show, and why."""

    topic: Topic
    error: InputError


@dataclass(frozen=True, eq=False)
class Bias:
    topic: Topic
    estimate: Estimate
    column_period: float
    """One cycle of a recorded angle, as it was read."""
    p: float = np.nan
    """Of the permutation test, once that has run."""


@dataclass(frozen=True, eq=False)
class Biases:
    by: tuple[str, ...]
    biases: tuple[Bias, ...] = ()
    refusals: tuple[Refusal, ...] = ()


def find_biases(trials: CircularTrials, settings: BiasSettings, runner: Runner) -> Work[Biases]:
    """Studies are kept apart, since their stimuli differ. All estimates come before any test."""
    yield Progress(0.0, "Finding the angles")
    wanted = tuple(dict.fromkeys(settings.against)) or USUAL
    require_usable(trials, wanted, settings)
    result, regressions = Biases(_factors(trials, settings.by)), list[Regression]()
    studies = trials.groups(["study"])
    for step, (against, index) in enumerate(itertools.product(wanted, range(len(studies)))):
        study = trials.select(studies.rows(index))
        done = _ESTIMATING * step / (len(wanted) * len(studies))
        work = _in_study(study, against, result.by, settings, runner)
        fitted, refusals = yield from nested(work, done, done)
        regressions += fitted.values()
        result = Biases(result.by, (*result.biases, *fitted), (*result.refusals, *refusals))
        yield Progress(done, "Estimating", partial(replace, result) if result.biases else None)
    _require_results(result, settings.against)
    biases, edges = list(result.biases), np.linspace(_ESTIMATING, 1, len(regressions) + 1).tolist()
    for index, regression in enumerate(regressions):
        test = permutation_p(regression, settings.permutations, settings.seed, runner)
        p = yield from nested(test, edges[index], edges[index + 1])
        biases[index] = replace(biases[index], p=p)
        yield Progress(edges[index + 1], "Permuting", partial(replace, result, biases=(*biases,)))


def _factors(trials: CircularTrials, by: Sequence[str]) -> tuple[str, ...]:
    known = (*trials.conditions, "set_size")
    if unknown := [name for name in by if name not in (*known, "study")]:
        raise InputError(f"There is no condition {unknown[0]!r}. Choose from {', '.join(known)}.")
    return tuple(dict.fromkeys(name for name in by if name != "study"))


def _in_study(
    study: CircularTrials, against: str, by: Sequence[str], settings: BiasSettings, runner: Runner
) -> Work[tuple[dict[Bias, Regression], list[Refusal]]]:
    """The angles come first, so that the trial before may be of any condition."""
    fitted, refusals = dict[Bias, Regression](), list[Refusal]()
    try:
        angles, cycle = angles_of(study, against, settings), column_period(study, against, settings)
    except InputError as error:
        refusals.append(Refusal(Topic(against, study.studies[0]), error))
    cells = study.groups(["study", *by])
    for index, (name, *levels) in enumerate([] if refusals else cells.keys.astype(str).to_numpy()):
        topic, rows = Topic(against, name, tuple(levels)), cells.rows(index)
        try:
            own = study.select(rows), angles[rows]
            sample = yield from nested(sample_of(*own, against, settings, runner), 0, 0)
            for of_spread in (False, True) if against == TARGET else (False,):
                topic = topic._replace(of_spread=of_spread)
                work = estimate(sample, against, settings, of_spread)
                found, regression = yield from nested(work, 0, 0)
                if against == NON_TARGET:
                    found = yield from nested(unshrunk(found, *own, settings, runner), 0, 0)
                fitted[Bias(topic, found, cycle)] = regression
        except InputError as error:
            refusals.append(Refusal(topic, error))
    yield Progress(1.0, "Estimating", lambda: (fitted, refusals))


def _require_results(result: Biases, named: Sequence[str]) -> None:
    """What was asked for by name may not be missing, and nor may everything."""
    missing = set(named) - {bias.topic.against for bias in result.biases}
    if missing or not result.biases:
        refusals = [each for each in result.refusals if each.topic.against in missing or not named]
        reasons = {error.args: topic.against for topic, error in reversed(refusals)}
        causes = (
            f"Against {against}: {cause}" for (cause, _), against in reversed(reasons.items())
        )
        raise InputError(" ".join(causes), " ".join(remedy for _, remedy in reasons if remedy))
