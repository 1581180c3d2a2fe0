"""Files of a token per line, with `# key = value` comments and a blank line after each sentence."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from polyevent.corpora.sources import MAX_RECORD, too_long

_SETTING = re.compile(r"#\s*(newdoc(?: id)?|[\w.]+)\s*(?:=(.*))?")
DOCSTART = "-DOCSTART-"
MAX_LINES = 1_000_000  # in one document


class Block(NamedTuple):
    """A sentence, or comments alone."""

    line: int
    settings: dict[str, str]
    rows: list[tuple[int, str]]

    @property
    def starts_document(self) -> bool:
        return "newdoc" in self.settings


def documents(lines: Iterable[tuple[int, str]], name: str, is_comment: Callable[[str], bool]) -> Iterator[list[Block]]:
    """The blocks of each document. Until `# newdoc` or `-DOCSTART-` comes, each sentence is a document."""
    held: list[Block] = []
    block = None
    size = count = 0
    for number, line in lines:
        line = line.rstrip("\r\n")
        if not line.startswith("\ufeff\t"):  # joined files have a BOM at each seam
            line = line.removeprefix("\ufeff")
        if not line.strip(" \t,;") and line.strip() not in (",", ";"):
            block = None
            continue
        key, value = None, ""
        if line.startswith(DOCSTART):
            key = "newdoc"
        elif line[0] == "#" and is_comment(line):
            if not (match := _SETTING.fullmatch(line)):
                continue
            key, value = match[1].removesuffix(" id"), (match[2] or "").strip()
        if block is None or (key == "newdoc" and (block.rows or block.starts_document)):
            block = Block(number, {}, [])
            if held and not held[0].starts_document:
                yield held
                held, size, count = [], 0, 0
            held.append(block)
        if key == "newdoc" and len(held) > 1:
            yield held[:-1]
            held, size, count = [block], 0, 0
        if key:
            block.settings[key] = value
        else:
            block.rows.append((number, line))
        size, count = size + len(line), count + 1
        if size > MAX_RECORD or count > MAX_LINES:
            raise too_long(f"{name}:{held[0].line}", min(size, MAX_RECORD) - 1)
    if held:
        yield held
