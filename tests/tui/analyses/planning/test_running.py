import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pandas as pd
import pytest

import wmtui
from wmtui.engine.work import Runner, finish
from wmtui.tui.analyses import analysis_named
from wmtui.tui.plots.terminal import draw_plain
from wmtui.tui.running.declaration import Outcome

pytestmark = pytest.mark.filterwarnings("error")
OPTIONS = {
    "power": {"repetitions": 60},
    "recover": {"repetitions": 8, "models": ("mixture", "swap", "slots")},
    "contrast": {},
    "simulate": {},
}


class Store(dict):
    def __bool__(self):
        return True

    def put(self, key, value):
        self[key] = pickle.loads(pickle.dumps(value))


class Remote(ThreadPoolExecutor):
    """Pickles each task, as a cluster does."""

    submitted = 0

    def submit(self, function, task):
        self.submitted += 1
        return super().submit(*pickle.loads(pickle.dumps((function, task))))


def prepared(name):
    analysis = analysis_named(name)
    return analysis, wmtui.load("demo-slots"), analysis.settings(**OPTIONS[name])


@pytest.mark.parametrize("name", ["power", "recover"])
def test_any_runner_and_a_resumed_run_give_one_result(name):
    analysis, data, settings = prepared(name)

    def tables(runner):
        result = pickle.loads(pickle.dumps(finish(analysis.run(data, settings, runner))))
        return analysis.report(Outcome(result, settings, data)).tables

    expected, store = tables(Runner()), Store()
    list(islice(analysis.run(data, settings, Runner(store=store)), 13))
    assert len(store) > 5
    with Remote(3) as fresh, Remote(2) as resumed:
        for runner in (Runner(fresh, 3), Runner(resumed, 2, store)):
            for title, table in tables(runner).items():
                pd.testing.assert_frame_equal(table.frame, expected[title].frame, check_exact=True)
    assert resumed.submitted < fresh.submitted


@pytest.mark.parametrize("name", OPTIONS)
def test_the_first_partial_results_can_be_shown(name):
    analysis, data, settings = prepared(name)
    steps = (step for step in analysis.run(data, settings, Runner()) if step.result)
    for step in islice(steps, 3):
        outcome = Outcome(step.result(), settings, data, finished=False)
        for view in analysis.views:
            page = view.page(outcome, data.trials.subjects[-1])
            assert page.summary
            assert all(
                "".join(draw_plain(each, 40, 14)).strip() for each in (*page.panels, *page.figures)
            )
