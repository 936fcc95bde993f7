"""The fast fitter of the plain mixture, which searches along κ alone."""
