"""What stops a check before it has a verdict."""


class CannotCheckError(Exception):
    """The message tells the user why, and becomes the problem of a "not checked" outcome."""


class WriteDeniedError(CannotCheckError):
    """Another way to confine the program may allow what this one did not."""
