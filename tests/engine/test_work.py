import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wmtui.engine.numerics.seeds import generator, stream_seed
from wmtui.engine.work import Progress, Runner, chunks, finish, nested


class Memory(dict):
    put = dict.__setitem__

    def __bool__(self):
        return True


@given(st.integers(0, 500), st.integers(0, 60))
def test_chunks_cover_each_index_once(total, size):
    assert [index for chunk in chunks(total, size) for index in chunk] == list(range(total))


@pytest.mark.parametrize("threads", [1, 3])
def test_results_come_in_the_order_of_the_tasks(threads):
    with ThreadPoolExecutor(threads) as executor:
        assert list(Runner(executor, threads).map(str, range(50))) == list(map(str, range(50)))


def test_an_interrupted_run_computes_only_what_is_missing():
    computed = []

    def square(task):
        computed.append(task)
        return task * task

    runner = Runner(store=Memory())
    first = runner.map(square, range(6), resume="squares")
    assert [next(first), next(first), next(first)] == [0, 1, 4]
    first.close()
    assert list(runner.map(square, range(6), resume="squares")) == [0, 1, 4, 9, 16, 25]
    assert computed == list(range(6))


def test_closing_cancels_the_chunks_that_wait():
    started, release = [], threading.Event()

    def slow(task):
        started.append(task)
        return task == 0 or release.wait(10)

    with ThreadPoolExecutor(1) as executor:
        results = Runner(executor, 4).map(slow, range(1000))
        next(results)
        results.close()
        release.set()
    assert len(started) <= 2


def test_nested_work_is_rescaled_and_gives_its_result():
    def outer():
        inner = iter([Progress(0.5, "a"), Progress(1.0, "a", lambda: 7)])
        result = yield from nested(inner, 0.2, 0.6)
        yield Progress(1.0, "b", lambda: result + 1)

    assert [step.fraction for step in outer()] == pytest.approx([0.4, 0.6, 1.0])
    assert finish(outer()) == 8


def test_streams_differ_by_every_part_of_their_name():
    names = [(1, "a", 1), (2, "a", 1), (1, "b", 1), (1, "a", 2), (1, "a1"), (1, 1, 11), (1, 11, 1)]
    assert len({stream_seed(*name) for name in names}) == len(names)
    assert generator(1, "a").random() == generator(1, "a").random()
