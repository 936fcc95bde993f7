"""The one error that users are meant to see."""

import re
from collections.abc import Callable


class InputError(ValueError):
    """Data or settings that cannot be used. The message names the cause and the remedy.

    The engine knows no command line, so a `remedy` of its own names each setting as `{set_sizes}`,
    and an interface spells it.
    """

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)

    def spelled(self, spell: Callable[[str], str]) -> str:
        cause, remedy = self.args
        remedy = re.sub(r"\{(\w+)\}", lambda found: spell(found[1]), remedy)
        return f"{cause} {remedy}" if remedy else str(cause)

    def __str__(self) -> str:
        return self.spelled("`{}`".format)
