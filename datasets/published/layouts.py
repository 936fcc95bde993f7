"""Readers for the published files, whose hashes guarantee their layout."""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from wmtui.datasets.assemble import circular_trials, labelled
from wmtui.datasets.dataset import Dataset
from wmtui.datasets.published.catalog import Study
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.trials import ChangeTrials, LocationTrials, Trials

Files = Mapping[str, Path]
_COLOR_METHODS = {"7": "scrolling", "8": "wheel"}
_PLACES_ON_RING = 13


def read_study(study: Study, files: Files) -> Dataset:
    trials = _LAYOUTS[study.layout](study, files)
    return Dataset(study.name, trials, citations=(study.citation,))


def _ma_lab(study: Study, files: Files) -> Trials:
    from scipy.io import loadmat

    frames, ragged = [], []
    for name, path in files.items():
        experiment, subject = re.findall(r"\d+", name)
        data = loadmat(path, simplify_cells=True)["data"]
        frame = pd.DataFrame(
            {"subject": subject, "set_size": data["N"], "error": data["error_vec"]}
        )
        if experiment in _COLOR_METHODS:
            frame["method"] = _COLOR_METHODS[experiment]
        frames.append(frame)
        ragged.extend(data["dist_error_vec"])
    non_target_errors = np.full((len(ragged), max(study.set_sizes) - 1), np.nan)
    for row, errors in zip(non_target_errors, ragged, strict=True):
        row[: np.size(errors)] = errors
    frame = pd.concat(frames, ignore_index=True)
    return circular_trials(study.name, frame, non_target_errors, study.period)


def _bays_lab(study: Study, files: Files) -> Trials:
    from scipy.io import loadmat

    (path,) = files.values()
    data = loadmat(path, simplify_cells=True)
    frame = pd.DataFrame({name: data[name] for name in ("subject", "error", "target")})
    frame = _in_row_order(frame.assign(set_size=data["n_items"]))
    non_target_errors = data["response"][:, None] - data["nontargets"]
    return circular_trials(study.name, frame, non_target_errors, study.period)


def _oberauer(study: Study, files: Files) -> Trials:
    (path,) = files.values()
    data = np.loadtxt(path, np.int64)
    subject, session, trial, _, set_size = data[:, :5].T
    # Eight pairs of a colour and a place, the target's first, are filled whether shown or not.
    is_shown = np.arange(8) < set_size[:, None]
    colours = np.where(is_shown, np.radians(data[:, 5:21:2]), np.nan)
    places = np.where(is_shown, data[:, 6:21:2] * 2 * np.pi / _PLACES_ON_RING, np.nan)
    errors = np.radians(data[:, 21:]) - colours
    frame = pd.DataFrame({"subject": subject, "set_size": set_size, "session": session})
    frame = frame.assign(error=errors[:, 0], target=colours[:, 0], shown_in=session, shown_at=trial)
    trials = circular_trials(study.name, frame, errors[:, 1:], study.period)
    return replace(trials, non_target_places=wrap(places[:, 1:] - places[:, :1]))


def _pascucci(study: Study, files: Files) -> Trials:
    import rdata

    (path,) = files.values()
    with warnings.catch_warnings(action="ignore"):  # of R's data.table, read as a data frame
        (data,) = rdata.read_rda(path).values()
    target, response = np.radians(2 * data[["orientation", "reported"]].to_numpy(np.float64).T)
    frame = pd.DataFrame({"subject": data["observer"].to_numpy(np.int64), "set_size": 1})
    frame = _in_row_order(frame.assign(error=response - target, target=target))
    trials = circular_trials(study.name, frame, np.empty((len(frame), 0)), study.period)
    return replace(trials, frame=trials.frame.assign(rt=data["rt"].to_numpy(np.float64)))


def _rouder(study: Study, files: Files) -> Trials:
    (path,) = files.values()
    names = {
        "sub": "subject",
        "N": "set_size",
        "ischange": "change",
        "resp": "answer",
        "prch": "prch",
    }
    names |= {"blk": "shown_in", "trl": "shown_at", "RT": "rt"}
    frame = pd.read_csv(path)[list(names)].rename(columns=names).assign(study=study.name)
    frame["base_rate"] = np.rint(100 * frame["prch"]).astype(np.int64)
    return ChangeTrials(labelled(frame, ["study", "subject", "prch"]), "single")


def _in_row_order(frame: pd.DataFrame) -> pd.DataFrame:
    """For rows in the order shown, with no blocks marked: each run of a subject's is a sequence."""
    runs = (frame["subject"] != frame["subject"].shift()).cumsum()
    return frame.assign(shown_in=runs, shown_at=frame.groupby(runs).cumcount())


def _dots(study: Study, files: Files) -> Trials:
    def read(name: str) -> pd.DataFrame:
        table = pd.read_csv(files[name]).rename(columns=names).assign(study=study.name)
        return table.sort_values(["subject", "trial"], kind="stable", ignore_index=True)

    names = {"subjid1": "subject", "respnr": "trial", "pred": "horizon"}
    names |= {"x_resp": "x_response", "y_resp": "y_response"}
    recall, probes = read("dots2014_recall.csv"), read("dots2014_prediction.csv")
    radius = probes["rho_resp"] / (2 * np.pi)
    probes["x_response"] = radius * np.cos(probes["theta_resp"])
    probes["y_response"] = radius * np.sin(probes["theta_resp"])
    keys, responses = ["study", "subject", "trial"], ["x_response", "y_response"]
    # A block is a cluster of dots, and the next follows it without a break.
    recall = _in_row_order(recall[[*keys, "x", "y", *responses, "block"]])
    return LocationTrials(
        labelled(recall, ["study", "subject", "block"]),
        labelled(probes[[*keys, "horizon", *responses]], ["study", "subject"]),
    )


_LAYOUTS: dict[str, Callable[[Study, Files], Trials]] = {
    "ma-lab": _ma_lab,
    "bays-lab": _bays_lab,
    "oberauer": _oberauer,
    "pascucci": _pascucci,
    "rouder": _rouder,
    "dots": _dots,
}
