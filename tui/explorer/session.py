"""Where the user was, kept for the next launch."""

import json
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from wmtui.datasets.atomic import atomic_path
from wmtui.datasets.index import is_name
from wmtui.datasets.options import DEFAULTS, FileOptions
from wmtui.engine.home import data_folder, private_folder
from wmtui.engine.settings import fields_of

FORMAT = 1
_PLACES_KEPT = 100
_DELAY_SECONDS = 0.15


@dataclass(frozen=True)
class Launch:
    """What to open. With no data, the place that the user left."""

    data: tuple[str, ...] = ()
    files: FileOptions = DEFAULTS
    exclude: tuple[str, ...] = ()
    jobs: int | None = None

    @property
    def names_files(self) -> bool:
        """Whether the mapping screen could help, should the data fail to open."""
        paths = (Path(word).exists() or "*" in word for word in self.data if not is_name(word))
        return any(paths) and not any(map(is_name, self.data)) and not self.exclude


@dataclass(frozen=True)
class Place:
    """The explorer's state in one data set. Settings are their command-line words."""

    source: list[str]
    subject: list[str] = field(default_factory=list)
    view: str = ""
    excluded: list[list[str]] = field(default_factory=list)
    settings: dict[str, list[str]] = field(default_factory=dict)
    started: list[str] = field(default_factory=list)
    """The analyses that had finished or were running."""
    running: list[str] = field(default_factory=list)
    opened: float = 0.0
    """When the data were read, in seconds since the epoch."""
    digests: dict[str, str] = field(default_factory=dict)
    """Of each excluded subject's trials, by `STUDY:SUBJECT`, to tell when those have changed."""


@dataclass(frozen=True)
class Session:
    places: list[Place] = field(default_factory=list)
    """The latest last."""
    theme: str = ""

    @classmethod
    def read(cls) -> "Session":
        with suppress(OSError, ValueError, TypeError, KeyError):
            stored = json.loads(_path().read_bytes())
            if stored["format"] == FORMAT:
                # The first sessions kept no times, and the file's is the latest possible.
                written = {"opened": _path().stat().st_mtime}
                places = [Place(**written | place) for place in stored["places"]]
                return cls(places, stored["theme"])
        return cls()

    def place_in(self, source: list[str]) -> Place:
        return next((place for place in self.places if place.source == source), Place(source))


class Keeper:
    """Stores the latest place soon after each change, off the screen's thread."""

    def __init__(self, failed: Callable[[OSError], object]) -> None:
        self._failed: Callable[[OSError], object] | None = failed
        self._latest: tuple[Place, str] | None = None
        self._stored: tuple[Place, str] | None = None
        self._timer: threading.Timer | None = None
        self._writing = threading.Lock()

    def keep(self, place: Place, theme: str) -> None:
        self._latest = place, theme
        if self._timer is None and self._latest != self._stored:
            self._timer = threading.Timer(_DELAY_SECONDS, self.flush)
            self._timer.daemon = True
            self._timer.start()

    def flush(self) -> None:
        with self._writing:
            self._timer = None
            latest = self._latest
            if latest is None or latest == self._stored:
                return
            self._stored = latest
            try:
                _remember(*latest)
            except OSError as error:
                if self._failed:
                    self._failed(error)
                self._failed = None  # said once


def _remember(place: Place, theme: str) -> None:
    """Reads first, to keep what another copy of wmtui has stored meanwhile."""
    others = [other for other in Session.read().places if other.source != place.source]
    session = Session([*others[-_PLACES_KEPT:], place], theme)
    private_folder(data_folder())
    with atomic_path(_path(), overwrite=True) as temporary:
        temporary.write_text(json.dumps({"format": FORMAT, **asdict(session)}))


def split_source(source: Sequence[str]) -> tuple[list[str], FileOptions]:
    """A data set's command-line words, as DATA and the options that describe it."""
    options = (index for index, word in enumerate(source) if word.startswith("--"))
    end = next(options, len(source))
    return list(source[:end]), FileOptions.from_arguments(source[end:])


def anchored(source: Sequence[str]) -> list[str]:
    """The same words with absolute paths, since the next launch may be from another folder."""
    file_options = {field.option for field in fields_of(FileOptions) if field.is_file}
    data, _ = split_source(source)
    words = [word if is_name(word) else _absolute(word) for word in data]
    for word in source[len(data) :]:
        is_path = words[-1] in file_options and Path(word).expanduser().exists()
        words.append(_absolute(word) if is_path else word)
    return words


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())


def _path() -> Path:
    return data_folder() / "session.json"
