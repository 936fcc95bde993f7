"""`wmtui montecarlo`."""
