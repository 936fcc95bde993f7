"""`wmtui sweep`."""
