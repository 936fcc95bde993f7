"""`wmtui recover`."""
