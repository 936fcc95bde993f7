"""Parameter values as a user types them: `sd=15` or `p_target=0.95,0.8,0.6`."""

import math
import re
from collections.abc import Collection, Sequence

from wmtui.engine.errors import InputError
from wmtui.engine.models.model import Model


def parse(
    texts: Sequence[str], known: Collection[str], option: str, count: int | None = None
) -> dict[str, list[float]]:
    """Names with their numbers, of which each must have `count` if that is given."""
    stated: dict[str, list[float]] = {}
    numbers = None
    for word in re.findall(r"[^\s,]+", re.sub(r"\s*=\s*", "=", ",".join(texts))):
        if "=" in word:
            name, word = word.split("=", 1)
            if name not in known:
                raise InputError(
                    f"{option}: there is no parameter {name!r}. Choose from {', '.join(known)}."
                )
            if name in stated:
                raise InputError(f"{option} states {name} twice. Keep one.")
            numbers = stated[name] = []
        try:
            value = float(word)
        except ValueError:
            value = math.nan
        if numbers is None or not abs(value) < 1e9:
            example = f"{next(iter(known))}={'2,5' if count == 2 else '2'}"
            raise InputError(f"{option} takes NAME=NUMBER, as in {example}: {','.join(texts)!r}.")
        numbers.append(value)
    for name, numbers in stated.items():
        if count not in (None, len(numbers)):
            wanted = "one number, with a decimal point" if count == 1 else f"{count} numbers"
            raise InputError(f"{option} takes {wanted} for {name}, and has {len(numbers)}.")
    return stated


def parse_single(texts: Sequence[str], known: Collection[str], option: str) -> dict[str, float]:
    return {name: value for name, (value,) in parse(texts, known, option, 1).items()}


def names_in(texts: Sequence[str]) -> list[str]:
    """Without repeats. Commas or spaces may separate them."""
    return list(dict.fromkeys(" ".join(texts).replace(",", " ").split()))


def parse_spreads(texts: Sequence[str], model: Model) -> dict[str, float]:
    spreads = parse_single(texts, model.quantities, "--spread")
    if min(spreads.values(), default=0) < 0:
        raise InputError("--spread is an SD across subjects, so it cannot be negative.")
    return spreads
