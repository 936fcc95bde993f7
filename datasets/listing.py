"""What is known of a data set without loading it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Listing:
    name: str
    kind: Literal["circular", "change", "location"]
    origin: Literal["demo", "published", "imported", "collection"]
    description: str
    subjects: int
    set_sizes: tuple[int, ...] = ()
    citation: str = ""
    members: tuple[str, ...] = ()
    """The data sets in a collection."""
    installed: bool = True
