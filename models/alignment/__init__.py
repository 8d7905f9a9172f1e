"""Word alignment, and the aligned training text on disk."""
