"""The files behind a path: itself, or what a folder, glob or zip holds."""

import glob
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from wmtui.datasets.files import limits
from wmtui.datasets.files.formats import READERS, suffix_of
from wmtui.engine.errors import InputError
from wmtui.engine.trials import natural_order

_NOT_DATA = re.compile(r"\..*|~\$.*|__MACOSX|(readme|licen[cs]e)(\..*)?", re.IGNORECASE)


def exists(source: str) -> bool:
    return os.path.exists(os.path.expanduser(source))  # noqa: PTH110, PTH111 - Path would raise


def is_glob(source: str) -> bool:
    return not exists(source) and any(sign in source for sign in "*?[")


def is_plain_file(source: str) -> bool:
    return exists(source) and Path(source).expanduser().is_file() and not _is_zip(source)


def is_data_file(name: str) -> bool:
    is_hidden = any(map(_NOT_DATA.fullmatch, PurePosixPath(name).parts))
    return suffix_of(name) in READERS and not is_hidden


def name_of(source: str) -> str:
    """What the data set is called: a file's stem, or the folder's name."""
    path = Path(os.path.abspath(Path(source).expanduser()))  # noqa: PTH100 - keeps links' names
    if is_glob(source):
        return _text(next(part for part in reversed(path.parts) if not glob.has_magic(part)))
    return _text(path.name if path.is_dir() else stem_of(path.name))


def _text(name: str) -> str:
    """A file's name may hold bytes that are not text, which no label can."""
    return os.fsencode(name).decode(errors="backslashreplace")


def stem_of(name: str) -> str:
    return PurePosixPath(name.removesuffix(".gz")).stem


def files_of(source: str, scratch: Path) -> dict[str, Path]:
    """Each file by the name that messages give it. A zip is unpacked under `scratch`."""
    path = Path(source).expanduser()
    if is_glob(source):
        matches = map(Path, glob.iglob(str(path), recursive=True))  # noqa: PTH207
        return by_relative_name(file for match in matches for file in _walk(match))
    if path.is_dir():
        return by_relative_name(_walk(path))
    if not path.is_file():
        raise InputError("it is not a file or a folder. Save the data to a file first.")
    return by_relative_name(_unzip(path, scratch) if _is_zip(source) else [path])


def by_relative_name(paths: Iterable[Path]) -> dict[str, Path]:
    found = [path.absolute() for path in islice(paths, limits.MAX_FILES + 1)]
    limits.require_files(len(found))
    if not found:
        raise InputError(f"it holds no data files. wmtui reads {' '.join(READERS)}.")
    base = os.path.commonpath([path.parent for path in found])
    named = {_text(path.relative_to(base).as_posix()): path for path in found}
    return {name: named[name] for name in natural_order(named)}


def _is_zip(source: str) -> bool:
    return source.lower().endswith((".zip", ".jrzip"))  # the second is JATOS's


def _walk(path: Path) -> Iterator[Path]:
    if path.is_file() and is_data_file(path.name):
        yield path

    def refuse(error: OSError) -> None:
        if not isinstance(error, NotADirectoryError):
            raise InputError(f"{error.filename} cannot be opened ({error.strerror}).")

    for folder, subfolders, names in os.walk(path, onerror=refuse):
        subfolders[:] = [name for name in subfolders if not _NOT_DATA.fullmatch(name)]
        yield from (Path(folder, name) for name in names if is_data_file(name))


def _unzip(path: Path, scratch: Path) -> list[Path]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [each for each in archive.infolist() if is_data_file(each.filename)]
            limits.require_files(len(members))
            limits.require_bytes(sum(member.file_size for member in members))
            return [Path(archive.extract(member, scratch / "zip")) for member in members]
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(
            "it is damaged, cut short, encrypted or not a zip. Unpack it and give the folder."
        ) from error
