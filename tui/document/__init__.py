"""Reports as data, and the wording that analyses share."""
