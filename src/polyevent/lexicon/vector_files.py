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
from polyevent.files import open_text, reading
from polyevent.lexicon.vectors import Matrix

log = logging.getLogger(__name__)

MAX_DIMENSIONS = 8192
MAX_LINE = 1 << 18
MAX_TITLE_LINES = 10
CHUNK_VALUES = 1 << 20
SEPARATORS = (";", "\t", " ", ",")
NUMBER = re.compile(r'"?[-+]?(?:(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf)"?', re.IGNORECASE)
HEADER = re.compile(r'"?(\d{1,12})"?[ \t;,]+"?(\d{1,12})"?[ \t;,]*')

Line = tuple[int, str]


def read_vectors(path: Path, limit: int | None = None) -> tuple[list[str], Matrix]:
    """The words of a file and their vectors, in its order; only the first `limit` if that is given."""
    if ".bin" in [suffix.lower() for suffix in path.suffixes[-2:]]:
        words, matrix = _read_binary(path, limit)
    else:
        with open_text(path, newline=None) as stream:
            words, matrix = _read_text(path, _lines(path, stream), limit)
    finite = np.isfinite(matrix.min(axis=1)) & np.isfinite(matrix.max(axis=1))
    if not finite.all():
        word = words[int(finite.argmin())]
        raise PolyeventError(f"{path}: the vector of {word!r} holds NaN or infinity. Remove that row.")
    if len(words) == limit:
        log.info("%s: read the first %s words, which is the limit set", path, f"{limit:,}")
    return words, matrix


def _read_binary(path: Path, limit: int | None) -> tuple[list[str], Matrix]:
    remedy = "A .bin file must be in word2vec's binary form; for a fastText model, give its .vec file."
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with reading(path), opener(path, "rb") as stream:
        header = HEADER.fullmatch(stream.readline(64).decode("latin-1").strip())
    # gensim allocates what the header promises, so the promise is checked first. Vectors hardly compress.
    if not header or not 0 < 4 * int(header[1]) * int(header[2]) <= 20 * path.stat().st_size:
        raise PolyeventError(f"{path}:1: no `words dimensions` header that fits the file's size. {remedy}")
    from gensim.models import KeyedVectors

    try:
        with reading(path):
            vectors = KeyedVectors.load_word2vec_format(str(path.resolve()), binary=True, limit=limit)
    except ValueError as error:
        raise PolyeventError(f"{path}: {error}. {remedy}") from error
    found = [(word, row) for word, row in vectors.key_to_index.items() if word is not None]
    return [word for word, _ in found], vectors.vectors[[row for _, row in found]]


def _lines(path: Path, stream: IO[str]) -> Iterator[Line]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE), ""), 1):
        if len(line) == MAX_LINE:
            raise PolyeventError(f"{path}:{number}: over {MAX_LINE:,} characters in a line. Give one word a line.")
        if line := line.rstrip("\n\t ;,"):
            yield number, line


def _shape(line: str) -> tuple[str, int] | None:
    """The separator and the number of values, if the line is a word and its vector."""
    for separator in SEPARATORS:
        cells = [cell.strip(" ") for cell in line.split(separator)[1:] if cell]
        values = len(list(itertools.takewhile(NUMBER.fullmatch, reversed(cells))))
        if values >= 2 and 2 * values >= len(cells):
            return separator, values
    return None


def _read_text(path: Path, lines: Iterator[Line], limit: int | None) -> tuple[list[str], Matrix]:
    header, shape = None, None
    for number, line in itertools.islice(lines, MAX_TITLE_LINES):
        if not header and (header := HEADER.fullmatch(line)):
            continue
        if shape := _shape(line):
            break
        if header:
            raise PolyeventError(f"{path}:{number}: {line[:60]!r} is not a word and its numbers. Mend that line.")
        log.info("%s:%d: passed over %r as a title", path, number, line[:60])
    if not shape:
        raise PolyeventError(f"{path}: no vectors at its start. Each line is a word, then its numbers.")
    separator, dimensions = shape[0], int(header[2]) if header else shape[1]
    if not 2 <= dimensions <= MAX_DIMENSIONS:
        raise PolyeventError(f"{path}: {dimensions:,} dimensions. Give vectors of 2 to {MAX_DIMENSIONS:,}.")

    words: list[str] = []
    values = bytearray()  # it grows in place, so that the matrix is held once
    rows = itertools.islice(itertools.chain([(number, line)], lines), limit)
    while chunk := list(itertools.islice(rows, CHUNK_VALUES // dimensions)):
        pairs = [_split(path, line, separator, dimensions) for line in chunk]
        words += [word for word, _ in pairs]
        for block in _numbers(path, chunk, [cells for _, cells in pairs]):
            values.extend(np.ascontiguousarray(block).data)
    if header and len(words) < min(int(header[1]), limit or int(header[1])):
        raise PolyeventError(
            f"{path}: its header promises {int(header[1]):,} words, but it ends after {len(words):,}. "
            "Get the whole file, or correct the header."
        )
    return words, np.frombuffer(values, dtype=np.float32).reshape(-1, dimensions)


def _split(path: Path, line: Line, separator: str, dimensions: int) -> tuple[str, str]:
    """A line's word, and its values joined by single spaces."""
    number, text = line
    word, _, values = text.partition(" ")
    if separator == " " and values.count(" ") == dimensions - 1 and "\t" not in word and values[0] in "-0123456789":
        return word, values
    # A word may hold spaces, so the values are counted from the end.
    cells = re.split("[ \t]+", text.lstrip(" \t")) if separator in " \t" else text.split(separator)
    name, numbers = cells[:-dimensions], cells[-dimensions:]
    surplus = len(name) > 1 and "." in name[-1] and NUMBER.fullmatch(name[-1])
    if surplus or not (name or text[0] in " \t"):
        raise PolyeventError(
            f"{path}:{number}: {cells[0][:40]!r} has {len(cells) - 1} values, not {dimensions}. Mend that line."
        )
    word = (" " if separator in " \t" else separator).join(name) or " "
    if separator != " " and len(word) > 2 and word[0] == word[-1] == '"':
        word = word[1:-1].replace('""', '"')
    return word, " ".join(value.strip(' "') for value in numbers)


def _numbers(path: Path, chunk: list[Line], rows: list[str]) -> list[Matrix]:
    names = [str(column) for column in range(rows[0].count(" ") + 1)]
    try:
        table = arrow_csv.read_csv(
            io.BytesIO("\n".join(rows).replace(",", ".").encode()),
            arrow_csv.ReadOptions(column_names=names, block_size=1 << 21),
            arrow_csv.ParseOptions(delimiter=" ", quote_char=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.float32()), null_values=[]),
        )
    except pa.ArrowInvalid as error:
        for (number, _), row in zip(chunk, rows, strict=True):
            cells = row.split(" ")
            wrong = [cell for cell in cells if '"' in cell or not (cell.isascii() and NUMBER.fullmatch(cell))]
            if wrong or len(cells) != len(names):
                value = wrong[0] if wrong else row
                raise PolyeventError(f"{path}:{number}: {value[:40]!r} is not a number. Mend that line.") from error
        raise PolyeventError(f"{path}: lines {chunk[0][0]} to {chunk[-1][0]}: {error}. Mend that value.") from error
    return [np.asarray(batch.to_tensor()) for batch in table.to_batches()]
