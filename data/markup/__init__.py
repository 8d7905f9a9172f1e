"""Inline markup: tags and placeholders, and how they are carried into a translation."""
