"""`wmtui simulate`."""
