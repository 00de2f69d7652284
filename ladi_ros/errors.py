"""Failures that a user can act on. Their text is one line that names the cause."""

READY, FAILED, WRONG_USAGE, HELD, INTERRUPTED = 0, 1, 2, 3, 130  # exit statuses


class LadiError(Exception):
    """Bad input, or a device that failed. The command line exits with 1."""


class UsageError(LadiError):
    """A command was called wrongly. The command line exits with 2."""
