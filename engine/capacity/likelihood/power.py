"""How often the test of two capacities would reject slots, in studies of a given population."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wmtui.engine.capacity.likelihood.subject import SubjectTrials, g_of, usual_null
from wmtui.engine.capacity.plateau import FEWEST_SET_SIZES
from wmtui.engine.errors import InputError
from wmtui.engine.inference.plan import PowerPlan
from wmtui.engine.inference.power import PowerCurve
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.seeds import generator, replicate_seeds, stream_seed
from wmtui.engine.simulation.population import Population
from wmtui.engine.simulation.subjects import simulate_subjects, stated_design
from wmtui.engine.work import Progress, Runner, Work, chunks

_NULL_SUBJECTS, _NULL_STUDIES = 2_000, 4_000
_NULL_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class CapacityPower(PowerCurve):
    population: Population
    pilot_subjects: int


def capacity_power(
    population: Population, plan: PowerPlan, pilot_subjects: int, runner: Runner
) -> Work[CapacityPower]:
    """G under slots differs little between subjects, so all the studies share critical values."""
    model, most = population.choice.model, max(plan.subjects)
    if not model.spans_set_sizes:
        raise InputError(
            f"{model.name} says nothing of how errors grow with set size.",
            "Choose another with {model}.",
        )
    if len(population.set_sizes) < FEWEST_SET_SIZES:
        raise InputError(
            f"The test needs {FEWEST_SET_SIZES} set sizes.", "Give them with {set_sizes}."
        )
    shape = len(plan.trials), len(plan.sizes)
    result = CapacityPower(plan, 0, np.zeros(shape, np.int64), population, pilot_subjects)

    def simulated(total: int, is_null: bool) -> Iterator[Floats]:
        at_once = _subject(population, max(plan.trials)).copies_at_once // len(plan.trials)
        task = partial(_g, population, plan, is_null)
        return runner.map(task, chunks(total, at_once), resume=f"capacity-{is_null}")

    pool = np.empty((0, len(plan.trials)))
    for part in simulated(_NULL_SUBJECTS, True):
        pool = np.vstack([pool, part])
        yield Progress(_NULL_SHARE * len(pool) / _NULL_SUBJECTS, "Calibrating G")
    rng, totals, critical = generator(plan.seed, "null studies"), np.zeros((_NULL_STUDIES, 1)), []
    for size in range(1, most + 1):
        totals = totals + rng.choice(pool, _NULL_STUDIES)
        if size in plan.sizes:
            critical.append(np.quantile(totals, 1 - plan.alpha, axis=0))
    waiting = pool[:0]
    for part in simulated(plan.repetitions * most, False):
        waiting = np.vstack([waiting, part])
        while len(waiting) >= most:
            study, waiting = np.split(waiting, [most])
            rejected = (study.cumsum(axis=0)[plan.sizes - 1] > critical).T
            result = replace(
                result,
                experiments=result.experiments + 1,
                significant=result.significant + rejected,
            )
        done = (result.experiments + len(waiting) / most) / plan.repetitions
        so_far = partial(replace, result) if result.experiments else None
        yield Progress(_NULL_SHARE + (1 - _NULL_SHARE) * done, "Simulating experiments", so_far)


def _subject(population: Population, trials: int) -> SubjectTrials:
    design = stated_design(population.set_sizes, trials)
    return SubjectTrials(design, np.zeros(len(design)))


def _g(population: Population, plan: PowerPlan, is_null: bool, subjects: range) -> Floats:
    """(subjects, trials): G of these people, or else of one copy of each under slots."""
    model, columns = population.choice.model, []
    values = population.draw(subjects, plan.seed, "capacity", str(is_null))
    for trials in plan.trials:
        subject = _subject(population, trials)
        seeds = replicate_seeds(subjects, 1, plan.seed, "capacity", str(is_null), trials)
        fits = subject.fit_copies(
            simulate_subjects(model, values, subject.design, seeds, model.needs).errors
        )
        if is_null:
            mixtures = [usual_null(own, subject.set_sizes).mixtures for own in fits]
            columns.append(
                subject.simulated_g(np.array(mixtures), stream_seed(seeds[0], "copies") >> 1)
            )
        else:
            columns.append(g_of(fits))
    return np.column_stack(columns)
