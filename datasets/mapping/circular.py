"""Circular trials from a table."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from wmtui.datasets.blocks import by_blocks, evenly
from wmtui.datasets.checks import agreement, coverage
from wmtui.datasets.checks.angles import CIRCLE, ROUNDING, Angles
from wmtui.datasets.checks.findings import Refusal
from wmtui.datasets.checks.slices import Slices
from wmtui.datasets.files.table import Table
from wmtui.datasets.mapping import inference
from wmtui.datasets.mapping.columns import Columns
from wmtui.datasets.mapping.non_targets import NonTargets
from wmtui.datasets.mapping.reader import Reader
from wmtui.datasets.mapping.recode import recoded, require_roles
from wmtui.datasets.mapping.redundant import drop_unanswered, require_one_story
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.mapping.set_sizes import CONSTANT, lacking_set_sizes, read_set_sizes
from wmtui.datasets.names import feature_in, key
from wmtui.datasets.options import FileOptions
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.summaries import COARSE_STEP
from wmtui.engine.trials import CELL, CircularTrials, Groups, Trials

_TITLE_COLUMNS = ("experiment", "experimentname", "expname", "feature", "task")
_OF_THE_RANGE = ("range", "period", "scale", "sign")
"""The findings that a filter on the angles would bring about."""


class CircularReader(Reader):
    def __init__(self, rows: Rows, columns: Columns) -> None:
        super().__init__(rows, columns)
        chosen = columns.chosen
        self._needed = ["error"] if "error" in chosen else ["target", "response"]
        roles: list[str] = [role for role in ("target", "response", "error") if role in chosen]
        require_roles(rows, [*roles, "non-targets", "angles"])
        self._stored = {role: recoded(rows, role, rows.numbers(chosen[role])) for role in roles}
        for role in self._needed:
            rows.drop(np.isnan(self._stored[role]), f"no {role}")
        if "error" in chosen:
            self.refuse_codes(drop_unanswered(rows), has_negatives=False)
            self._difference = self._stored["error"]
        else:
            self._difference = self._stored["response"] - self._stored["target"]
        self._set_sizes = read_set_sizes(rows, columns)
        rows.shown = rows.keep | ~np.isnan(self._stored[roles[0]])
        if "target" not in chosen and "set_size" in chosen:
            rows.shown |= ~np.isnan(self._set_sizes)

    @staticmethod
    def require_columns(table: Table, columns: Columns, options: FileOptions) -> None:
        chosen, lacks = columns.chosen, []
        if "error" not in chosen and not {"target", "response"} <= set(chosen):
            absent = [f"{role}s" for role in ("target", "response") if role not in chosen]
            lacks.append(
                f"no column of errors or of {' and '.join(absent)} was recognised. Give --error, "
                "or --target and --response (for locations, --x and --y; for change detection, "
                "--change)."
            )
        lacks += lacking_set_sizes(columns, options)
        if lacks and (options.set_size or "").isdecimal() and not chosen["set_size"].isdecimal():
            lacks.append(
                f"--set-size {options.set_size} is the column {chosen['set_size']}. {CONSTANT}"
            )
        if lacks:
            raise InputError(f"{table.name}: {' Also, '.join(lacks)} {table.contents()}")
        if "error" not in chosen and chosen["target"] == chosen["response"]:
            raise InputError("--target and --response name the same column. Give two.")
        if options.unsigned and ("error" not in chosen or columns.non_targets):
            raise InputError("--unsigned goes with --error, and without non-targets.")

    def answers(self) -> tuple[Floats, Floats | None]:
        return self._difference, None if "error" in self._stored else self._stored["target"]

    def trials(
        self, owners: dict[str, Any], others: dict[str, Any], few: Mapping[str, pd.Categorical]
    ) -> tuple[Trials, FileOptions]:
        rows, chosen = self.rows, self.columns.chosen
        stored = {role: rows.kept(values) for role, values in self._stored.items()}
        self.refuse_codes(
            {chosen[role]: stored[role] for role in self._needed}, has_negatives="error" in stored
        )
        set_sizes = rows.kept(self._set_sizes).astype(np.int64)
        items = NonTargets(rows, self.columns, set_sizes)
        if "set_size" in chosen:
            few = {chosen["set_size"]: _as_labels(set_sizes), **few}
        circles, periods, options = [], {}, rows.options
        for study, own, slices in self.studies(owners["study"], self.slicings(few)):
            at = slices.rows if isinstance(own, slice) else own[slices.rows]
            sample = {role: values[at] for role, values in stored.items()} | items.stored(at)
            angles = self._in_unit(sample, slices, items.meaning)
            self._require_within_turns(angles, stored, own)
            # A pile would sway the inference of the period.
            self.check(slices, coverage.piles(angles))
            angles, periods[study] = self._with_period(angles, set_sizes[at], study)
            self._check(angles)
            circles.append(angles.circle)
            if not slices.study:
                unit = None if options.steps else angles.unit
                options = replace(options, unit=unit, period=periods[study])
        scales = math.tau / np.array(circles)
        scale = scales[owners["study"].codes] if len(scales) > 1 else scales
        scale = np.broadcast_to(scale, len(set_sizes))
        error = _in_radians(rows.kept(self._difference), scale)
        if options.unsigned:
            error = self._alternating(error, pd.DataFrame({**owners, "set_size": set_sizes}))
        measures: dict[str, Any] = {"set_size": set_sizes, "error": error}
        if "target" in stored:
            measures["target"] = _in_radians(stored["target"], scale)
            require_one_story(rows, chosen, error, measures["target"], scale)
        self._point_out_grid(stored.get("response"))
        non_targets, places = items.errors_and_places(error, measures.get("target"), scale)
        frame = pd.DataFrame({**owners, **measures, **others}, copy=False)
        options = replace(options, non_targets_as=items.meaning or options.non_targets_as)
        return CircularTrials(frame, non_targets, periods, places), options

    def _in_unit(self, sample: dict[str, Floats], slices: Slices, meaning: str) -> Angles:
        """The angles in the declared or inferred unit, on a circle of 360°."""
        options = self.rows.options
        if options.unsigned:
            sample["error"] = sample["error"] * np.resize([1, -1], len(slices.rows))
        named = self._named(sample, slices)
        unit = "steps" if options.steps else options.unit or inference.plain_unit(named)
        if unit is None:
            raise Refusal(self._source(slices), inference.unit_question(named))
        return Angles(slices, sample, unit, options.steps or CIRCLE[unit], False, meaning)

    def _with_period(self, angles: Angles, set_sizes: Ints, study: str) -> tuple[Angles, int]:
        rows, options, slices = self.rows, self.rows.options, angles.slices
        named = self._named(angles.stored, slices)
        period = 180 if options.doubled else options.period
        if period is None:
            titles = [name for name in rows.table.columns if key(name) in _TITLE_COLUMNS]
            labels = chain(*(rows.labels(name).categories for name in titles if not slices.study))
            feature = feature_in(*named) or feature_in(study, *labels)
            period = inference.plain_period(angles, feature, set_sizes)
        if period is None:
            raise Refusal(self._source(slices), inference.period_question(named, angles))
        inferred = [] if options.unit or options.steps else [f"the unit is {angles.unit}"]
        inferred += [] if options.period or options.doubled else [f"the period is {period}°"]
        if inferred:
            whose = f" for study {study}" if slices.study else ""
            rows.notes.append(f"Inferred from the values{whose}: {' and '.join(inferred)}.")
        if period == 180 and not (options.doubled or options.steps):
            angles = replace(angles, circle=angles.circle / 2, is_halved=True)
        return angles, period

    def _named(self, sample: Mapping[str, Floats], slices: Slices) -> dict[str, Floats]:
        """The whole study's values, by their columns."""
        return {self.columns.chosen[role]: sample[role][: slices.n[0]] for role in self._needed}

    def _source(self, slices: Slices) -> str:
        return ", study ".join([self.rows.table.name, *slices.study.values()])

    def _require_within_turns(self, angles: Angles, stored: Mapping[str, Floats], own: Any) -> None:
        """A dial may overshoot the circle, but not by a second turn."""
        circle = self.rows.options.steps or CIRCLE[angles.unit]
        bound = (2 if angles.is_pair else 1) * circle * ROUNDING
        for role in self._needed:
            if (size := max((values := stored[role][own]).max(), -values.min())) > bound:
                trial = int(np.arange(len(stored[role]))[own][np.argmax(np.abs(values) > bound)])
                value = stored[role][trial]
                other = "--unit degrees" if circle < 20 and size <= 720 else "--steps"
                raise InputError(
                    f"{self.rows.place(trial)}: {self.columns.chosen[role]} is {value:g}, too "
                    f"large for {angles.unit}. If it marks a missing value, add --missing "
                    f"{value:g}. Otherwise check the column, or give {other}."
                )
        if self.rows.options.unsigned and stored["error"].min() < 0:
            raise self.rows.refusal("these errors have signs, so leave out --unsigned.")

    def _check(self, angles: Angles) -> None:
        options, chosen = self.rows.options, self.columns.chosen
        if any(re.match("response=(mirror|[-+])", text) for text in options.recode):
            response = angles.stored["response"] % angles.circle
            angles = replace(angles, stored={**angles.stored, "response": response})
        error, stimuli = wrap(angles.error), angles.picture.values()
        angles.slices.set_aside_derived(error, np.abs(error), *stimuli)
        checks = [coverage.coverage(angles), agreement.agreement(angles)]
        is_tidy = [key(chosen[role]) for role in self._needed] == self._needed
        if self.columns.recognised >= {"target", "response"} and not is_tidy:
            checks.append(agreement.unrelated(angles))
        if angles.meaning:
            checks.append(coverage.non_target_coverage(angles, bool(options.non_targets_as)))
            checks.append(agreement.non_target_agreement(angles))
        is_cut = self.rows.filtered & {chosen[role] for role in self._needed}
        self.check(angles.slices, *checks, waived=_OF_THE_RANGE if is_cut else ())

    def _alternating(self, error: Floats, cells: pd.DataFrame) -> Floats:
        """Symmetric models ignore the sign, and histograms should not lean to one side."""
        self.rows.notes.append(
            "The errors are unsigned, so their signs here alternate and show no bias."
        )
        signed = np.abs(error)
        signed[Groups.of(cells, CELL).order[1::2]] *= -1
        return signed

    def _point_out_grid(self, responses: Floats | None) -> None:
        """Errors hide a grid of responses where the targets are continuous."""
        if responses is not None:
            values = len(pd.unique(responses[evenly(len(responses), 20_000)]))
            if values < math.tau / COARSE_STEP and len(responses) >= 10 * values:
                self.rows.problems.append(
                    f"Responses lie on a coarse grid: they take only {values} values."
                )


def _in_radians(values: Floats, scale: Floats) -> Floats:
    return by_blocks(len(values), lambda at: wrap(values[at] * scale[at]))


def _as_labels(set_sizes: Ints) -> "pd.Categorical[Any]":
    """Counted, which is several times quicker than hashing them."""
    is_used = np.bincount(set_sizes) > 0
    codes = (is_used.cumsum(dtype=np.int8) - 1).take(set_sizes)
    return pd.Categorical.from_codes(codes, pd.Index(np.flatnonzero(is_used)), validate=False)
