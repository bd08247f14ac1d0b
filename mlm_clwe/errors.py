"""The one error that users are meant to see."""


class ClweError(Exception):
    """A fault that the user can mend. The message is one line: file, line and cause."""
