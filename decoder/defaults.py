"""The defaults and limits that the command line shows. Importing them costs nothing."""

DEFAULT_SYSTEM = "full"
DEFAULT_BEAM = 50
DEFAULT_SPAN_LIMIT = 20
MOST_CANDIDATES = 100_000
"""The longest n-best list."""
