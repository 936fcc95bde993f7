"""The family's three factors, and the member that each combination of their levels makes."""

import itertools
from typing import NamedTuple, Self

PRECISIONS = {
    "fp": "fixed precision",
    "sa": "slots plus averaging",
    "ep": "equal precision",
    "vp": "variable precision",
}
NUMBERS = {
    "a": "all items remembered",
    "f": "a fixed number of items",
    "p": "a Poisson number of items",
    "u": "a uniform number of items",
}


class Member(NamedTuple):
    precision: str
    number: str
    swaps: bool

    @classmethod
    def named(cls, name: str) -> Self:
        precision, number, *swaps = name.split("-")
        return cls(precision, number, bool(swaps))

    @property
    def name(self) -> str:
        return f"{self.precision}-{self.number}{'-nt' if self.swaps else ''}"

    @property
    def distinct(self) -> Self:
        """Endless slots leave only response noise, so `sa-a` is `fp-a`."""
        return self._replace(precision="fp") if self[:2] == ("sa", "a") else self

    @property
    def contained(self) -> list[Self]:
        """The members that this one becomes when one of its factors is switched off.

        A uniform number only comes near to all items, since its largest K is limited.
        """
        simpler = []
        if self.swaps:
            simpler.append(self._replace(swaps=False))
        if self.precision != "fp":
            simpler.append(self._replace(precision="ep" if self.precision == "vp" else "fp"))
        if self.number != "a" and self.precision != "sa":
            simpler.append(self._replace(number="a"))
        return simpler


GRID = tuple(map(Member._make, itertools.product(PRECISIONS, NUMBERS, (False, True))))
"""All 32 combinations, each after those that it contains."""
MEMBERS = tuple(member.name for member in GRID if member == member.distinct)
"""The names of the 30 distinct models."""
