"""`multilevel`: a response model fitted to all subjects at once."""
