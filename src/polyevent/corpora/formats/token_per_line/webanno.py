"""WebAnno TSV 3, as INCEpTION exports it: a document a file, a token a line, a column for each feature of a layer."""

import io
import re
from collections.abc import Iterator

from polyevent.corpora.formats import layers
from polyevent.corpora.records import Reading, ReadOptions, Record, shown
from polyevent.corpora.sources import MAX_RECORD, Source, too_long
from polyevent.errors import PolyeventError

_ROW = re.compile(r"\d+-\d+(?:\.\d+)?\t(\d{1,9})-(\d{1,9})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"(?:\\.|[^|])+")
_NUMBERED = re.compile(r"^(.*?)(?:\[(\d+)\])?$")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_REMEDY = "Export the document again, as WebAnno TSV v3."


def recognises(source: Source, options: ReadOptions) -> bool:
    return source.head(200).lstrip().startswith("#FORMAT=WebAnno")


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return layers.records(source, reading, _parse)


def _parse(source: Source) -> layers.Annotated:
    columns: list[tuple[str, list[str]]] = []  # each span layer and its features, which come before other layers
    annotations: dict[object, layers.Annotation] = {}
    text, length = io.StringIO(), 0  # in UTF-16 units, as all offsets here
    pending: list[str] = []  # the lines of a sentence whose offset its first token will give
    sentence, sentence_start = b"", 0
    for number, line in source.lines():
        line, place = line.rstrip("\r\n"), f"{source.name}:{number}"
        if line.startswith("#T_SP="):
            layer, *features = line.removeprefix("#T_SP=").strip().split("|")
            columns.append((layer, features or [""]))
        elif line.startswith("#Text="):
            pending.append(_unescaped(line.removeprefix("#Text=").rstrip("\t")))
        elif line.strip() and not line.startswith("#"):
            if not (row := _ROW.fullmatch(line)) or not (pending or sentence):
                raise PolyeventError(f"{place}: {shown(line)} is not a token under a #Text= line. {_REMEDY}")
            start, end = int(row[1]), int(row[2])
            if pending:
                if start < length:
                    raise PolyeventError(f"{place}: the sentence starts at {start}, inside the last one. {_REMEDY}")
                if start > MAX_RECORD:
                    raise too_long(source.name)
                # The format does not keep what stood between sentences.
                text.write(("\n" if start > length else "").rjust(start - length) + "\n".join(pending))
                sentence, sentence_start, pending = "\n".join(pending).encode("utf-16-le"), start, []
                length = start + len(sentence) // 2
            for key, layer, values in _labels(row[4].split("\t"), columns, place):
                found = sentence[2 * (start - sentence_start) : 2 * (end - sentence_start)].decode(
                    "utf-16-le", "replace"
                )
                fault = None
                if found not in (row[3], _unescaped(row[3])):
                    fault = f"the token {shown(row[3])} is at {start}-{end}, but the text there is {shown(found)}. "
                    fault += _REMEDY
                first = annotations.get(key) or layers.Annotation(layer, start, end, values, place)
                annotations[key] = first._replace(
                    start=min(start, first.start), end=max(end, first.end), fault=first.fault or fault
                )
    if pending:
        raise PolyeventError(f"{source.name}: the last sentence has no tokens, so the file was cut short. {_REMEDY}")
    return layers.Annotated(text.getvalue(), list(annotations.values()), declared=[layer for layer, _ in columns])


def _labels(
    cells: list[str], columns: list[tuple[str, list[str]]], place: str
) -> Iterator[tuple[object, str, dict[str, list[str]]]]:
    """A token's annotations: a key that the other tokens of each share, its layer and its features' values."""
    first = 0
    for layer, features in columns:
        layer_cells = [cell.strip() for cell in cells[first : first + len(features)]]
        first += len(features)
        if len(layer_cells) < len(features) or cells == [""]:
            raise PolyeventError(f"{place}: has no column for the layer {layer}. {_REMEDY}")
        stack: dict[object, dict[str, list[str]]] = {}
        for feature, cell, before in zip(features, layer_cells, ["", *features], strict=False):
            if cell == "_" or before.startswith("ROLE_"):  # a slot's target bears the target's number
                if cell != "_" and not stack:
                    stack[layer, place, 0] = {}
                continue
            for position, item in enumerate(_STACKED.findall(cell)):
                value, key = _NUMBERED.findall(item)[0]
                values = stack.setdefault((layer, key) if key else (layer, place, position), {})
                if value not in ("*", "_") and feature and not feature.startswith("ROLE_"):
                    values[feature] = [_unescaped(value)]
        yield from ((key, layer, values) for key, values in stack.items())


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)
