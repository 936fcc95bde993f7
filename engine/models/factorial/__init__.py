"""The factorial family of van den Berg, Awh and Ma (2014)."""
