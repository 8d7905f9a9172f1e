"""Translations that the user has decided: glossaries and translation memories."""
