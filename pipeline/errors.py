"""The error that users are meant to read."""


class CobnutError(Exception):
    """Something that the user can put right. The message is one line that names the cause and, if known, the remedy."""
