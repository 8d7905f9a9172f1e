"""Documents in and out: files, tokens, case and vocabulary. Internal."""
