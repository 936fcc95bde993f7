"""`wmtui report`."""
