"""The errors that callers are expected to handle."""


class InputError(ValueError):
    """Something that the user can put right. The message names the cause and the remedy."""


class CancelledError(Exception):
    """The work stopped because its ``Progress`` was cancelled."""
