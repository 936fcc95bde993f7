"""`wmtui power`."""
