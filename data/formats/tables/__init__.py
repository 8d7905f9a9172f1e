"""Parallel text as rows: TSV, CSV and JSON lines."""
