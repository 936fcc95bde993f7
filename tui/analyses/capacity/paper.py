"""The figures of Bays (2018), shown beside ours when the data are the paper's."""

from collections.abc import Sequence

import pandas as pd

from wmtui.datasets.dataset import Dataset
from wmtui.datasets.published.catalog import COLLECTIONS, STUDIES
from wmtui.tui.document.report import Column, Table
from wmtui.tui.document.wording import count, listing

BAYS_2018 = COLLECTIONS["bays2018"].citation
ZHANG_LUCK_2008 = STUDIES["zhang2008"].citation

_MEMBERS = COLLECTIONS["bays2018"].members


def has_paper_studies(dataset: Dataset) -> bool:
    """Whether all six available studies are there, counting any whose subjects are all excluded."""
    studies = {*dataset.trials.studies, *(subject.study for subject in dataset.excluded)}
    return studies.issuperset(_MEMBERS) and not dataset.simulated


def paper_caveat(dataset: Dataset) -> str:
    sentences = ["The paper analysed eight studies, of which bays2018 has six."]
    if others := [study for study in dataset.trials.studies if study not in _MEMBERS]:
        sentences.append(f"The figures here also include {listing(others)}.")
    if dataset.excluded:
        excluded = count(len(dataset.excluded), "subject is", "subjects are")
        sentences.append(f"{excluded} excluded here, and none was in the paper.")
    return " ".join(sentences)


def paper_table(name: str, rows: Sequence[tuple[str, str, str]]) -> Table:
    """Each row is a figure's name, its value in the paper and its value here."""
    frame = pd.DataFrame(rows, columns=["figure", "paper", "here"])
    columns = {"figure": Column(""), "paper": Column("Bays (2018)"), "here": Column("here")}
    return Table(name, "Beside the paper", frame, columns)
