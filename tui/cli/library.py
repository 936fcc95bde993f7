"""The commands that manage data sets: `datasets` and `import`."""

from typing import Annotated

import typer

from wmtui.datasets import library
from wmtui.datasets.index import DEMOS, available
from wmtui.datasets.options import FileOptions
from wmtui.datasets.published.catalog import members
from wmtui.engine.errors import InputError
from wmtui.tui.cli.notes import note
from wmtui.tui.cli.options import FILE_HEADING, Command, with_settings
from wmtui.tui.cli.progress import finish_with_progress, progress_bar
from wmtui.tui.document.wording import listing
from wmtui.tui.output.formats import Destination

datasets_app = typer.Typer()


@datasets_app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        _print_list(Destination())


@datasets_app.command("list", cls=Command)
@with_settings
def list_command(*, destination: Annotated[Destination, "Output"]) -> None:
    """The demos, the published catalogue and your own imports."""
    _print_list(destination)


def _print_list(destination: Destination) -> None:
    from wmtui.tui.cli.analysis import emit
    from wmtui.tui.document.listings import listings_report

    emit(listings_report(available()), destination)


@datasets_app.command("fetch", cls=Command)
def fetch_command(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="Such as bays2018.")],
    folder: Annotated[
        str | None,
        typer.Option("--from", metavar="DIR", help="Find the files under this folder, offline."),
    ] = None,
) -> None:
    """Download published data sets and check their hashes."""
    from wmtui.datasets.published.fetch import fetch

    for name in names:
        installed = finish_with_progress(fetch(name, folder))
        note(f"Installed {listing(installed)}." if installed else f"{name} is already installed.")


@datasets_app.command("remove", cls=Command)
def remove_command(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Delete a data set from the library. The files it came from are not touched."""
    if name in DEMOS:
        raise InputError(f"{name} is simulated on demand, so there is nothing to remove.")
    held = [member for member in members(name) if library.holds(member)]
    if not held:
        raise InputError(f"The library has no {name!r}. See `wmtui datasets list`.")
    for member in held:
        library.remove(member)
    note(f"Removed {listing(held)}.")


@with_settings
def import_command(
    *,
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files, folders, globs or zips.")
    ],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="What to call the data set.")],
    force: Annotated[
        bool, typer.Option("--force", help="Replace the data set of that name.")
    ] = False,
    files: Annotated[FileOptions, FILE_HEADING],
) -> None:
    from wmtui.datasets.importing import import_files, require_free
    from wmtui.datasets.load import require_paths
    from wmtui.datasets.opening import open_files
    from wmtui.datasets.saved_mappings import with_mapping
    from wmtui.tui.analyses.check.report import overview
    from wmtui.tui.document.data_notes import data_notes

    options = with_mapping(files)
    try:
        require_free(name, overwrite=force)
        require_paths(paths)
        opened = finish_with_progress(open_files(paths, options))
        with progress_bar("Importing"):
            dataset, remark = import_files(opened, options, name, overwrite=force)
    except library.NameTaken as taken:
        raise InputError(f"{taken} Choose another --name, or replace it with --force.") from None
    for sentence in data_notes(dataset):
        note(sentence)
    note(f"Imported {name}: {overview(dataset)}")
    if remark:
        note(remark)
    note(
        f"Next: `wmtui check {name}`, or `wmtui {name}` to explore. `--mapping {name}` reads more "
        "files like these."
    )
