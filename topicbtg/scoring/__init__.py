"""`tune` and `evaluate`, and the reading of the sets that they score."""
