"""`wmtui budget`."""
