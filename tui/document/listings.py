"""The table of data sets, and each one's description."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from wmtui.datasets.listing import Listing
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import count, listing


def listings_report(listings: Sequence[Listing]) -> Report:
    frame = pd.DataFrame([asdict(each) for each in listings])
    for name in ("set_sizes", "members"):
        frame[name] = [" ".join(map(str, values)) for values in frame[name]]
    frame["status"] = [each.origin if each.installed else "not fetched" for each in listings]
    columns = {
        "name": Column("name"),
        "status": Column("status"),
        "subjects": Column("subjects", ",d"),
        "description": Column("description"),
    }
    advice = (
        "`wmtui datasets fetch NAME` downloads a published set, and `wmtui import PATH --name "
        "NAME` adds your own. --format json includes the citations."
    )
    table = Table("datasets", "", frame, columns)
    return Report("Data sets", [Section("Data sets", tables=[table], details=[advice])])


def description(entry: Listing) -> str:
    design = count(entry.subjects, "subject")
    if entry.set_sizes:
        design += f", set sizes {listing(entry.set_sizes)}"
    members = f"{listing(entry.members)}." if entry.members else ""
    sentences = [f"{entry.description.rstrip('.')}. {design}.", members, entry.citation]
    return "\n".join(filter(None, sentences))
