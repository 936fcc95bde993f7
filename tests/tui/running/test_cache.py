import shutil
import stat
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

import wmtui
from wmtui.datasets.load import load
from wmtui.engine.settings import AnalysisSettings, setting
from wmtui.engine.work import Progress, Runner, finish
from wmtui.tui.running import cache
from wmtui.tui.running.declaration import Analysis
from wmtui.tui.running.request import Request


@dataclass(frozen=True, kw_only=True)
class Options(AnalysisSettings):
    table: str | None = setting(None, "", is_file=True)


@pytest.fixture
def computed():
    return []


@pytest.fixture
def request_for(computed):
    def chunk(index):
        computed.append(index)
        return index

    def run(dataset, settings, runner):
        total = 0
        for value in runner.map(chunk, range(4), resume="sum"):
            total += value
            yield Progress(0.5, "")
        yield Progress(1.0, "", lambda: total)

    analysis, demo = Analysis("sum", "Sum", None, Options, run, None), load(["demo-slots"])
    return lambda dataset=demo, **settings: Request(analysis, dataset, Options(**settings))


def result_of(request):
    return finish(request.work(Runner()))


def test_a_finished_result_is_not_computed_again(request_for, computed):
    assert result_of(request_for()) == result_of(request_for()) == 6
    assert computed == [0, 1, 2, 3]


def test_an_interrupted_run_continues_and_then_tidies_up(request_for, computed):
    work = request_for().work(Runner())
    next(work), next(work), work.close()
    assert result_of(request_for()) == 6
    assert computed == [0, 1, 2, 3]
    assert len(list(cache.results().folder.iterdir())) == 1


def test_all_that_changes_a_number_changes_the_key(request_for, tmp_path, monkeypatch):
    demo, file = load(["demo-slots"]), tmp_path / "table.csv"
    keys = [request_for().key, request_for(seed=2).key]
    keys.append(request_for(demo.without(demo.trials.subjects[:1])).key)
    for content in ("1", "2"):
        file.write_text(content)
        keys.append(request_for(table=str(file)).key)
    monkeypatch.setattr(cache, "source_digest", lambda: "edited")
    keys.append(request_for().key)
    assert len(set(keys)) == len(keys)


def test_the_source_digest_covers_every_folder_and_numba(tmp_path, monkeypatch):
    package = shutil.copytree(Path(wmtui.__file__).parent, tmp_path / "wmtui")
    digest = cache.source_digest.__wrapped__
    digests = [digest()]
    monkeypatch.setattr(wmtui, "__file__", str(package / "__init__.py"))
    assert digest() == digests[0]
    for name in ("__init__.py", "tui/api.py", "tui/document/wording.py", "engine/work.py"):
        (package / name).write_text("edited")
        digests.append(digest())
    monkeypatch.setattr("numba.__version__", "another")
    digests.append(digest())
    assert len(set(digests)) == len(digests)


def test_a_damaged_entry_is_computed_again(request_for, computed):
    result_of(request_for())
    (entry,) = cache.results().folder.iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"K\x06.", b"K\x07."))
    assert result_of(request_for()) == 6
    assert len(computed) == 8


def test_an_unwritable_cache_changes_nothing(request_for, home):
    (home / "cache").write_text("a file in the folder's place")
    assert result_of(request_for()) == 6


def test_the_cache_is_private_and_bounded(request_for, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 400)
    for seed in range(20):
        result_of(request_for(seed=seed))
    folder = cache.results().folder
    assert 0 < sum(path.stat().st_size for path in folder.iterdir()) <= 400
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@dataclass(frozen=True)
class Result:
    part: object

    @cached_property
    def table(self):
        return "built for the screen"


class Interruption:
    """Stands for the screen's thread, which gets its turn whenever Python code runs."""

    def __reduce__(self):
        assert self.result.table
        return str, ("part",)


def test_a_result_is_saved_while_a_view_reads_it():
    part = Interruption()
    part.result = Result(part)
    vars(part.result)["later"] = 1
    cache.results().put("key", part.result)
    assert cache.results().get("key") == Result("part")
