"""The decorator for compiled kernels: no GIL, and a disk cache that cannot go stale."""

import functools
import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature

from wmtui.engine.home import cache_folder, private_folder

F = TypeVar("F", bound=Callable[..., Any])

_ENGINE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from wmtui\.engine([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_VERSIONS = sys.implementation.cache_tag, numba.__version__, np.__version__
_CHECKSUM_BYTES = 32
INNER = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
"""Options for a kernel that only kernels call. It compiles faster with no entry for Python."""


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: F | None = None, /, **options: Any) -> F | Callable[[F], F]:
    """`@kernel`, or `@kernel(inline="always")` with any of Numba's options."""
    if function is None:
        return lambda decorated: kernel(decorated, **options)
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # Numba restores a kernel by importing its module. Any other compiles anew in each process.
    if getattr(sys.modules.get(function.__module__), "__spec__", None):
        with suppress(OSError):
            compiled._cache = _KernelCache(function)
    return cast(F, compiled)


class _KernelCache(NullCache):  # type: ignore[misc]
    """One kernel on disk: a file for each signature, kind of CPU and version of the compiler.

    A file starts with a checksum of its name and contents, since bad machine code kills the
    process. Damage, a full disk or a race with another process only costs a compilation.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._folder = _cache_for(Path(function.__code__.co_filename))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        path, payload = self._path(signature, compiled.codegen), dumps(compiled._reduce())
        with suppress(OSError):
            private_folder(self._folder)
            path.write_bytes(_checksum(path, payload) + payload)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(signature, context.codegen())
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != _checksum(path, payload):
            return None
        compiled = CompileResult._rebuild(context, *pickle.loads(payload))
        # Two types can have one name, and so one file.
        return compiled if compiled.signature.args == normalize_signature(signature)[0] else None

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self._function
        place = function.__module__, function.__qualname__, function.__code__.co_firstlineno
        captured = [dumps(cell.cell_contents) for cell in function.__closure__ or ()]
        key = repr((place, captured, signature, codegen.magic_tuple(), _VERSIONS))
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.nbc"


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()


@functools.cache
def _cache_for(source: Path) -> Path:
    """The folder for a module's kernels, named after its source and all that it imports."""
    sources, pending = set(), [source]
    while pending:
        if (path := pending.pop()) not in sources:
            sources.add(path)
            pending.extend(_engine_imports(path))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources)))
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels")
    return root / digest.hexdigest()[:16]


@functools.cache
def _engine_imports(source: Path) -> list[Path]:
    candidates = []
    for module, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        stem = _ENGINE.joinpath(*module.split("."))
        candidates += [stem.with_suffix(".py"), stem / "__init__.py"]
        candidates += [stem / f"{name}.py" for name in re.findall(r"\w+", names)]
    return [path for path in candidates if path.is_file()]
