"""The failures that a user can mend. Each message names the file, line or value, and the remedy."""


class TopicBtgError(Exception):
    """Base of every error that topicbtg raises on purpose."""


class InputError(TopicBtgError):
    """A text file or a setting cannot be used as given."""


class ArgumentError(InputError):
    """A bad value that has two names. The message starts with the Python argument, and `with_flag` with the flag."""

    with_flag = ""


class ModelError(TopicBtgError):
    """A model folder is missing, damaged, or lacks what was asked of it."""
