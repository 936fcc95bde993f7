"""`wmtui hierarchical`."""
