"""The error that users see."""


class PolyeventError(Exception):
    """Bad input or settings. The message names the file, the place, the value and the remedy."""
