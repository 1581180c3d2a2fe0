"""Reading `.vec`, GloVe and word2vec files."""

import gzip
import io
import itertools
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from polyevent.errors import PolyeventError
from polyevent.io.files import wrap_read_errors
from polyevent.lexicon.vectors.table import Matrix

log = logging.getLogger(__name__)

MAX_DIMENSIONS = 8192
MAX_LINE = 1 << 18
CHUNK_VALUES = 1 << 20
MAX_WORD_BYTES = 4096
NUMBER = re.compile(r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
HEADER = re.compile(r"(\d{1,12})[ \t]+(\d{1,12})")
ESCAPED_BYTE = re.compile("[\udc80-\udcff]")

Line = tuple[int, str]


def read_vectors(path: Path, limit: int | None = None) -> tuple[list[str], Matrix]:
    """The words of a file and their vectors, in its order; only the first `limit` if that is given."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with wrap_read_errors(path), opener(path, "rb") as stream:
        if ".bin" in [suffix.lower() for suffix in path.suffixes[-2:]]:
            words, matrix = _read_binary(path, stream, limit)
        else:
            text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
            words, matrix = _read_text(path, _lines(path, text), limit)
    finite = np.isfinite(matrix.min(axis=1)) & np.isfinite(matrix.max(axis=1))
    if not finite.all():
        word = words[int(finite.argmin())]
        raise PolyeventError(f"{path}: the vector of {word!r} holds NaN or infinity. Remove that row.")
    if len(words) == limit:
        log.info("%s: read the first %s words, which is the limit set", path, f"{limit:,}")
    return _without_cut_words(path, words, matrix)


def _without_cut_words(path: Path, words: list[str], matrix: Matrix) -> tuple[list[str], Matrix]:
    """word2vec cuts a long word at a byte, which may be inside its last character."""
    broken = {row: word for row, word in enumerate(words) if ESCAPED_BYTE.search(word)}
    if not broken:
        return words, matrix
    miscoded = [word for word in broken.values() if re.search(f"{ESCAPED_BYTE.pattern}[ -~]", word)]
    example = (miscoded or list(broken.values()))[0].encode(errors="surrogateescape")[:40]
    if len(miscoded) > len(words) / 100 or len(broken) > len(words) / 2:
        raise PolyeventError(f"{path}: {len(broken):,} words are not UTF-8, such as {example!r}. Save it as UTF-8.")
    log.warning("%s: skipped %d word(s) that are not whole UTF-8, such as %r", path, len(broken), example)
    return [word for row, word in enumerate(words) if row not in broken], np.delete(matrix, list(broken), axis=0)


def _read_binary(path: Path, stream: IO[bytes] | gzip.GzipFile, limit: int | None) -> tuple[list[str], Matrix]:
    """After the header, each word is followed by a space, its float32 values and perhaps a line end."""
    remedy = "A .bin file must be in word2vec's binary form; for a fastText model, give its .vec file."
    header = HEADER.fullmatch(stream.readline(64).decode("latin-1").strip())
    # Vectors hardly compress.
    if not header or not 0 < 4 * int(header[1]) * int(header[2]) <= 20 * path.stat().st_size:
        raise PolyeventError(f"{path}:1: no `words dimensions` header that fits the file's size. {remedy}")
    promised, dimensions = int(header[1]), _checked_dimensions(path, int(header[2]))
    entry = re.compile(rb"\n?([^ ]{0,%d}) (.{%d})" % (MAX_WORD_BYTES, 4 * dimensions), re.DOTALL)
    words: list[str] = []
    values, buffer, position = bytearray(), b"", 0
    for _ in range(min(promised, limit or promised)):
        if not (match := entry.match(buffer, position)):
            buffer = buffer[position:] + stream.read(CHUNK_VALUES + MAX_WORD_BYTES + 4 * dimensions)
            if not (match := entry.match(buffer)):
                raise _ends_early(path, promised, len(words))
        words.append(match[1].decode(errors="surrogateescape"))
        values += match[2]
        position = match.end()
    return words, np.frombuffer(values, dtype="<f4").reshape(-1, dimensions)


def _checked_dimensions(path: Path, dimensions: int) -> int:
    if not 2 <= dimensions <= MAX_DIMENSIONS:
        raise PolyeventError(f"{path}: {dimensions:,} dimensions. Give vectors of 2 to {MAX_DIMENSIONS:,}.")
    return dimensions


def _ends_early(path: Path, promised: int, found: int) -> PolyeventError:
    return PolyeventError(
        f"{path}: its header promises {promised:,} words, but it ends after {found:,}. "
        "Get the whole file, or correct the header."
    )


def _lines(path: Path, stream: IO[str]) -> Iterator[Line]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE), ""), 1):
        if len(line) == MAX_LINE:
            raise PolyeventError(f"{path}:{number}: over {MAX_LINE:,} characters in a line. Give one word a line.")
        if line := line.rstrip("\n\t "):
            yield number, line


def _read_text(path: Path, lines: Iterator[Line], limit: int | None) -> tuple[list[str], Matrix]:
    number, line = next(lines, (1, ""))
    if header := HEADER.fullmatch(line):
        number, line = next(lines, (number + 1, ""))
    dimensions = len(list(itertools.takewhile(NUMBER.fullmatch, reversed(re.split("[ \t]+", line)[1:]))))
    if dimensions < 2:
        raise PolyeventError(
            f"{path}:{number}: no vectors in {line[:60]!r}. Give a word and its numbers on each line, between spaces."
        )
    dimensions = _checked_dimensions(path, int(header[2]) if header else dimensions)

    words: list[str] = []
    values = bytearray()  # it grows in place, so that the matrix is held once
    rows = itertools.islice(itertools.chain([(number, line)], lines), limit)
    while chunk := list(itertools.islice(rows, CHUNK_VALUES // dimensions)):
        pairs = [_split(path, line, dimensions) for line in chunk]
        words += [word for word, _ in pairs]
        for block in _numbers(path, chunk, [cells for _, cells in pairs]):
            values.extend(np.ascontiguousarray(block).data)
    if header and len(words) < min(int(header[1]), limit or int(header[1])):
        raise _ends_early(path, int(header[1]), len(words))
    return words, np.frombuffer(values, dtype=np.float32).reshape(-1, dimensions)


def _split(path: Path, line: Line, dimensions: int) -> tuple[str, str]:
    """A line's word, and its values joined by single spaces."""
    number, text = line
    word, _, values = text.partition(" ")
    if values.count(" ") == dimensions - 1 and "\t" not in word and values[0] in "-0123456789":
        return word, values
    # A word may hold spaces, so the values are counted from the end.
    cells = re.split("[ \t]+", text.lstrip(" \t"))
    name, numbers = cells[:-dimensions], cells[-dimensions:]
    surplus = len(name) > 1 and "." in name[-1] and NUMBER.fullmatch(name[-1])
    if surplus or not (name or text[0] in " \t"):
        raise PolyeventError(
            f"{path}:{number}: {cells[0][:40]!r} has {len(cells) - 1} values, not {dimensions}. Mend that line."
        )
    return " ".join(name) or " ", " ".join(numbers)


def _numbers(path: Path, chunk: list[Line], rows: list[str]) -> list[Matrix]:
    names = [str(column) for column in range(rows[0].count(" ") + 1)]
    try:
        table = arrow_csv.read_csv(
            io.BytesIO("\n".join(rows).encode(errors="replace")),
            arrow_csv.ReadOptions(column_names=names, block_size=1 << 21),
            arrow_csv.ParseOptions(delimiter=" ", quote_char=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.float32()), null_values=[]),
        )
    except pa.ArrowInvalid as error:
        for (number, _), row in zip(chunk, rows, strict=True):
            cells = row.split(" ")
            wrong = [cell for cell in cells if not (cell.isascii() and NUMBER.fullmatch(cell))]
            if wrong or len(cells) != len(names):
                value = wrong[0] if wrong else row
                raise PolyeventError(f"{path}:{number}: {value[:40]!r} is not a number. Mend that line.") from error
        raise PolyeventError(f"{path}: lines {chunk[0][0]} to {chunk[-1][0]}: {error}. Mend that value.") from error
    return [np.asarray(batch.to_tensor()) for batch in table.to_batches()]
