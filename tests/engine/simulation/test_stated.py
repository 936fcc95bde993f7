import numpy as np
import pytest

from wmtui.engine.errors import InputError
from wmtui.engine.models.registry import NAMES, get_model
from wmtui.engine.simulation.stated import stated_values, with_value
from wmtui.tui.analyses.modelling.stated import parse

KNOWN = ("sd", "p_target")
pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "texts",
    [["sd=15", "p_target=0.9,0.6"], ["sd = 15, p_target=.9 .6"], ["sd=15", "p_target=0.9", "0.6"]],
)
def test_statements_read_alike_from_a_command_or_a_form(texts):
    assert parse(texts, KNOWN, "--parameter") == {"sd": [15], "p_target": [0.9, 0.6]}


@pytest.mark.parametrize(
    "text", ["15", "sd", "sd=", "sd=nan", "sd=1e999", "k=2", "sd=1,sd=2", "sd=1,5"]
)
def test_a_doubtful_statement_is_refused(text):
    with pytest.raises(InputError, match="--effect"):
        parse([text], KNOWN, "--effect", count=1)


@pytest.mark.parametrize("period", [360, 180])
@pytest.mark.parametrize("name", NAMES)
def test_each_quantity_can_be_shifted_by_moving_one_parameter(name, period):
    model = get_model(name, bias=True)
    values = np.tile(np.where(model.typical == 0, 5, model.typical), (2, 1))  # clear of any bound
    for quantity in model.quantities:
        before = model.estimates(values, period)[quantity]
        after = with_value(model, values, quantity, before + np.array([0.05, -0.05]), period)
        assert model.estimates(after, period)[quantity] - before == pytest.approx(
            [0.05, -0.05], abs=1e-5
        )
        assert (after != values).any(axis=0).sum() == 1


def test_a_value_beyond_the_range_stops_at_its_end():
    model = get_model("mixture")
    for name, expected in (("p_target", 1), ("p_guess", 0)):
        assert with_value(model, model.typical[None], name, 7, 360)[0, 1] == pytest.approx(
            expected, abs=1e-6
        )


def test_a_list_needs_one_value_a_set_size():
    with pytest.raises(InputError, match="one for each of the 3 set sizes"):
        stated_values(get_model("mixture"), {"sd": [10, 20]}, 3, 360)
    with pytest.raises(InputError, match="takes one value"):
        stated_values(get_model("slots"), {"sd": [10, 20]}, 2, 360)
