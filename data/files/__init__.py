"""Files as lines: reading, atomic writing, spooling, document boundaries and size limits."""
