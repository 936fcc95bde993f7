"""The command that opens the explorer."""

import sys
from typing import Annotated

import typer

from wmtui.datasets.options import FileOptions
from wmtui.engine.errors import InputError
from wmtui.tui.cli.options import FILE_HEADING, Selection, with_settings
from wmtui.tui.text import locale_is_utf8

_NO_TERMINAL = """\
The explorer needs a terminal. Over SSH, ask for one:  ssh -t HOST wmtui
Without one, run a command instead, such as:           wmtui report demo-slots
`wmtui --help` lists them."""


@with_settings
def explore(
    *,
    data: Annotated[
        list[str] | None,
        typer.Argument(metavar="DATA", help="What to open. By default, where you left off."),
    ] = None,
    selection: Selection,
    ascii_only: Annotated[bool, typer.Option("--ascii", help="Draw with ASCII alone.")] = False,
    light: Annotated[
        bool | None, typer.Option("--light/--dark", help="The theme, which is remembered.")
    ] = None,
    files: Annotated[FileOptions, FILE_HEADING],
) -> None:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise InputError(_NO_TERMINAL)
    from wmtui.tui.explorer.app import Explorer
    from wmtui.tui.explorer.session import Launch

    launch = Launch(tuple(data or ()), files, selection.exclude, selection.jobs)
    app = Explorer(launch, ascii_only=ascii_only or not locale_is_utf8(), light=light)
    # The screen's thread gets the GIL back from a busy job this soon.
    sys.setswitchinterval(0.0005)
    app.run()
    raise typer.Exit(app.return_code or 0)
