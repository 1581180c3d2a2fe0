"""Loaded by every Python process of a run. It notes each host that is looked up or sent to, and stops all but loopback
before any packet leaves."""

import os
import sys

ALLOWED = os.environ.get("ALLOWED_HOSTS", "127.0.0.1 ::1 localhost").split()
BY_NAME = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
BY_ADDRESS = {"socket.connect": 1, "socket.sendto": 1, "socket.sendmsg": 1, "socket.getnameinfo": 0}
LOG = os.environ["HOSTS_LOG"]


def watch(event, args):
    if event in BY_NAME:
        host = args[0]
    elif event in BY_ADDRESS and isinstance(address := args[BY_ADDRESS[event]], tuple):
        host = address[0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host or "localhost"
    with open(LOG, "a") as log:  # noqa: PTH123 (pathlib is slow to import)
        log.write(f"{'allowed' if host in ALLOWED else 'stopped'} {host}\n")
    if host not in ALLOWED:
        raise OSError(f"{host} is not allowed here")


sys.addaudithook(watch)
