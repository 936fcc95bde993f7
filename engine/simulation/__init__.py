"""Designs, populations, and the responses that a model gives on them."""
