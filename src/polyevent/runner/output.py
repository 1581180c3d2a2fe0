"""A child's output as clean lines, and its failure as one error."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import IO

from polyevent.errors import PolyeventError, TransientError
from polyevent.report.terminal import printable

KEPT_LINES = 1000
LINE_CHARACTERS = 50_000  # Prefect cuts a record at 1 MB, so a longer line goes in pieces
POLYEVENT_MARK, DVC_MARK = "polyevent: error: ", "ERROR: "
ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
BAR = re.compile(r"^.*?\[[\d:]+(<[\d:?]+)?, [^\]]*\]")  # tqdm's: `tag es:  40%|██  | 4/10 [00:01<00:02, 3.1doc/s]`
TRANSIENT_STATUSES = (TransientError.status, -9, 137)  # the last two are SIGKILL, as Python and a shell tell it
DVC_BUSY = re.compile(r"is busy, it is being blocked by|Unable to acquire lock")


def _to_standard_error(line: str) -> None:
    os.write(2, f"{line}\n".encode())


_log: ContextVar[Callable[[str], object]] = ContextVar("log", default=_to_standard_error)


@contextmanager
def output_to(log: Callable[[str], object]) -> Iterator[None]:
    """Give each line that a stage prints to `log`. Progress bars go only to a terminal."""
    token = _log.set(log)
    try:
        yield
    finally:
        _log.reset(token)


def log_line(line: str) -> None:
    for start in range(0, len(line), LINE_CHARACTERS):
        _log.get()(line[start : start + LINE_CHARACTERS])


def lines(stream: IO[bytes]) -> Iterator[str]:
    """Each line as it comes, less its progress bars."""
    pending, terminal, showing = b"", os.isatty(2), False
    while chunk := os.read(stream.fileno(), 1 << 16):
        *complete, pending = (pending + chunk).split(b"\n")
        if complete and showing:
            os.write(2, b"\r\x1b[K")
        yield from map(_clean, complete)
        pending = pending[max(pending.rfind(b"\r", 0, -1), 0) :]
        if showing := terminal and pending.startswith(b"\r"):
            os.write(2, pending)
    yield _clean(pending)


def _clean(line: bytes) -> str:
    _, redrawn, text = ESCAPE.sub("", line.decode(errors="replace")).removesuffix("\r").rpartition("\r")
    return printable(BAR.sub("", text).lstrip() if redrawn else text).rstrip()  # a message may follow a bar


def relay(output: Iterable[str]) -> str:
    """Pass the lines on, and give the last of them."""
    tail = deque[str](maxlen=KEPT_LINES)
    for line in output:
        log_line(line)
        tail.append(line)
    return "\n".join(tail)


def process_error(what: str, output: str, status: int) -> PolyeventError:
    """With the stage's own message, or else DVC's."""
    message, verdict = (output.rpartition(mark)[2] if mark in output else "" for mark in (POLYEVENT_MARK, DVC_MARK))
    if DVC_BUSY.search(verdict):
        holder = re.search(r"\(PID \d+\).*", verdict)
        return TransientError(
            f"{what} cannot run: another DVC command is at work here{f' {holder[0]}' if holder else ''}. "
            "Wait for it to end, or stop it."
        )
    reason = message.partition(f"\n{DVC_MARK}")[0].strip() or verdict.strip() or f"status {status}"
    inner = re.search(r"exited with (-?\d+)$", verdict, re.MULTILINE)
    kind = TransientError if (int(inner[1]) if inner else status) in TRANSIENT_STATUSES else PolyeventError
    return kind(f"{what} failed: {reason}")


def is_transient(error: object) -> bool:
    """Whether a retry may succeed: after a cut download, a busy DVC lock or a SIGKILL."""
    return isinstance(error, TransientError) or (isinstance(error, BaseException) and is_transient(error.__cause__))
