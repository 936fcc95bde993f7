"""`wmtui fit`."""
