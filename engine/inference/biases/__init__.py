"""How errors depend on an angle: an earlier trial's, a non-target's, or the target's own."""
