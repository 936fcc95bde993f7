from dataclasses import fields, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from wmtui.datasets import library
from wmtui.datasets.archive import read_archive, write_archive
from wmtui.datasets.dataset import Dataset
from wmtui.datasets.demos import demo
from wmtui.engine.trials import KINDS


def filled(kind):
    """Trials with something other than the default in every field."""
    if kind == "circular":
        trials = demo("demo-slots").trials
        frame = trials.frame.assign(target=trials.error / 2)
        own = {"periods": {"demo-slots": 180}, "non_target_places": trials.non_target_errors / 3}
    elif kind == "change":
        trials = demo("demo-change-detection").trials
        frame, own = trials.frame, {"display": "whole"}
    else:
        trials = demo("demo-no-clusters").trials
        frame, own = trials.frame, {"radius": 250.0, "scale_problem": "No scale."}
    rows = np.arange(len(frame))
    frame = frame.assign(
        shown_in=rows // 50,
        shown_at=2 * rows,
        cue=pd.Categorical.from_codes(rows % 3, ["valid", "10", "2"]),
        picture=pd.Categorical(rows.astype(str)),
        rt=np.where(rows % 7, rows / 3, np.nan),
    )
    return replace(trials, frame=frame, details=("picture",), **own)


def through_the_library(dataset):
    library.store(dataset.name, partial(write_archive, dataset), replace=True)
    return read_archive(dataset.name)


@pytest.mark.parametrize("is_whole", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_every_field_of_every_kind_survives(kind, is_whole):
    trials = replace(filled(kind), is_whole=is_whole)
    read = through_the_library(Dataset("lab", trials)).trials
    assert (read.kind, read.digest) == (kind, trials.digest)
    for field in fields(trials):
        before, after = getattr(trials, field.name), getattr(read, field.name)
        assert field.name == "is_whole" or before is not field.default
        if isinstance(before, pd.DataFrame):
            pd.testing.assert_frame_equal(after, before)
        else:
            np.testing.assert_equal(after, before)


def test_so_does_what_is_known_of_the_trials():
    known = {
        "simulated": frozenset({"demo-slots"}),
        **{name: (f"Its {name}.",) for name in ("citations", "notes", "reading", "problems")},
        "dropped": {"no response": 3},
        "signed": False,
    }
    files = (Path("a.csv").absolute(),)
    read = through_the_library(Dataset("lab", filled("circular"), files=files, **known))
    assert {name: getattr(read, name) for name in known} == known
    assert read.files[1:] == files
