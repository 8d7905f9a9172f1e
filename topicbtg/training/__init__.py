"""From raw parallel text to a model folder."""
