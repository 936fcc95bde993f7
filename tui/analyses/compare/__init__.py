"""`wmtui compare`."""
