"""The published data sets, installed once into a home of their own."""

import pytest

from wmtui.datasets.load import load
from wmtui.datasets.published.fetch import fetch
from wmtui.engine.work import finish


def _installed(name):
    @pytest.fixture(scope="session", name=name)
    def data_set(shared, tmp_path_factory):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("WMTUI_HOME", str(tmp_path_factory.mktemp("published")))
            finish(fetch(name, shared / "data" / "published"))
            return load([name])

    return data_set


bays2018 = _installed("bays2018")
oberauer2017 = _installed("oberauer2017")
pascucci2019 = _installed("pascucci2019")
robbins2014 = _installed("robbins2014")
rouder2008 = _installed("rouder2008")
