"""What stands before every route: the token, the limits on requests in progress, timing, and logging without text."""

import asyncio
import base64
import hmac
import ipaddress
import logging
import time
import traceback
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from polyevent.service import limits
from polyevent.service.metrics import Metrics

log = logging.getLogger(__name__)

TOKEN_VARIABLE = "POLYEVENT_TOKEN"
OPEN_PATHS = ("/health", "/webhook")  # probes and Label Studio's webhook send no token. Neither reads a body


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _given_token(authorization: str) -> bytes:
    """A bearer token, or the password of basic authentication, which browsers and Label Studio send."""
    scheme, _, value = authorization.partition(" ")
    with suppress(ValueError):
        if scheme.lower() == "basic":
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


class Guard:
    """Leaves a request's whole body in `request.state.body`."""

    def __init__(self, app: ASGIApp, token: str | None, metrics: Metrics) -> None:
        self._app, self._token, self._metrics = app, token, metrics
        self._requests = self._long_bytes = 0
        metrics.in_progress.set_function(lambda: self._requests)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status = time.perf_counter(), 0

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            if scope["path"] in OPEN_PATHS:
                await self._app(scope, receive, send_noting_status)
            else:
                await self._admit(Request(scope, receive), send_noting_status)
        except ClientDisconnect:
            return None
        except Exception as error:
            refusal = error if isinstance(error, HTTPException) else _logged(error)
            if not status:
                response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
                await response(scope, receive, send_noting_status)
        path = getattr(scope.get("route"), "path", "other")
        return self._metrics.request_seconds.labels(path, status).observe(time.perf_counter() - began)

    async def _admit(self, request: Request, send: Send) -> None:
        self._check_sender(request)
        if int(request.headers.get("content-length", 0)) > limits.MAX_BODY:
            raise limits.too_large(f"{limits.MAX_BODY:,} bytes")
        if self._requests >= limits.MAX_REQUESTS:
            raise limits.overloaded()
        body = bytearray()
        self._requests += 1
        try:
            await self._read(request, body)
            request.state.body = body
            await self._app(request.scope, request.receive, send)
        finally:
            self._requests -= 1
            self._long_bytes -= _long(body)

    async def _read(self, request: Request, body: bytearray) -> None:
        try:
            async with asyncio.timeout(limits.BODY_SECONDS):
                async for chunk in request.stream():
                    self._long_bytes -= _long(body)
                    body += chunk
                    self._long_bytes += _long(body)
                    if len(body) > limits.MAX_BODY:
                        raise limits.too_large(f"{limits.MAX_BODY:,} bytes")
                    if _long(body) and self._long_bytes > limits.MAX_LONG_BODIES:
                        raise limits.overloaded()
        except TimeoutError:
            message = f"The body did not arrive in {limits.BODY_SECONDS} seconds. Send it again."
            raise HTTPException(408, message, {"Connection": "close"}) from None

    def _check_sender(self, request: Request) -> None:
        if self._token:
            if not hmac.compare_digest(_given_token(request.headers.get("authorization", "")), self._token.encode()):
                message = "The token is missing or wrong. Send it as `Authorization: Bearer TOKEN`, or as a password."
                raise HTTPException(401, message, {"WWW-Authenticate": 'Basic realm="polyevent"'})
        elif not is_loopback(request.url.hostname or ""):  # a web page can point a name of its own at this machine
            message = f"Without a token, only requests for localhost are answered. Start with {TOKEN_VARIABLE} set."
            raise HTTPException(403, message)


def _long(body: bytearray) -> int:
    return len(body) if len(body) > limits.SHORT_BODY else 0


def _logged(error: Exception) -> HTTPException:
    """An exception's message may quote a request, so only its kind and place are logged."""
    log.error("A request failed with %s:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return HTTPException(500, f"The service failed with {type(error).__name__}. Its log has the place.")
