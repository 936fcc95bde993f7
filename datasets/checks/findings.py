"""What a check has found, and the refusal that carries it. Imports no numerics."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from wmtui.datasets import shell
from wmtui.engine.errors import InputError

if TYPE_CHECKING:
    from wmtui.engine.numerics.arrays import Floats

DRAWN = 1_500
"""The most trials in a picture."""


class Remedy(NamedTuple):
    case: str
    """When it is the right one, as in "If they are codes"."""
    words: Sequence[str]
    """Command-line words, to give beside the present options."""


@dataclass(frozen=True, eq=False)
class Finding:
    kind: str
    """The value of `--accept` that says the data really are so. Empty for a plain question."""
    text: str
    """Sentences that name the slice and the likely cause."""
    remedies: Sequence[Remedy] = ()
    """The likeliest first."""
    picture: Mapping[str, Floats] = field(default_factory=dict)
    """Values by their axis label: one array for a histogram, or x and y for a scatter plot."""

    @property
    def choices(self) -> list[Remedy]:
        """The remedies, and last the acceptance of the data as they are."""
        acceptance = Remedy("If the data really are so", ["--accept", self.kind])
        return [*self.remedies, acceptance] if self.kind else list(self.remedies)


class Refusal(InputError):
    """A file that is not read until the user has answered a finding."""

    def __init__(self, name: str, finding: Finding) -> None:
        choices = (f"{case}: {shell.join(words)}" for case, words in finding.choices)
        super().__init__("\n  ".join([f"{name}: {finding.text}", *choices]))
        self.name, self.finding = name, finding

    def __reduce__(self) -> tuple[type[Refusal], tuple[str, Finding]]:
        return type(self), (self.name, self.finding)
