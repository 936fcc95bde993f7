"""Change detection trials from a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from wmtui.datasets.checks import answers
from wmtui.datasets.files.cells import is_missing, parse_numbers
from wmtui.datasets.files.table import Table
from wmtui.datasets.mapping.columns import Columns
from wmtui.datasets.mapping.reader import Reader
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.mapping.set_sizes import lacking_set_sizes, read_set_sizes
from wmtui.datasets.names import key, some_of
from wmtui.datasets.options import FileOptions
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.summaries.changes import NEEDS
from wmtui.engine.trials import ChangeTrials, Trials
from wmtui.engine.trials.changes import BASE_RATE, CHANGE
from wmtui.engine.trials.design import Design

_TRUTH = {"true": 1, "yes": 1, "false": 0, "no": 0}
_OF_CHANGES = _TRUTH | dict.fromkeys(("change", "changed", "different", "diff"), 1)
_OF_CHANGES |= dict.fromkeys(("same", "nochange", "unchanged"), 0)
_OF_ACCURACY = _TRUTH | {"correct": 1, "incorrect": 0, "wrong": 0, "error": 0}
_STEP = 5
"""Base rates are rounded to so many percent, since dropped trials move them a little."""
_MOST_BASE_RATES = 9


class ChangeReader(Reader):
    def __init__(self, rows: Rows, columns: Columns) -> None:
        super().__init__(rows, columns)
        self._role = "correct" if "correct" in columns.chosen else "answer"
        self._changes = self._yes_or_no(CHANGE, _OF_CHANGES)
        rows.shown = rows.keep | ~np.isnan(self._changes)
        given = self._yes_or_no(
            self._role, _OF_ACCURACY if self._role == "correct" else _OF_CHANGES
        )
        self._answers = given == self._changes if self._role == "correct" else given
        self._set_sizes = read_set_sizes(rows, columns)

    @staticmethod
    def require_columns(table: Table, columns: Columns, options: FileOptions) -> None:
        chosen, lacks = columns.chosen, []
        if CHANGE not in chosen:
            lacks.append("give --change, the column that says whether there was one.")
        if not (given := chosen.get("correct") or chosen.get("answer")):
            lacks.append("give --answer for a column of the answers, or --correct for accuracy.")
        if not options.display:
            lacks.append(
                "give --display single if one item was probed, or --display whole if all were "
                "shown again. Capacity depends on it, and the file cannot say."
            )
        if lacks := [*lacks, *lacking_set_sizes(columns, options)]:
            raise InputError(f"{table.name}: {' Also, '.join(lacks)} {table.contents()}")
        if given == chosen[CHANGE]:
            raise InputError(f"{given} cannot hold both the changes and the responses. Give two.")
        if options.recode:
            raise InputError("--recode is for angles and positions. Rename codes with --label.")

    def _yes_or_no(self, role: str, words: Mapping[str, int]) -> Floats:
        """For every row of the table. It drops those without a value."""
        rows, column = self.rows, self.columns.chosen[role]
        cells, codes = rows.table.text(column), rows.options.missing
        texts = cells.categories.tolist()
        numbers = parse_numbers(texts)[0]
        is_blank = np.isin(numbers, parse_numbers(list(codes))[0])
        is_blank |= np.array([is_missing(text) or text in codes for text in texts])
        worded = [words.get(key(text), np.nan) for text in texts]
        values = np.where(is_blank, np.nan, np.where(np.isin(numbers, (0, 1)), numbers, worded))
        rows.drop(is_blank[cells.codes], f"no {'accuracy' if role == 'correct' else role}")
        if (wrong := rows.keep & np.isnan(values)[cells.codes]).any():
            present = sorted(texts[code][:20] for code in np.unique(cells.codes[rows.keep]))
            raise InputError(
                f"{rows.table.place(int(wrong.argmax()))}: column {column} must hold 1 or 0, or "
                f"yes or no, and has {some_of(present, 6)}. Name its codes, as in --label "
                f"{column}={present[0]}:no,{present[-1]}:yes, and any for no response with "
                "--missing."
            )
        return np.asarray(values[cells.codes])

    def answers(self) -> tuple[Floats, Floats | None]:
        """None can show a repeat, since runs of yes and no recur by chance."""
        return np.full(len(self._changes), np.nan), None

    def trials(
        self, owners: dict[str, Any], others: dict[str, Any], few: Mapping[str, pd.Categorical]
    ) -> tuple[Trials, FileOptions]:
        rows, chosen = self.rows, self.columns.chosen
        own = {"set_size": self._set_sizes, CHANGE: self._changes, "answer": self._answers}
        own = {name: rows.kept(values).astype(np.int64) for name, values in own.items()}
        if not np.ptp(own[CHANGE]):
            raise rows.refusal(f"{chosen[CHANGE]} is the same in every trial. Check --change.")
        assert rows.options.display
        frame = pd.DataFrame(owners | own | {BASE_RATE: self._base_rates(own[CHANGE])} | others)
        trials = ChangeTrials(frame, rows.options.display)
        design = Design.of(trials, NEEDS)
        few = {
            name: own
            for name, own in few.items()
            if not answers.is_outcome(design, trials.answers, own)
        }
        slicings = self.slicings(few)
        if len(owners["study"].categories) > 1:
            slicings.insert(0, {chosen["study"]: owners["study"]})
        column = chosen[self._role]
        rows.ask(answers.misreadings(design, trials.answers, self._role, column, slicings))
        if BASE_RATE not in chosen and not rows.options.base_rate:
            factors = {
                name: labels for each in slicings for name, labels in each.items() if name in few
            }
            rows.ask(answers.unnamed_base_rates(design, factors))
        if self._role == "correct":
            rows.reading.append("The answers were derived from the changes and from accuracy.")
        return trials, rows.options

    def _base_rates(self, changes: Floats) -> Any:
        """Each level's share of changes, whatever the column calls it."""
        if (column := self.columns.chosen.get(BASE_RATE)) is None:
            return np.zeros(len(changes), np.int64)
        labels = self.rows.labels(column)
        shares = answers.shares_by_level(changes, labels)[0]
        percents = (_STEP * np.rint(100 * shares / _STEP)).clip(1, 99).astype(np.int64)
        if len(labels.categories) > _MOST_BASE_RATES:
            raise self.rows.refusal(
                f"--base-rate takes up to {_MOST_BASE_RATES} levels, and {column} has "
                f"{len(labels.categories):,}. Name a column with one value for each rate."
            )
        return percents[labels.codes] * (np.ptp(percents) > 0)
