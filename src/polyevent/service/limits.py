"""What the service accepts, and its refusals. docs/service.md states these numbers."""

from starlette.exceptions import HTTPException

MAX_BODY = 4 << 20  # bytes
MAX_DOCUMENTS = 10_000  # in one request
BODY_SECONDS = 30  # in which a body must arrive
SHORT_BODY = 32 << 10  # bytes. Short requests never wait for long ones
MAX_REQUESTS = 2048  # in progress
MAX_LONG_BODIES = 32 << 20  # bytes, of all the long requests in progress
MAX_WAIT = 10  # seconds that the first of a queue has waited, from which no more are let in


def overloaded() -> HTTPException:
    return HTTPException(503, "The service is overloaded. Send the request again later.", {"Retry-After": "1"})


def too_large(what: str) -> HTTPException:
    return HTTPException(413, f"The request has over {what}. Send it in several parts.")
