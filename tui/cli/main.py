"""The `wmtui` command. Only the subcommand that is named gets imported."""

import difflib
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import typer

import wmtui
from wmtui.engine.errors import InputError
from wmtui.tui.analyses import SUMMARIES, analysis_named
from wmtui.tui.cli.notes import note
from wmtui.tui.cli.options import Command
from wmtui.tui.text import locale_is_utf8

_HELP = """\
Visual working memory analyses in the terminal.

`wmtui [DATA...]` opens the explorer. `wmtui COMMAND --help` lists a command's options."""
_SUMMARIES = {
    "explore": "Open the explorer. This is the default.",
    "datasets": "List, fetch or remove data sets.",
    "import": "Keep your own files in the library under a name.",
    **SUMMARIES,
}


def run() -> None:
    """The console script."""
    # Threads of our own do the work; BLAS's would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collecting among the libraries' long-lived objects slows start-up and stalls the screen.
    gc.set_threshold(50_000, 20, 100)
    # A pipe gets what a file would, and not a code page that lacks κ.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            encoding="utf-8" if locale_is_utf8() else None, errors="backslashreplace"
        )
    status = main(sys.argv[1:])
    with suppress(OSError):  # a closed pipe or a full disk, which `main` has dealt with
        sys.stdout.flush()
    # All that is stored is whole by now. A normal exit would wait for any thread that is inside
    # the compiler, and then take the libraries apart.
    os._exit(status)


def main(arguments: Sequence[str]) -> int:
    """Runs one command, and gives its exit status."""
    if list(arguments) == ["--version"]:
        print(f"wmtui {wmtui.__version__}")
        return 0
    try:
        arguments = _with_command(arguments)
        _application(arguments[0])(arguments, prog_name="wmtui")
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return 130
    except InputError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("Out of memory. Use fewer trials, repetitions or --jobs.")
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        return _refuse(f"{error.strerror or error}{place}. WMTUI_HOME moves wmtui's own files.")
    return 0


def _with_command(arguments: Sequence[str]) -> list[str]:
    first = arguments[0] if arguments else ""
    if first in (*_SUMMARIES, "--help", "-h"):
        return list(arguments)
    similar = difflib.get_close_matches(first, _SUMMARIES, n=1, cutoff=0.75)
    if similar and not Path(first).exists():
        from wmtui.datasets.index import available

        if all(listing.name != first for listing in available()):
            raise InputError(f"There is no command or data {first!r}. Did you mean {similar[0]}?")
    return ["explore", *arguments]


def _application(chosen: str) -> typer.Typer:
    application = typer.Typer(
        help=_HELP,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, summary in _SUMMARIES.items():
        if name != chosen:
            application.command(name, help=summary)(lambda: None)
        elif name == "datasets":
            from wmtui.tui.cli.library import datasets_app

            application.add_typer(datasets_app, name=name, help=summary)
        else:
            application.command(name, cls=Command, help=summary)(_command(name))
    return application


def _command(name: str) -> Callable[..., None]:
    if name == "explore":
        from wmtui.tui.cli.explore import explore

        return explore
    if name == "import":
        from wmtui.tui.cli.library import import_command

        return import_command
    from wmtui.tui.cli.analysis import command_for

    return command_for(analysis_named(name))


def _refuse(message: str) -> int:
    note(f"wmtui: {message}")
    return 2
