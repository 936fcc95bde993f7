"""`wmtui contexts`."""
