"""Writing a report and its figures: never over a source, over another file unasked, or by half."""

import os
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from wmtui.datasets.atomic import atomic_path
from wmtui.engine.errors import InputError
from wmtui.engine.home import data_folder
from wmtui.engine.work import Progress, Work
from wmtui.tui.document.report import Column, Report, Section
from wmtui.tui.document.wording import listing
from wmtui.tui.output.figure_folder import FigureFolder
from wmtui.tui.output.formats import OTHER_SUFFIXES, SUFFIXES, Destination
from wmtui.tui.output.machine import chosen_table, csv_text, json_text
from wmtui.tui.output.netcdf import write_netcdf
from wmtui.tui.plots.figures import Figure
from wmtui.tui.text import to_ascii

Warn = Callable[[str], object]


class AlreadyThere(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} exists. Choose another name, or replace it with --force.")
        self.path = path


def check_destination(destination: Destination, sources: Sequence[Path] = ()) -> None:
    """Refuses before a long run what would be refused after it."""
    if path := destination.path:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file inside it.")
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}. Create it, or choose another.")
        _protect(path, sources)
        if path.suffix.lower() in OTHER_SUFFIXES:
            formats = listing(f"{name} ({suffix})" for name, suffix in SUFFIXES.items())
            raise InputError(f"wmtui writes {formats}, not {path.suffix}. Change the suffix.")
        if path.is_file() and not destination.force:
            raise AlreadyThere(path)
    elif destination.chosen_format == "draws":
        raise InputError("Draws are written to a file. Name one, as in -o draws.nc.")
    if (folder := destination.figure_folder) and folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. The figures need a folder.")


def _protect(path: Path, sources: Sequence[Path]) -> None:
    """Refuses to replace a source, or what wmtui has stored, by whatever name or link."""
    if not path.exists():
        return
    for source in sources:
        with suppress(OSError):  # moved since it was read
            if path.samefile(source):
                raise InputError(
                    f"{path} is a source of this analysis, which is never replaced. Choose another "
                    "name."
                )
    stored = (data_folder() / name for name in ("library", "mappings", "session.json"))
    if any(path.resolve().is_relative_to(place.resolve()) for place in stored):
        raise InputError(f"{path} is one of wmtui's own files. Choose another place.")


def export(report: Report, destination: Destination, warn: Warn = warnings.warn) -> Work[str]:
    """Writes the files that the destination names. The result is the report in its format."""
    check_destination(destination, report.sources)
    images = _image_files(report, destination)
    for path in images:
        _protect(path, report.sources)
        if path.exists() and not destination.force:
            raise AlreadyThere(path)
    base = destination.path.parent if destination.path else Path()
    links = {figures[0]: _link(path, base) for path, figures in images.items()}
    text = _render(report, destination, links)
    if destination.figure_folder:
        yield from _draw(images, FigureFolder(destination.figure_folder), destination.force, warn)
    if destination.path:
        with _writing(destination.path, destination.force) as temporary:
            if destination.chosen_format == "draws":
                write_netcdf(report, temporary)
            else:
                temporary.write_text(text, encoding="utf-8", errors="backslashreplace")
    yield Progress(1.0, "Writing", lambda: text)


def _link(image: Path, base: Path) -> str:
    try:
        return Path(os.path.relpath(image, base)).as_posix()
    except ValueError:  # on another drive
        return image.resolve().as_posix()


def _draw(
    images: Mapping[Path, Sequence[Figure]], folder: FigureFolder, force: bool, warn: Warn
) -> Work[str]:
    from wmtui.tui.plots.image import save_image

    outdated = folder.earlier_figures(images) if force else []
    unshown: dict[str, None] = {}
    for index, (path, figures) in enumerate(images.items()):
        yield Progress(index / len(images), "Drawing figures")
        with _writing(path, force) as temporary:
            unshown |= dict.fromkeys(save_image(figures, temporary, path.suffix))
            folder.record(path.name, temporary)
    for path in outdated:
        path.unlink(missing_ok=True)
    if unshown:
        warn(
            f"The figures' font lacks {listing(unshown, 6)}, so they have boxes there. Write SVG, "
            "whose text your viewer draws, or rename the levels with --label."
        )


def _render(report: Report, destination: Destination, links: Mapping[Figure, str]) -> str:
    match destination.chosen_format:
        case "csv":
            return csv_text(chosen_table(report, destination.table))
        case "json":
            return json_text(report, destination.table)
        case "draws" if report.draws:
            return ""
        case "draws":
            raise InputError("Only multilevel and hierarchical have draws. Choose another format.")
    if destination.table:
        table = chosen_table(report, destination.table)
        columns = table.columns or {name: Column(name) for name in table.frame.columns}
        section = Section(report.title, tables=[replace(table, columns=columns)])
        report = replace(report, sections=[section], methods="", results="")
    # These two load the plotting libraries.
    from wmtui.tui.output.markdown import markdown
    from wmtui.tui.output.plain import plain_text

    if destination.chosen_format == "text":
        return plain_text(report, ascii_only=destination.ascii)
    return to_ascii(markdown(report, links)) if destination.ascii else markdown(report, links)


def _image_files(report: Report, destination: Destination) -> dict[Path, Sequence[Figure]]:
    """One file for each section's small multiples, and one for each other figure."""
    if not (folder := destination.figure_folder):
        return {}
    titled: list[tuple[str, Sequence[Figure]]] = []
    for section in report.sections:
        if section.panels:
            titled.append((section.title, section.panels))
        titled += [(figure.title, [figure]) for figure in section.figures]
    return {
        folder / f"{number:02}-{file_stem(title)}.{destination.figure_format}": figures
        for number, (title, figures) in enumerate(titled, 1)
    }


def file_stem(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", to_ascii(title).lower()))[:60].strip("-") or "untitled"


@contextmanager
def _writing(path: Path, force: bool) -> Iterator[Path]:
    try:
        if path.exists() and not path.is_file():
            yield path  # a pipe or a device, which a rename would destroy
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path.resolve(), overwrite=force) as temporary:
            yield temporary
    except OSError as error:
        if isinstance(error, FileExistsError) and path.exists():
            raise AlreadyThere(path) from None
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
