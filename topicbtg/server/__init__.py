"""`topicbtg serve`: one translator behind HTTP. Needs the `serve` extra."""
