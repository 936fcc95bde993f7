"""A report's tables as CSV or JSON, unrounded."""

import json
import math
import re
from typing import Any

import pandas as pd

from wmtui.datasets import shell
from wmtui.engine.errors import InputError
from wmtui.tui.document.report import Report, Table
from wmtui.tui.text import printable

_FORMULA = re.compile(r"\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-][0-9.]+(e[+-]?[0-9]+)?")


def chosen_table(report: Report, name: str | None) -> Table:
    tables = report.tables
    if not tables:
        raise InputError("This result has no table. The text format explains why.")
    if name is not None and name not in tables:
        raise InputError(f"There is no table {name!r}. --table takes {', '.join(tables)}.")
    return tables[name or next(iter(tables))]


def csv_text(table: Table) -> str:
    frame = table.frame.copy(deep=False)
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].map(_inert, na_action="ignore")
    return frame.rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def _inert(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def json_text(report: Report, table: str | None = None) -> str:
    tables = [chosen_table(report, table)] if table else report.tables.values()
    document = {
        "tables": {each.name: _records(each.frame) for each in tables},
        "notes": list(report.notes),
        "provenance": {
            **report.provenance,
            "command": shell.join(report.command),
            "citations": list(report.citations),
        },
        "methods": report.methods,
        "results": report.results,
    }
    return json.dumps(document, allow_nan=False, default=lambda scalar: scalar.item()) + "\n"


def _records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    columns = [map(_defined, frame[name].tolist()) for name in frame.columns]
    return [dict(zip(frame.columns, row, strict=True)) for row in zip(*columns, strict=True)]


def _defined(value: Any) -> Any:
    undefined = value is pd.NA or (isinstance(value, float) and not math.isfinite(value))
    return None if undefined else value
