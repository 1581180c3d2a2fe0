"""What a corpus, a table or a model holds, as text."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from polyevent.detectors.card import CARD
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.files import read_json
from polyevent.io.tables import kind_of, read_table
from polyevent.report.terminal import excerpt, printable
from polyevent.report.word_choices import choices_with
from polyevent.text.spelling import word_key
from polyevent.text.tabulation import align_columns

STAGE_JSON = (CARD, "gold.json")  # with the files in reports/, the JSON that the stages write
LIST_ITEMS = 5


@dataclass(frozen=True)
class Inspector:
    read_corpus: Callable[[Path], Iterable[Document]]
    rows: int = 5
    word: str | None = None
    sentence: int | None = None

    def lines(self, path: Path) -> Iterator[str]:
        if not path.is_dir():
            yield from self._file(path)
            return
        files = sorted(file for file in path.rglob("*") if _is_stage_json(file) or _schema(file))
        if (path / CARD).is_file() and "method" in read_json(path / CARD):  # a model: leave out its inner tables
            files = [file for file in files if file.parent == path]
        for file in files or [path]:
            yield from self._file(file)
            yield ""

    def _file(self, path: Path) -> Iterator[str]:
        yield printable(str(path))
        suffixes = [suffix.lower() for suffix in path.suffixes[-2:]]
        if _is_stage_json(path):
            yield from map(printable, json.dumps(read_json(path), ensure_ascii=False, indent=2).split("\n"))
        elif ".safetensors" in suffixes:
            yield from _tensors(path)
        elif {".vec", ".bin"} & set(suffixes):
            from polyevent.lexicon.vectors.vector_files import read_vectors

            words, matrix = read_vectors(path)
            yield printable(f"{len(words):,} words of {matrix.shape[1]} dimensions: {', '.join(words[: self.rows])}")
        elif schema := _schema(path):
            yield from self._table(path, schema)
        else:
            yield from self._documents(self.read_corpus(path))

    def _table(self, path: Path, schema: pa.Schema) -> Iterator[str]:
        kind, table = kind_of(schema, path), read_table(path, schema)
        yield f"{kind} table, {len(table):,} rows"
        yield align_columns([(field.name, str(field.type)) for field in schema], left=True)
        if kind == "documents":
            yield from self._documents(self.read_corpus(path))
            return
        if self.word is not None and kind == "choices":
            table = choices_with(table, self.word)
            yield printable(f"{sum(table['uses'].to_pylist()):,} rows for {self.word!r}, by the chosen translation")
        elif self.word is not None and "word" in schema.names:
            table = table.filter(pc.field("word").isin([self.word, word_key(self.word, None)]))
            yield printable(f"{len(table):,} rows for {self.word!r}")
            table = table if kind == "candidates" else table.slice(0, self.rows)
        elif "position" in schema.names and len(table):
            table = _sentence(table, self.sentence or 1, path)
            shown = (("source", "word"), ("text", "form"), ("translation", "translation"))
            yield from (
                printable(f"{name}: {' '.join(table[key].to_pylist())}") for name, key in shown if key in schema.names
            )
            if kind == "translated":
                pairs = zip(table["word"].to_pylist(), table["candidates"].to_pylist(), strict=True)
                yield printable(
                    f"first candidates: {' '.join((candidates or [word])[0] for word, candidates in pairs)}"
                )
        else:
            table = table.slice(0, self.rows)
        yield align_columns(
            [table.column_names, *([_cell(value) for value in row.values()] for row in table.to_pylist())], left=True
        )

    def _documents(self, documents: Iterable[Document]) -> Iterator[str]:
        counts: dict[str, Counter[str]] = {}
        types, roles, attributes = Counter[str](), Counter[str](), Counter[str]()
        samples: dict[bool, list[Document]] = {True: [], False: []}
        for document in documents:
            triggers = document.triggers or ()
            added = {"documents": 1, "labelled": int(document.triggers is not None), "triggers": len(triggers)}
            added["no events"] = int(document.triggers is not None and not triggers)
            counts.setdefault(document.lang or "unstated", Counter()).update(added, characters=len(document.text))
            types.update(trigger.type for trigger in triggers)
            roles.update(argument.role for trigger in triggers for argument in trigger.arguments or ())
            attributes.update(f"{name}={value}" for t in triggers for name, value in t.all_attributes.items())
            if len(samples[bool(triggers)]) < self.rows:
                samples[bool(triggers)].append(document)
        columns = ("documents", "labelled", "triggers", "characters", "no events")
        yield align_columns(
            [("language", *columns), *((lang, *(f"{totals[c]:,}" for c in columns)) for lang, totals in counts.items())]
        )
        tallies = {("type", "triggers"): types, ("role", "arguments"): roles, ("attribute", "triggers"): attributes}
        for header, tally in tallies.items():
            if tally:
                yield align_columns([header, *((printable(name), f"{n:,}") for name, n in tally.most_common())])
        yield from (f"{printable(d.id)}: {excerpt(d)}" for d in (samples[True] + samples[False])[: self.rows])


def _is_stage_json(path: Path) -> bool:
    return path.suffix == ".json" and (path.name in STAGE_JSON or "reports" in path.resolve().parts[-3:])


def _schema(path: Path) -> pa.Schema | None:
    """The schema, if this is one of Polyevent's tables. The corpus reader explains anything else."""
    try:
        schema = pq.read_schema(path) if path.suffix.lower() == ".parquet" else None
    except (pa.ArrowException, OSError):
        return None
    return schema if schema and kind_of(schema, path) else None


def _sentence(table: pa.Table, number: int, path: Path) -> pa.Table:
    firsts = [*pc.indices_nonzero(pc.equal(table["position"], 1)).to_pylist(), len(table)]
    if not 1 <= number < len(firsts):
        raise PolyeventError(f"{path}: has no sentence {number}. Give --sentence from 1 to {len(firsts) - 1}.")
    return table.slice(firsts[number - 1], firsts[number] - firsts[number - 1])


def _tensors(path: Path) -> Iterator[str]:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, framework="numpy") as stored:
            shapes = [(printable(key), str(stored.get_slice(key).get_shape())) for key in stored.keys()]  # noqa: SIM118
    except SafetensorError as error:
        raise PolyeventError(f"{path}: not a whole safetensors file ({error}). Make it again.") from error
    yield align_columns([("tensor", "shape"), *shapes], left=True)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value[:LIST_ITEMS])) + (f", … ({len(value)})" if len(value) > LIST_ITEMS else "")
    return f"{value:.3f}" if isinstance(value, float) else printable("" if value is None else str(value))
