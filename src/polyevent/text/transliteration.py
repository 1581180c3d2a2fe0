"""ICU's transliterators, through the C interface of the ICU that icu4py brings. PyICU would bring a second copy."""

import ctypes
import functools
import threading
from typing import Any

GROWTH = 8  # no transliteration used here makes a text this many times longer
FORWARD = 0

_lock = threading.Lock()  # a transliterator serves one thread at a time


def _call(name: str, *arguments: Any) -> ctypes.c_void_p:
    import icu4py.messageformat  # links to the part of ICU that transliterates

    function = ctypes.CDLL(icu4py.messageformat.__file__)[f"{name}_{icu4py.icu_version_info[0]}"]
    function.restype, status = ctypes.c_void_p, ctypes.c_int(0)
    result = function(*arguments, ctypes.byref(status))
    if status.value > 0:  # lower ones are warnings
        raise RuntimeError(f"ICU's {name} failed with status {status.value}")
    return ctypes.c_void_p(result)


@functools.cache
def _transliterator(name: str) -> ctypes.c_void_p:
    return _call("utrans_openU", name.encode("utf-16-le"), len(name), FORWARD, None, 0, None)


def transliterate(text: str, name: str) -> str:
    units = text.encode("utf-16-le")
    buffer = ctypes.create_string_buffer(units, GROWTH * len(units) + 2)
    length, limit = ctypes.c_int32(len(units) // 2), ctypes.c_int32(len(units) // 2)
    with _lock:
        room = len(buffer) // 2
        _call("utrans_transUChars", _transliterator(name), buffer, ctypes.byref(length), room, 0, ctypes.byref(limit))
    return buffer.raw[: 2 * length.value].decode("utf-16-le")
