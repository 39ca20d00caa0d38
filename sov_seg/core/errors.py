"""The error that users see."""


class InputError(ValueError):
    """Something that the user supplied cannot be used. The message names the cause."""
