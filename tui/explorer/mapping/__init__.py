"""Opening the user's own files: a file picker, and then the mapping screen."""

from wmtui.tui.explorer.mapping.screen import OpenScreen

__all__ = ["OpenScreen"]
