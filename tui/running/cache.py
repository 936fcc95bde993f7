"""Finished results and finished chunks on disk. Whatever goes wrong here is only a miss."""

import functools
import hashlib
import io
import os
import pickle
import re
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any

import numba
import numpy as np
import pandas as pd
import scipy

import wmtui
from wmtui.datasets.atomic import atomic_path
from wmtui.engine.home import cache_folder, private_folder

MOST_BYTES = 500_000_000
_CHUNKS_KEPT_SECONDS = 30 * 24 * 3600
_DIGEST_BYTES = 32


@functools.cache
def source_digest() -> str:
    """A hash of all of wmtui's source, and of the versions of the libraries that compute."""
    package = Path(wmtui.__file__).parent
    versions = [library.__version__ for library in (numba, np, pd, scipy)]
    digest = hashlib.sha256(" ".join(versions).encode())
    # In an editable installation the package's folders are links.
    folders = os.walk(package, followlinks=True)
    paths = [Path(folder, name) for folder, _, names in folders for name in names]
    for path in sorted(path for path in paths if path.match("[!.]*.py")):
        digest.update(path.relative_to(package).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()


class _SnapshotPickler(pickle.Pickler):
    """The screen's thread may fill a result's cached properties while the job's thread saves it."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) or not (is_dataclass(value) and hasattr(value, "__dict__")):
            return NotImplemented
        fields = vars(value).copy().items()
        state = {name: own.copy() if type(own) is dict else own for name, own in fields}
        return object.__new__, (type(value),), state


@dataclass(frozen=True)
class Shelf:
    """A folder of pickled values, each behind its checksum."""

    folder: Path

    def get(self, key: str) -> Any | None:
        with suppress(OSError):
            stored = self._path(key).read_bytes()
            checksum, payload = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
            if hashlib.sha256(payload).digest() == checksum:
                return pickle.loads(payload)
        return None

    def put(self, key: str, value: Any) -> None:
        _SnapshotPickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
        payload = buffer.getvalue()
        if len(payload) > MOST_BYTES // 10:
            return
        with suppress(OSError):
            private_folder(self.folder)
            with atomic_path(self._path(key), overwrite=True, durable=False) as temporary:
                temporary.write_bytes(hashlib.sha256(payload).digest() + payload)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, key: str) -> Path:
        return self.folder / hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]


def results() -> Shelf:
    return Shelf(Path(os.environ.get("WMTUI_RESULTS") or cache_folder() / "results"))


def chunks_of(key: str) -> Shelf:
    return Shelf(results().folder / f"{key[:32]}.chunks")


def trim() -> None:
    """Drop the oldest results past the size limit, and the chunks of long-abandoned runs."""
    with suppress(OSError):
        entries = [(path.stat(), path) for path in results().folder.iterdir()]
        total = 0
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            if path.suffix == ".chunks":
                if time.time() - status.st_mtime > _CHUNKS_KEPT_SECONDS:
                    Shelf(path).clear()
            elif re.fullmatch("[0-9a-f]{32}", path.name):
                total += status.st_size
                if total > MOST_BYTES:
                    path.unlink()
