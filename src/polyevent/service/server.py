"""Running the application on an address, until a signal stops it."""

import logging
import os
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn

from polyevent.detectors.tagger import Tagger
from polyevent.errors import PolyeventError
from polyevent.service.app import create_app
from polyevent.service.following import FollowedModel
from polyevent.service.guard import TOKEN_VARIABLE, is_loopback

log = logging.getLogger(__name__)

SHORTEST_TOKEN = 16
MAKE_TOKEN = f"`export {TOKEN_VARIABLE}=$(openssl rand -hex 24)`"
LAME_DUCK_SECONDS = 1  # after SIGTERM, in which clients are told to close their connections


def serve(location: str, load: Callable[[], Tagger], host: str, port: int) -> None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
    if token and len(token) < SHORTEST_TOKEN:
        raise PolyeventError(f"{TOKEN_VARIABLE} has under {SHORTEST_TOKEN} characters. Make one with {MAKE_TOKEN}.")
    if not (token or is_loopback(host)):
        raise PolyeventError(
            f"--host is {host!r}, which other machines may reach, so it needs a token. Make one with {MAKE_TOKEN}."
        )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn raises it again once its requests are finished
    with _listening(host, port) as listener:
        model = FollowedModel(location, load)
        config = uvicorn.Config(
            create_app(model, token),
            log_level="warning",
            access_log=False,  # a URL could hold text
            ws="none",
            timeout_lame_duck=LAME_DUCK_SECONDS,
        )
        address = f"[{host}]" if ":" in host else host
        log.info("Serving %s at http://%s:%d", model.current.name, address, listener.getsockname()[1])
        uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    """Before the model is loaded, so that a port that is taken is reported at once."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise PolyeventError(f"cannot listen on {host}, port {port} ({error}). Change --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its connections inherit this
    return listener
