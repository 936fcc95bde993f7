"""What a data set's design can support, which decides its views and the parts of its report."""

from wmtui.datasets.dataset import Dataset
from wmtui.engine.capacity.plateau import FEWEST_SET_SIZES
from wmtui.engine.inference.conditions import levels_of
from wmtui.tui.running.declaration import has_angles


def has_capacities(dataset: Dataset) -> bool:
    return has_angles(dataset) and dataset.trials.frame["set_size"].nunique() >= FEWEST_SET_SIZES


def has_subjects(dataset: Dataset, fewest: int = 3) -> bool:
    return len(dataset.trials.subjects) >= fewest


def has_contrast(dataset: Dataset) -> bool:
    trials = dataset.modelled
    names = ("set_size", "study", *trials.conditions)
    return has_subjects(dataset, 2) and any(len(levels_of(trials, name)) > 1 for name in names)
