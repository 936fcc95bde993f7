"""Tests and estimates as a paper writes them."""

from wmtui.engine.inference.anova import Held, Pair
from wmtui.engine.inference.factors import Factor
from wmtui.engine.inference.significance import FTest, TTest
from wmtui.engine.models.parameters import Quantity
from wmtui.tui.analyses.modelling.phrases import change, change_spec, level_name
from wmtui.tui.document.wording import interval, number, p_value


def effect_size_name(factor: Factor) -> str:
    return "dz" if factor.paired else "d"


def place(factor: Factor, level: int) -> str:
    return f"{'at' if factor.name == 'set_size' else 'in'} {level_name(factor, level)}"


def held_at(held: Held) -> str:
    return ", ".join(level_name(*each) for each in held)


def estimate(quantity: Quantity, test: TTest) -> str:
    ends = interval(*test.interval(), change_spec(quantity))
    return f"{change(quantity, test.difference)}, 95% CI {ends}"


def pair_test(pair: Pair, alone: bool = False) -> str:
    test = pair.test
    return (
        f"t({_freedom(test.df)}) = {number(test.t)}, "
        f"{p_value(pair.p_holm, 'p' if alone else 'Holm p')}, "
        f"{effect_size_name(pair.factor)} = {number(test.effect_size)} "
        f"{interval(*test.effect_size_interval())}"
    )


def f_test(test: FTest) -> str:
    return f"F({_freedom(test.df1)}, {_freedom(test.df2)}) = {number(test.f)}, {p_value(test.p)}"


def _freedom(df: float) -> str:
    return number(df, ".2f").rstrip("0").rstrip(".")
