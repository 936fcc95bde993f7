"""`wmtui biases`."""
