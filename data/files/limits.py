"""How large an input may be. Each limit is far above real use, and stops a wrong file from filling memory."""

LONGEST_LINE = 1_000_000
"""Characters in a line of plain text, or in a segment of any other format."""
LARGEST_DOCUMENT = 100_000_000
"""Characters in a document to translate."""
LARGEST_FILE = 2**30
"""Bytes, once decompressed, in a file that is parsed whole."""
LARGEST_RECORD = 50_000_000
"""Characters in a row of a table, or in a unit of a translation memory."""
DEEPEST_NESTING = 200
"""Levels of XML elements."""
