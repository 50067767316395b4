"""Errors whose message is written for the user."""


class PivotError(Exception):
    """A failure that the user can act on. The command line prints it and exits with status 2."""


class InputError(PivotError, ValueError):
    """A file, argument or setting that cannot be used as given."""
