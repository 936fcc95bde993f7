"""`wmtui check`."""
