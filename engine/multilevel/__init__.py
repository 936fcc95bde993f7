"""Multilevel fits of any response model: formulas, priors, sampling and diagnostics."""
