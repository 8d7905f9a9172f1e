"""Phrase-based translation that reads the whole document."""
