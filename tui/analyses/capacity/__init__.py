"""`wmtui capacity`."""
