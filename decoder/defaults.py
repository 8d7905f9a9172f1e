"""The defaults that the command line shows. Importing them costs nothing."""

DEFAULT_SYSTEM = "full"
DEFAULT_BEAM = 50
DEFAULT_SPAN_LIMIT = 20
