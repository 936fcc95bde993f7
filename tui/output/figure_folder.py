"""A folder of figures, and the cache's record of which files in it wmtui wrote."""

import hashlib
import json
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from wmtui.datasets.atomic import atomic_path
from wmtui.engine.errors import InputError
from wmtui.engine.home import cache_folder, private_folder
from wmtui.tui.document.wording import listing
from wmtui.tui.output.formats import IMAGE_FORMATS

_FIGURE_NAME = re.compile(rf"[0-9]{{2,}}-[a-z0-9-]+\.({'|'.join(IMAGE_FORMATS)})")


class FigureFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        key = hashlib.sha256(bytes(folder.resolve())).hexdigest()[:32]
        self._record = cache_folder() / "figures" / f"{key}.json"
        self._digests: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError):
            self._digests = dict(json.loads(self._record.read_bytes()))

    def record(self, name: str, image: Path) -> None:
        """`image` holds what the figure called `name` will."""
        self._digests[name] = _digest(image)
        with suppress(OSError):  # without its record, a figure is never deleted
            private_folder(self._record.parent)
            with atomic_path(self._record, overwrite=True, durable=False) as temporary:
                temporary.write_text(json.dumps(self._digests))

    def earlier_figures(self, new: Collection[Path]) -> list[Path]:
        """Those of other runs, to delete. Refuses one that may hold somebody's own work."""
        named = (path for path in self._folder.glob("*") if _FIGURE_NAME.fullmatch(path.name))
        others = sorted(path for path in named if path not in new and path.is_file())
        ours = [path for path in others if self._digests.get(path.name) == _digest(path)]
        if doubtful := [path.name for path in others if path not in ours and self._was_ours(path)]:
            raise InputError(
                f"{self._folder} holds figures of another run that may have been edited: "
                f"{listing(doubtful, 3)}. Move or delete them, or choose another folder."
            )
        return ours

    def _was_ours(self, path: Path) -> bool:
        """Where there is no record, an image still names the library that drew it."""
        return path.name in self._digests if self._digests else b"Matplotlib" in path.read_bytes()


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
