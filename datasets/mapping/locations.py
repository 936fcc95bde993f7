"""Location trials and prediction probes from tables."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wmtui.datasets.blocks import changes
from wmtui.datasets.checks import arena
from wmtui.datasets.files.cells import is_missing
from wmtui.datasets.files.table import Table
from wmtui.datasets.mapping.columns import Columns, option, propose
from wmtui.datasets.mapping.naming import with_labels_merged
from wmtui.datasets.mapping.reader import Reader, side_table
from wmtui.datasets.mapping.recode import recoded, require_roles
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.mapping.subjects import drop_unowned, with_owners
from wmtui.datasets.names import candidates
from wmtui.datasets.options import FileOptions
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.trials import BLANK, SUBJECT, LocationTrials, Trials

RENUMBERED = "Trial numbers repeat within a subject, so the rows' order was used."
STRAY_PROBE = "a probe that follows no studied trial"
_AXES = {"target": ("x", "y"), "response": ("x_response", "y_response")}
_LAST_TRIAL = 10**12
_LAST_HORIZON = 10_000
_FARTHEST = 1e9


class LocationReader(Reader):
    """Positions are complex numbers until they enter the frame."""

    def __init__(self, rows: Rows, columns: Columns, needed: str = "target") -> None:
        super().__init__(rows, columns)
        self._centre, chosen = complex(*rows.options.center), columns.chosen
        axes = {role: own for role, own in _AXES.items() if own[0] in chosen}
        require_roles(rows, _AXES)
        self._stored = {}
        for role, (x, y) in axes.items():
            points = rows.numbers(chosen[x]) + 1j * rows.numbers(chosen[y])
            points = recoded(rows, role, points, self._centre)
            self._stored[role] = np.where(np.isnan(points), complex(np.nan, np.nan), points)
        rows.shown = ~np.isnan(self._stored[needed])
        rows.drop(~rows.shown, "no studied position" if needed == "target" else "no prediction")
        self._numbers = None
        if "trial" in chosen:
            self._numbers = rows.whole_numbers(chosen["trial"], "trial number", 0, _LAST_TRIAL)

    @staticmethod
    def require_columns(table: Table, columns: Columns, options: FileOptions) -> None:
        has_responses = not set(_AXES["response"]).isdisjoint(columns.chosen)
        for role in (*_AXES["target"], *(_AXES["response"] if has_responses else ())):
            if role not in columns.chosen:
                raise InputError(
                    f"{table.name}: name the column for {option(role)}. {table.contents()}"
                )

    def answers(self) -> tuple[Floats, Floats | None]:
        miss = self._stored.get("response", np.nan) - self._stored["target"]
        return (miss.real + np.pi * miss.imag).round(9), self._stored["target"].real.copy()

    def trials(
        self, owners: dict[str, Any], others: dict[str, Any], few: Mapping[str, pd.Categorical]
    ) -> tuple[Trials, FileOptions]:
        rows, options = self.rows, self.rows.options
        numbers, renumbered = self._trial_numbers(pd.DataFrame(owners))
        positions, blocks = self._in_radii(), self._blocks()
        frame = pd.DataFrame({**owners, "trial": numbers, **positions, **blocks, **others})
        self._check(owners["study"], few)
        if renumbered and blocks and changes([blocks["block"].codes]).mean() > 0.5:
            raise rows.refusal(
                "trial numbers repeat within a subject and the blocks are interleaved, so the "
                "order of the trials is in doubt. Number them throughout, or give --trial none if "
                "the rows are in order."
            )
        frame = frame.sort_values([*SUBJECT, "trial"], kind="stable", ignore_index=True)
        studied = (frame["x"] + 1j * frame["y"]).to_numpy()
        problem = arena.scale_problem(studied, bool(options.radius))
        trials = LocationTrials(frame, None, options.radius or 1.0, problem)
        if table := side_table(options.probes, "--probes"):
            if renumbered:
                raise rows.refusal(
                    "trial numbers repeat within a subject, so probes cannot refer to them."
                )
            trials, self.paths = self._with_probes(trials, table), table.paths
        return trials, options

    def _check(self, studies: pd.Categorical, few: Mapping[str, pd.Categorical]) -> None:
        studied, slicings = self.rows.kept(self._stored["target"]), self.slicings(few)
        for _, own, slices in self.studies(studies, slicings):
            shown = studied[own][slices.rows] - self._centre
            slices.set_aside_derived(np.abs(shown))
            self.check(slices, arena.studied_coverage(slices, shown))
        if "response" not in self._stored:
            return
        recalled = self.rows.kept(self._stored["response"])
        self._point_out_study_rows(answered := ~np.isnan(recalled), few)
        for _, own, slices in self.studies(studies, slicings, answered):
            shown, answers = studied[own][slices.rows], recalled[own][slices.rows]
            slices.set_aside_derived(np.abs(answers - shown), shown.real, shown.imag)
            self.check(slices, arena.piles(slices, answers))
            self.check(slices, arena.agreement(slices, shown, answers, self._centre))

    def _point_out_study_rows(self, answered: Any, few: Mapping[str, pd.Categorical]) -> None:
        """Files that log study and test events list every position twice."""
        for name, labels in few.items() if 0 < answered.mean() <= 0.75 else ():
            tested = labels[answered].unique()
            if len(tested) == 1 and answered[labels == tested[0]].mean() > 0.8:
                self.rows.problems.append(
                    f"Only rows with {name}={tested[0]} have responses. If the others are not "
                    f"trials of their own, add --where '{name}={tested[0]}'."
                )
                return

    def _blocks(self) -> dict[str, pd.Categorical]:
        """Trials with no block would otherwise pass for one true context."""
        if (column := self.columns.chosen.get("block")) is None:
            return {}
        blocks, codes = self.rows.labels(column), {BLANK, *self.rows.options.missing}
        absent = blocks.isin([*codes, *filter(is_missing, blocks.categories)])
        if absent.any() and not absent.all():
            raise InputError(
                f"{self.rows.place(int(absent.argmax()))}: column {column} has no block. Fill it "
                f"in, leave such rows out with --where '{column}!=', or give --block none."
            )
        return {} if absent.all() else {"block": blocks}

    def _trial_numbers(self, owners: pd.DataFrame) -> tuple[Ints, bool]:
        """The numbers, and whether the file's own had to be replaced."""
        if self._numbers is not None:
            stored = self.rows.kept(self._numbers)
            if not owners.assign(trial=stored).duplicated().any():
                return stored.astype(np.int64), False
            self.rows.problems.append(RENUMBERED)
        order = owners.groupby(list(SUBJECT), observed=True).cumcount() + 1
        return np.asarray(order, np.int64), self._numbers is not None

    def _in_radii(self) -> dict[str, Floats]:
        rows, found = self.rows, {}
        for role, points in self._stored.items():
            points = rows.kept(points)
            scaled = (points - self._centre) / (rows.options.radius or 1.0)
            for name, part in zip(_AXES[role], (np.real, np.imag), strict=True):
                column = self.columns.chosen[name]
                self.refuse_codes({column: part(points)}, has_negatives=True)
                if (absurd := np.abs(part(points)) > _FARTHEST).any():
                    place = rows.place(int(absurd.argmax()))
                    raise InputError(
                        f"{place}: {column} is too large to be a position. Correct it."
                    )
                found[name] = part(scaled)
        return found

    def _with_probes(self, trials: LocationTrials, table: Table) -> LocationTrials:
        """Columns have their usual names, or the names that the trials' options give."""
        given, frame = self.rows.options, trials.frame
        names = {role: getattr(given, role) for role in (*SUBJECT, "trial", *_AXES["response"])}
        names = {role: name if name in table.columns else None for role, name in names.items()}
        # A correction of everyone's responses holds for their predictions too.
        recode = tuple(
            text
            for text in given.recode
            if all(place.partition("=")[0] in table.columns for place in text.split("@")[1:])
        )
        options = replace(given, where=(), recode=recode, x="none", y="none", block="none", **names)
        columns = propose(table, options)
        columns.chosen.update(zip(["horizon"], candidates("horizon", table.columns), strict=False))
        needed = ["trial", "horizon", *_AXES["response"]]
        needed += [role for role in SUBJECT if frame[role].nunique() > 1 and len(table.files) == 1]
        if absent := [role for role in needed if role not in columns.chosen]:
            raise InputError(
                f"{table.name}: probes need the column {absent[0]}. {table.contents()}"
            )
        table = with_owners(table, columns, options)
        rows = Rows(with_labels_merged(table) if options.merge_labels else table, options)
        reader = LocationReader(rows, columns, "response")
        horizon = rows.whole_numbers(columns.chosen["horizon"], "horizon", 1, _LAST_HORIZON)
        drop_unowned(rows, columns)
        probes = pd.DataFrame(reader.owners(frame["study"].iloc[0]))
        if "subject" not in columns.chosen and frame["subject"].nunique() == 1:
            probes["subject"] = frame["subject"].iloc[0]
        assert reader._numbers is not None
        probes["trial"] = rows.kept(reader._numbers).astype(np.int64)
        probes["horizon"] = rows.kept(horizon).astype(np.int64)
        trials = trials.with_probes(probes.assign(**reader._in_radii()))
        if trials.probes is None:
            raise rows.refusal("no probe follows a studied trial. Check its subjects and trials.")
        rows.dropped[STRAY_PROBE] = len(probes) - len(trials.probes)
        self.rows.dropped += rows.dropped
        return trials
