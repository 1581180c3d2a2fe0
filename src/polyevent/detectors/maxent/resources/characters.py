"""The Cangjie code of a Han character: a letter for each of its radicals, as Q for the hand."""

import functools
import re

from polyevent.detectors.maxent.resources.databases import UNIHAN
from polyevent.errors import PolyeventError

FILE = "Unihan_DictionaryLikeData.txt"


@functools.cache
def cangjie_codes() -> dict[str, str]:
    rows = re.findall(r"^U\+([0-9A-F]+)\tkCangjie\t([A-Z]+)", UNIHAN.read(FILE), re.MULTILINE)
    if not rows:
        raise PolyeventError(f"{FILE}: holds no kCangjie codes. Get {UNIHAN.url} again.")
    return {chr(int(point, 16)): code for point, code in rows}
