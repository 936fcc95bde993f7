"""The report and page of a simulation."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wmtui.datasets.dataset import Dataset
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.simulation.experiments import LEVELS, Simulation, simulated_name
from wmtui.engine.trials import SUBJECT, Subject
from wmtui.tui.analyses.modelling.phrases import at_each, change, model_phrase, named
from wmtui.tui.analyses.modelling.wording import (
    amount,
    heading,
    key_columns,
    similarity_note,
    spec,
)
from wmtui.tui.document.kinds import presenter_of
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import count, listing
from wmtui.tui.plots.figures import Chart

_ROWS_SHOWN = 48
_SAVING = "-o trials.csv saves them as a tidy file, and --table parameters gives the true values."


def simulation_report(simulation: Simulation) -> Report:
    trials, choice = simulation.trials, simulation.choice
    parameters = _parameters(simulation)
    if len(parameters.frame) > _ROWS_SHOWN:
        parameters = replace(parameters, columns={})
    title = f"Trials simulated from {choice.name}"
    section = Section(
        title,
        [
            _summary(simulation),
            _SAVING,
            f"The plots are those of subject {trials.subjects[0].subject}.",
        ],
        tables=[Table("trials", "Simulated trials", simulation.tidy()), parameters],
        panels=_panels(simulation, trials.subjects[0]),
    )
    notes = [f"Simulated data, not from people: {listing(trials.studies)}."]
    if choice.task:
        notes.append(f"Read the file back with --display {choice.task.display}.")
    if simulation.period == 180:
        notes.append("The angles are orientations. Read the file back with --period 180.")
    return Report(
        title,
        [section],
        notes=[*notes, *similarity_note([choice])],
        citations=[choice.model.citation],
        methods=" ".join(_methods(simulation)),
        results=_errors(simulation),
    )


def simulation_page(simulation: Simulation, subject: Subject) -> Section:
    """The subject's simulated twin, or the first subject of a stated design."""
    trials = simulation.trials
    twin = Subject(simulated_name(subject.study), subject.subject)
    shown = twin if twin in trials.subject_rows else trials.subjects[0]
    own = (simulation.keys[list(SUBJECT)] == list(shown)).all(axis=1).to_numpy()
    table = _parameters(
        replace(simulation, keys=simulation.keys[own], values=simulation.values[own])
    )
    columns = {name: column for name, column in table.columns.items() if name not in SUBJECT}
    source = "stated values" if simulation.experiment else "their fit"
    summary = (
        f"Subject {shown.subject}, simulated from {source} in {simulation.choice.name}. Export as "
        "CSV to save all."
    )
    return Section(
        "Simulation",
        [summary],
        tables=[replace(table, columns=columns)],
        panels=_panels(simulation, shown),
    )


def _panels(simulation: Simulation, subject: Subject) -> list[Chart]:
    return presenter_of(Dataset("", simulation.trials)).subject_panels(subject)


def _summary(simulation: Simulation) -> str:
    trials = simulation.trials
    source = "stated values" if simulation.experiment else "each subject's own fit"
    return (
        f"{count(len(trials), 'trial')} of {count(len(trials.subjects), 'subject')}, simulated "
        f"from {simulation.choice.name} with {source}."
    )


def _parameters(simulation: Simulation) -> Table:
    frame = simulation.parameters()
    conditions = [name for name in simulation.trials.conditions if name in simulation.keys]
    columns = key_columns(frame, conditions)
    for quantity in simulation.choice.model.leading:
        columns[quantity.name] = Column(heading(quantity), spec(quantity))
    return Table("parameters", "The true parameters", frame, columns)


def _methods(simulation: Simulation) -> Iterator[str]:
    model, experiment = simulation.choice.model, simulation.experiment
    phrase = model_phrase(simulation.choice)
    if experiment is None:
        fixed = listing(
            f"{named(model.quantities[name])} set to {value:g}"
            for name, value in simulation.overrides.items()
        )
        yield (
            f"We fitted {phrase} to each subject by maximum likelihood, and simulated a new "
            f"response to each of their trials from the fit{f', with {fixed}' if fixed else ''}."
        )
        return
    each = " in each condition" if experiment.effects and experiment.paired else ""
    groups = " in each of two groups" if experiment.effects and not experiment.paired else ""
    yield (
        f"We simulated {count(experiment.subjects, 'subject')}{groups} from {phrase}, with "
        f"{count(experiment.trials, 'trial')} {at_each(experiment.population.set_sizes)}{each}."
    )
    typical = model.estimates(experiment.population.values[0], simulation.period)
    values = [
        f"{named(quantity)} "
        f"{'/'.join(amount(quantity, v) for v in _distinct(typical[quantity.name]))}"
        for quantity in model.leading
    ]
    yield f"The parameters were {listing(values)}."
    for name, spread in experiment.population.spreads.items():
        quantity = model.quantities[name]
        yield (
            f"Across subjects, {named(quantity)} varied normally with an SD of "
            f"{change(quantity, spread)}, within its range."
        )
    for name, effect in experiment.effects.items():
        quantity = model.quantities[name]
        yield (
            f"In the {LEVELS[1]} condition, {named(quantity)} changed by "
            f"{change(quantity, effect, '+')}, within its range."
        )


def _distinct(values: Floats) -> Floats:
    return values[:1] if np.ptp(values) < 1e-9 else values


def _errors(simulation: Simulation) -> str:
    measure, means = simulation.usual_measure()
    at = listing(f"{amount(measure, value)} at set size {size}" for size, value in means.items())
    return f"The simulated responses had a {measure.label} of {at}."
