"""The phrase table: extraction, scoring, storage and Moses's text format."""
