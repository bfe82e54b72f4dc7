"""The errors that are the user's to mend. The command line prints the message and exits with status 2."""


class SetupError(Exception):
    """An option, a profile, a target or a folder is wrong. The message says what to mend."""


class BadCase(SetupError):
    """A file is unreadable, is not a valid program, or has a damaged record. The message names the place."""
