"""Opening a data set for the explorer. This loads the numerics, off the screen's thread."""

import importlib
import time
from dataclasses import replace

from wmtui.datasets import library
from wmtui.datasets.dataset import Dataset
from wmtui.datasets.index import BUILT_IN, is_name
from wmtui.datasets.load import load
from wmtui.engine.errors import InputError
from wmtui.engine.trials import Subject
from wmtui.engine.work import Runner
from wmtui.tui.document.wording import listing
from wmtui.tui.explorer.session import Launch, Place, Session, anchored, split_source
from wmtui.tui.explorer.workspace import Workspace
from wmtui.tui.running.jobs import Jobs
from wmtui.tui.running.progress import watch_compiler

FIRST_DATA = "demo-slots"


def open_workspace(launch: Launch | Dataset, jobs: Jobs, runner: Runner) -> tuple[Workspace, str]:
    """The data as the user left them, and anything that they should be told."""
    session, remark, now = Session.read(), "", time.time()
    if isinstance(launch, Dataset):
        dataset = launch
    elif launch.data:
        dataset = load(launch.data, launch.files)
    else:
        dataset, remark = _last_opened(session)
    place, change = _still_valid(session.place_in(anchored(dataset.source)), dataset)
    place = replace(place, opened=now)
    if isinstance(launch, Launch) and launch.exclude:
        place = replace(place, excluded=[list(dataset.find(name)) for name in launch.exclude])
    watch_compiler()
    importlib.import_module("wmtui.tui.widgets.page")  # or the screen's thread would have to
    return Workspace(dataset, place, jobs, runner), f"{remark} {change}".strip()


def _still_valid(place: Place, dataset: Dataset) -> tuple[Place, str]:
    """The place without what was chosen for other data of the same name, and what to say of it."""
    names = [name for name in split_source(place.source)[0] if name not in BUILT_IN]
    if any(library.holds(name) and library.stored_at(name) > place.opened for name in names):
        if not (place.excluded or place.settings):
            return Place(place.source), ""
        excluded = f" They excluded {_subjects(place.excluded)}." if place.excluded else ""
        remark = f"{dataset.name} was imported anew, so your earlier choices are dropped.{excluded}"
        return Place(place.source), remark
    if changed := [each for each in place.excluded if _has_changed(Subject(*each), place, dataset)]:
        kept = [each for each in place.excluded if each not in changed]
        remark = f"The trials of {_subjects(changed)} have changed, and are no longer excluded."
        return replace(place, excluded=kept), remark
    if place.excluded and not place.digests and not any(map(is_name, names)):
        times = (path.stat().st_mtime for path in dataset.files if path.exists())
        if max(times, default=0) > place.opened:
            excluded = _subjects(place.excluded)
            return place, f"The files have changed since you excluded {excluded}. Look again."
    return place, ""


def _has_changed(subject: Subject, place: Place, dataset: Dataset) -> bool:
    if subject not in dataset.trials.subject_rows:
        return True
    return place.digests.get(":".join(subject)) not in (None, dataset.trials.digest_of(subject))


def _subjects(subjects: list[list[str]]) -> str:
    names = listing(subject for _, subject in subjects)
    return f"subjects {names}" if len(subjects) > 1 else f"subject {names}"


def _last_opened(session: Session) -> tuple[Dataset, str]:
    if not session.places:
        return load([FIRST_DATA]), ""
    try:
        return load(*split_source(session.places[-1].source)), ""
    except InputError as error:
        return load([FIRST_DATA]), f"The last data set no longer opens. {error}"
