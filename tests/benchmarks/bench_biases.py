"""The permutation test, and each view of biases in a real pseudo-terminal."""

import re

import wmtui
from tests.benchmarks.bench_explorer import answer_time, launched, stepping
from tests.benchmarks.measure import Row, best_of, command

VIEWS = {
    "pascucci2019": {"History": "Δ to the previous", "Stimulus": "absolute error"},
    "oberauer2017": {
        "History": "Δ to the previous",
        "Stimulus": "absolute error",
        "Neighbour": "Δ to the nearest",
    },
}


def views(name):
    with launched(name) as terminal:
        terminal.wait_for("K_Pm")
        terminal.wait_for_quiet()
        tab = re.search(r"(\d) Biases", terminal.text)[1]
        seconds = answer_time(terminal, tab, VIEWS[name]["History"])
        yield Row(f"{name}: the first curve, from no result", seconds)
        terminal.wait_for(r"\A.*subject 1 of \d+ *\n")  # no job in the header
        terminal.wait_for_quiet()
        terminal.type("1")
        terminal.wait_for_quiet()
        for view, pattern in VIEWS[name].items():
            seconds = max(answer_time(terminal, tab, pattern), *stepping(terminal, 10))
            yield Row(f"{name}: {view}, and each next subject, worst", seconds, seconds_target=0.1)


def rows():
    data = wmtui.load("pascucci2019")
    seconds = best_of(lambda: wmtui.biases(data, against="previous", jobs=1), 3)
    yield Row("10,000 permutations of pascucci2019, on one core", seconds, seconds_target=2)
    for words, target in {"pascucci2019 --against previous": 2, "bays2018": 10}.items():
        seconds, megabytes = command("biases", *words.split(), "--jobs", 1)
        name = f"wmtui biases {words} --jobs 1"
        yield Row(name, seconds, seconds_target=target, megabytes=megabytes)
    for name in VIEWS:
        yield from views(name)
