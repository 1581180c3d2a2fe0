"""The errors that users see."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
MAKE_ROOM = "Make room on the disk, and run again."

# By name, since the HTTP clients have no base class in common, and are slow to import.
TRANSIENT_ERRORS = {
    *("ConnectionError", "TimeoutError", "EOFError", "IncompleteRead"),  # the standard library
    *("Timeout", "ChunkedEncodingError", "TransportError"),  # requests and httpx
    *("ClientConnectionError", "ClientPayloadError"),  # aiohttp
    *("HTTPClientError", "IncompleteReadError"),  # botocore
}
PERMANENT_ERRORS = {"SSLCertVerificationError", "OfflineModeIsEnabled", "UnsupportedProtocol"}
# S3 and its kin send some of these with the status 400.
TRANSIENT_S3_CODES = {"SlowDown", "RequestTimeout", "RequestLimitExceeded", "Throttling", "ThrottlingException"}


class PolyeventError(Exception):
    """Bad input or settings. The message names the file, the place, the value and the remedy."""

    status = 1  # the command's exit status


class TransientError(PolyeventError):
    """A failure that may succeed on retry: a cut connection, a timeout, or a server that is busy or down."""

    status = 75  # EX_TEMPFAIL


@contextmanager
def error_prefix(prefix: str) -> Iterator[None]:
    """Put `prefix` before the message of a `PolyeventError` from the block."""
    try:
        yield
    except PolyeventError as error:
        raise PolyeventError(f"{prefix}{error}") from error


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, the one that led to it, and so on."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def http_status(error: BaseException) -> int | None:
    """The failing status in an error of botocore, requests, httpx, aiohttp or urllib."""
    response = getattr(error, "response", None)
    if isinstance(response, dict):
        status = response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    else:
        status = getattr(response, "status_code", None) or getattr(error, "status", None)
    return status if isinstance(status, int) and status >= 400 else None


def transient_cause(error: BaseException) -> BaseException | None:
    """The cause that shows that a retry may succeed. fsspec wraps any such cause in a `FileNotFoundError`."""
    kinds = [(cause, {kind.__name__ for kind in type(cause).__mro__}) for cause in causes(error)]
    if any(names & PERMANENT_ERRORS for _, names in kinds):
        return None
    for cause, names in kinds:
        response = getattr(cause, "response", None)
        code = response.get("Error", {}).get("Code") if isinstance(response, dict) else None
        if names & TRANSIENT_ERRORS or code in TRANSIENT_S3_CODES:
            return cause
        if status := http_status(cause):
            return cause if status >= 500 or status in (408, 429) else None
    return None


def download_error(message: str, error: BaseException) -> PolyeventError:
    """The error to raise for a download that failed with `error`: a `TransientError` if a retry may succeed."""
    return (PolyeventError if transient_cause(error) is None else TransientError)(message)
