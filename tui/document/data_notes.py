"""What every report says about its data."""

from wmtui.datasets.dataset import Dataset
from wmtui.datasets.filters import Filter, Filtering
from wmtui.tui.document.kinds import presenter_of
from wmtui.tui.document.wording import column_name, count, listing

_RELATIONS = {"=": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}


def data_notes(dataset: Dataset) -> list[str]:
    notes = []
    if dataset.simulated:
        notes.append(f"Simulated data, not from people: {listing(sorted(dataset.simulated))}.")
    if dataset.excluded:
        names = [f"{subject} of {study}" for study, subject in dataset.excluded]
        notes.append(f"{count(len(names), 'subject')} excluded: {listing(names, len(names))}.")
    if dataset.dropped:
        reasons = "; ".join(f"{reason} ({rows:,})" for reason, rows in dataset.dropped.items())
        notes.append(f"{count(sum(dataset.dropped.values()), 'row')} dropped: {reasons}.")
    return [*notes, *dataset.notes]


def data_methods(dataset: Dataset) -> list[str]:
    """The sentences that open a Methods section: how the data were read, and what was left out.

    Some miscodings pass every check, so a reader must be able to see the reading.
    """
    real = [study for study in dataset.trials.studies if study not in dataset.simulated]
    reading = [presenter_of(dataset).reading(real)] if real else []
    return [*reading, *dataset.reading, *_selection(dataset)]


def _selection(dataset: Dataset) -> list[str]:
    sentences = [_filter_sentence(each, dataset) for each in _by_filters(dataset)]
    if excluded := dataset.excluded:
        one_study = len({*dataset.trials.studies, *(each.study for each in excluded)}) == 1
        names = (subject if one_study else f"{subject} of {study}" for study, subject in excluded)
        sentences.append(f"We excluded {count(len(excluded), 'subject')} ({listing(names)}).")
    if sentences:
        trials, subjects = len(dataset.trials), len(dataset.trials.subjects)
        sentences.append(f"That left {count(trials, 'trial')} from {count(subjects, 'subject')}.")
    return sentences


def _by_filters(dataset: Dataset) -> list[Filtering]:
    """Studies that were filtered alike are taken together."""
    joined: dict[tuple[str, ...], Filtering] = {}
    for studies, where, rows in dataset.filterings:
        earlier = joined.get(where, Filtering((), where, 0))
        joined[where] = Filtering((*earlier.studies, *studies), where, earlier.rows_left_out + rows)
    return list(joined.values())


def _filter_sentence(filtering: Filtering, dataset: Dataset) -> str:
    values: dict[tuple[str, str], list[str]] = {}
    for column, relation, value in map(Filter.parse, dict.fromkeys(filtering.where)):
        values.setdefault((column, relation), []).append(value or "blank")
    clauses = []
    for (column, relation), own in values.items():
        for each in [" or ".join(own)] if relation == "=" else own:
            clauses.append(f"{column_name(column)} {_RELATIONS[relation]} {each}")
    opening = "We"
    if not set(dataset.trials.studies) <= set(filtering.studies):
        opening = f"In {listing(dict.fromkeys(filtering.studies))}, we"
    left_out = count(filtering.rows_left_out, "row")
    return f"{opening} kept the trials with {' and '.join(clauses)}, leaving out {left_out}."
