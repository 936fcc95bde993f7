"""What the mapping screen shows for one choice of options."""

from dataclasses import dataclass, field, replace

import numpy as np

from wmtui.datasets.checks.findings import Finding, Refusal
from wmtui.datasets.dataset import Dataset, Kind
from wmtui.datasets.files.table import Table
from wmtui.datasets.mapping.build import Mapped
from wmtui.datasets.mapping.columns import Columns, propose
from wmtui.datasets.mapping.factors import labelled_columns
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.opening import Opened
from wmtui.datasets.options import DEFAULTS, FileOptions
from wmtui.engine.errors import InputError
from wmtui.engine.settings import fields_of
from wmtui.tui.document.kinds import presenter_of
from wmtui.tui.document.wording import count
from wmtui.tui.explorer.mapping.pictures import picture_chart
from wmtui.tui.plots.figures import Figure

_FIRST_ROWS = 30
_MOST_FILTERS = 2_000


@dataclass(frozen=True)
class Contents:
    """What the files hold, whatever the mapping."""

    size: str
    first_rows: dict[str, list[str]]
    filters: list[str]
    """Suggestions for --where."""


@dataclass(frozen=True)
class Preview:
    options: FileOptions
    kind: Kind | None = None
    automatic: dict[str, str] = field(default_factory=dict)
    """For each option that was left out, what was recognised or inferred."""
    roles: dict[str, str] = field(default_factory=dict)
    """For each column in use, its part."""
    refusal: str = ""
    finding: Finding | None = None
    """What a check found, which the user must answer. The figure is then its picture."""
    mapped: Mapped | None = None
    summary: str = ""
    figure: Figure | None = None


def contents_of(opened: Opened) -> Contents:
    tables = list(opened.tables.values())
    table, rows = tables[0], Rows(tables[0], DEFAULTS)
    files = sum(len(each.files) for each in tables)
    size = f"{count(sum(map(len, tables)), 'row')}, {count(len(table.columns), 'column')}"
    shown = _full_rows(table)
    filters = [
        f"{name}={label}"
        for name, labels in labelled_columns(rows).items()
        if len(labels.categories) > 1
        for label in labels.categories
    ]
    return Contents(
        size + (f", {files:,} files" if files > 1 else ""),
        {name: [table.cell(name, row) for row in shown] for name in table.columns},
        filters[:_MOST_FILTERS],
    )


def _full_rows(table: Table) -> list[int]:
    """The first rows, less those of instructions and pauses, which are mostly blank."""
    head = table.select(np.arange(len(table)) < 10 * _FIRST_ROWS)
    filled = np.sum([head.text(name) != "" for name in head.columns], axis=0)
    return [int(row) for row in np.flatnonzero(2 * filled >= filled.max())[:_FIRST_ROWS]]


def preview_of(opened: Opened, options: FileOptions) -> Preview:
    preview = Preview(options)
    try:
        columns = propose(next(iter(opened.tables.values())), options)
        preview = _proposal(options, columns)
        mapped = opened.mapped(options)
    except Refusal as refusal:
        finding = refusal.finding
        if len(opened.tables) > 1:
            finding = replace(finding, text=f"{refusal.name}: {finding.text}")
        return replace(preview, finding=finding, figure=picture_chart(finding.picture))
    except InputError as error:
        # The screen shows the columns itself.
        return replace(preview, refusal=str(error).split(" Its columns are ")[0])
    data = mapped.dataset
    inferred = {
        each.name: each.format(getattr(mapped.options, each.name))
        for each in fields_of(FileOptions)
        if each.name in ("unit", "period", "non_targets_as")
    }
    inferred["conditions"] = ", ".join(data.trials.conditions)
    automatic = {"subject": "file name", **inferred, **preview.automatic}
    figure = presenter_of(data).glance()
    return replace(
        preview, automatic=automatic, mapped=mapped, summary=_summary(data), figure=figure
    )


def _proposal(options: FileOptions, columns: Columns) -> Preview:
    roles = {name: role.replace("_", "-") for role, name in columns.chosen.items()}
    roles |= dict.fromkeys(columns.non_targets, "non-target")
    automatic = {**columns.chosen, "non_targets": ", ".join(columns.non_targets)}
    return Preview(options, columns.kind, automatic, roles)


def _summary(data: Dataset) -> str:
    trials, presenter = data.trials, presenter_of(data)
    size = f"{count(len(trials), 'trial')}, {count(len(trials.subjects), 'subject')}"
    sentences = [f"{size}{presenter.design()}."]
    if data.dropped:
        reasons = (f"{rows:,} {reason}" for reason, rows in data.dropped.items())
        sentences.append(f"Dropped: {', '.join(reasons)}.")
    return " ".join(filter(None, [*sentences, *data.problems, presenter.scale_problem()]))
