"""`Translator` and its pipeline: read, add options, search, choose, write."""
