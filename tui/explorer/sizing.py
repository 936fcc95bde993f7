"""A guard that every screen needs against Textual's handling of resizes."""

from textual.geometry import Size


class SteadySize:
    """A mixin that lays a screen out at the terminal's present size, whatever an event says.

    Each layout at a new size queues a resize event of its own, so two events that disagree would
    otherwise undo each other without end.
    """

    def _screen_resized(self, size: Size) -> None:
        super()._screen_resized(self.app.size)  # type: ignore[misc, attr-defined]
