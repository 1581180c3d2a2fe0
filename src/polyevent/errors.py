"""The errors that users see."""

import errno
from collections.abc import Iterator

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
MAKE_ROOM = "Make room on the disk, and run again."

# By name, since `requests`, `httpx` and the standard library have no base class in common, and are slow to import.
PASSING = {"ConnectionError", "TimeoutError", "Timeout", "TransportError", "ChunkedEncodingError", "EOFError"}
LASTING = {"SSLCertVerificationError", "OfflineModeIsEnabled", "UnsupportedProtocol"}


class PolyeventError(Exception):
    """Bad input or settings. The message names the file, the place, the value and the remedy."""

    status = 1  # the command's exit status


class TransientError(PolyeventError):
    """A failure that may pass on a second try: a cut connection, a timeout, or a server that is busy or down."""

    status = 75  # EX_TEMPFAIL


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, the one that led to it, and so on."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def download_error(message: str, error: BaseException) -> PolyeventError:
    """The error to raise for a download that failed with `error`: a `TransientError` if a second try may pass."""
    for cause in causes(error):
        if status := getattr(getattr(cause, "response", None), "status_code", None):
            return (TransientError if status >= 500 or status in (408, 429) else PolyeventError)(message)
    kinds = {kind.__name__ for cause in causes(error) for kind in type(cause).__mro__}
    return (TransientError if kinds & PASSING and not kinds & LASTING else PolyeventError)(message)
