"""What a model remembers: its users' corrections, and its training text as a translation memory."""
