"""Every data set that has a name. Imports no numerics, so the first frame can list them."""

from dataclasses import replace

from wmtui.datasets import library
from wmtui.datasets.listing import Listing
from wmtui.datasets.published.catalog import COLLECTIONS, STUDIES, members
from wmtui.engine.errors import InputError

__all__ = ["BUILT_IN", "DEMOS", "Listing", "available", "is_installed", "is_name"]

_SET_SIZES = (1, 2, 3, 4, 6, 8)
_DEMOS = (
    Listing("demo-slots", "circular", "demo", "Simulated from a slots model", 12, _SET_SIZES),
    Listing(
        "demo-variable-precision",
        "circular",
        "demo",
        "Simulated from a variable-precision model",
        12,
        _SET_SIZES,
    ),
    Listing("demo-ageing", "circular", "demo", "Simulated age groups, cues and spans", 40, (4,)),
    Listing("demo-biases", "circular", "demo", "Simulated orientations with biases", 12, (2,)),
    Listing("demo-change-detection", "change", "demo", "Simulated change detection", 16, (2, 4, 8)),
    Listing("demo-clear-clusters", "location", "demo", "Simulated dots in clear clusters", 8),
    Listing(
        "demo-overlapping-clusters", "location", "demo", "Simulated dots in overlapping clusters", 8
    ),
    Listing("demo-no-clusters", "location", "demo", "Simulated dots with no clusters", 8),
)
DEMOS = {demo.name: demo for demo in _DEMOS}
BUILT_IN = frozenset({*DEMOS, *COLLECTIONS, *STUDIES})


def is_name(text: str) -> bool:
    return text in BUILT_IN or library.holds(text)


def is_installed(name: str) -> bool:
    return name in DEMOS or all(map(library.holds, members(name)))


def available() -> list[Listing]:
    """The demos, the catalogue, then the user's own."""
    published = [*COLLECTIONS.values(), *(study.listing for study in STUDIES.values())]
    return [
        *DEMOS.values(),
        *(replace(each, installed=is_installed(each.name)) for each in published),
        *(_imported(name) for name in library.names() if name not in BUILT_IN),
    ]


def _imported(name: str) -> Listing:
    try:
        with library.opened(name) as (manifest, _):
            description = " ".join(["Imported from", *manifest["imported_from"][:1]])
            set_sizes = tuple(manifest.get("set_sizes", ()))
            kind, subjects = manifest["kind"], manifest["subjects"]
            return Listing(name, kind, "imported", description, subjects, set_sizes)
    except InputError as error:
        # One damaged file must not hide the rest of the library.
        return Listing(name, "circular", "imported", str(error), 0)
