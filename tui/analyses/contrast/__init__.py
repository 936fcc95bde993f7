"""`wmtui contrast`."""
