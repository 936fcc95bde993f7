"""`wmtui learning`."""
