import hashlib
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from scipy.io import savemat

from wmtui.datasets import library
from wmtui.datasets.index import available
from wmtui.datasets.load import load
from wmtui.datasets.published.catalog import STUDIES, PinnedFile, Study
from wmtui.datasets.published.fetch import fetch
from wmtui.engine.errors import InputError
from wmtui.engine.work import finish

NAMES = ["E2_subject_1.mat", "E2_subject_2.mat"]


class Handler(SimpleHTTPRequestHandler):
    hangs_up = False
    failures = 0

    def do_GET(self):
        self.requested.append(self.path[1:])
        if len(self.requested) <= self.failures:
            self.send_error(503)
        else:
            super().do_GET()

    def copyfile(self, source, output):
        output.write(source.read(100 if self.hangs_up else -1))

    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder on a loopback server, which stands in for the source of zhang2008."""
    for name in NAMES:
        others = np.array([np.empty(0), np.array([1.5])], object)
        data = {"N": [1, 2], "error_vec": [0.25, -0.5], "dist_error_vec": others}
        savemat(tmp_path / name, {"data": data})
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    base = f"http://127.0.0.1:{server.server_port}"
    digests = {name: hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() for name in NAMES}
    files = [PinnedFile(name, f"{base}/{name}", digests[name]) for name in NAMES]
    monkeypatch.setattr(Study, "files", lambda self: files)
    monkeypatch.setattr(Handler, "requested", [], raising=False)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield tmp_path
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("offline", [False, True])
def test_a_study_is_installed_once(served, offline):
    with pytest.raises(InputError, match="wmtui datasets fetch zhang2008"):
        load(["zhang2008"])
    steps = list(fetch("zhang2008", served if offline else None))
    assert [step.fraction for step in steps] == [0, 0.5, 1]
    dataset = load(["zhang2008"])
    assert dataset.circular.error.tolist() == [0.25, -0.5] * 2
    assert dataset.circular.non_target_errors[1, 0] == 1.5
    assert "Zhang" in dataset.citations[0]
    assert finish(fetch("zhang2008")) == ()


@pytest.mark.parametrize("offline", [False, True])
@pytest.mark.parametrize("fault", ["damaged", "absent"])
def test_a_bad_file_installs_nothing(served, offline, fault):
    if fault == "damaged":
        (served / NAMES[1]).write_bytes(b"other")
    else:
        (served / NAMES[1]).unlink()
    with pytest.raises(InputError, match=f"{NAMES[1]}.*not installed"):
        finish(fetch("zhang2008", served if offline else None))
    assert library.names() == []


def test_a_broken_connection_installs_nothing(served, monkeypatch):
    monkeypatch.setattr(Handler, "hangs_up", True)
    with pytest.raises(InputError, match="--from"):
        finish(fetch("zhang2008"))
    assert library.names() == []


def test_a_cancelled_download_installs_nothing(served):
    work = fetch("zhang2008")
    next(work), next(work)
    work.close()
    assert library.names() == []


def test_a_passing_failure_is_retried(served, monkeypatch):
    monkeypatch.setattr(Handler, "failures", 2)
    assert finish(fetch("zhang2008")) == ("zhang2008",)


def test_a_second_try_fetches_only_the_rest(served, home):
    (served / NAMES[1]).rename(served / "away")
    with pytest.raises(InputError, match="HTTP 404"):
        finish(fetch("zhang2008"))
    (served / "away").rename(served / NAMES[1])
    Handler.requested.clear()
    assert finish(fetch("zhang2008")) == ("zhang2008",)
    assert Handler.requested == NAMES[1:]
    assert list(home.rglob("*.mat")) == []


def test_every_study_has_pinned_files():
    counts = {name: len(study.files()) for name, study in STUDIES.items()}
    assert list(counts.values()) == [15, 8, 12, 26, 6, 1, 1, 1, 1, 2]


def test_the_listings_describe_the_data(bays2018, robbins2014):
    listings = {each.name: each for each in available()}
    for study, frame in bays2018.trials.frame.groupby("study"):
        assert frame["subject"].nunique() == listings[study].subjects
        assert tuple(sorted(set(frame["set_size"]))) == listings[study].set_sizes
    assert (len(robbins2014.trials), len(robbins2014.locations.probes)) == (1600, 680)
