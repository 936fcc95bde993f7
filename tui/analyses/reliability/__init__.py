"""`wmtui reliability`."""
