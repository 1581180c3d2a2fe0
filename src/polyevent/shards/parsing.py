"""Parsing a corpus in shards, which are stored under their fingerprints so that only new ones are parsed."""

import io
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from polyevent.compute.gc_tuning import collecting_seldom
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.files import atomic_output
from polyevent.io.fingerprints import fingerprint, fingerprint_files
from polyevent.io.tables import read_table
from polyevent.params import Params
from polyevent.parsing import Parser, load_parser, parser_files
from polyevent.parsing.table import TOKENS, to_table
from polyevent.shards.on_worker import check_versions, load_once, worker_load_error
from polyevent.shards.splitting import decode_documents, encode_document, split_into_shards
from polyevent.shards.versions import installed_versions
from polyevent.shards.workers import Workers

STORE = Path(".polyevent/shards")  # in a workspace: outside the stage's outputs, which DVC deletes before it starts
SHARD_BYTES = 100_000  # a few seconds of Stanza's time


@dataclass(frozen=True)
class ParserSpec:
    spec: str
    lang: str
    files: str | None  # the fingerprint of a folder's models
    device: str | None = None

    @classmethod
    def of(cls, spec: str, lang: str, device: str | None = None) -> "ParserSpec":
        if not (files := parser_files(spec, lang)):
            return cls(spec, lang, None, device)
        return cls(str(Path(spec).expanduser().resolve()), lang, fingerprint_files(files), device)

    def load(self) -> Parser:
        try:
            if self.files and fingerprint_files(parser_files(self.spec, self.lang)) != self.files:
                raise PolyeventError(f"{self.spec}: holds other models for {self.lang}.")
        except PolyeventError as error:
            raise worker_load_error("parser", error, "Give every worker that folder, at the same path.") from None
        return load_parser(self.spec, self.lang, self.device)


@dataclass(frozen=True)
class ParseShard:
    name: str
    key: str
    parser: ParserSpec
    versions: dict[str, str]
    lines: bytes = field(repr=False)

    def __call__(self) -> bytes:
        check_versions(self.versions)
        (documents, _), parser = decode_documents(self.lines), load_once(self.parser, self.parser.load)
        with collecting_seldom():  # Stanza makes many small objects
            table = to_table(documents, parser.parse(documents))
        pq.write_table(table, out := io.BytesIO(), compression="zstd")
        return out.getvalue()


def parse_corpus(documents: Sequence[Document], params: Params, store: Path, workers: Workers) -> pa.Table:
    """The tokens of each language in turn. Afterwards `store` holds this corpus's shards, and no others."""
    shards = [
        shard
        for lang in dict.fromkeys(document.lang or "" for document in documents)
        if (chosen := [replace(document, fields={}) for document in documents if document.lang == lang])
        for shard in _shards(chosen, ParserSpec.of(params.parser_for(lang), lang, params.device))
    ]
    paths = {shard.key: store / f"{shard.key}.parquet" for shard in shards}
    for path in set(store.glob("*.parquet")).difference(paths.values()):
        path.unlink(missing_ok=True)
    tables = {}
    for key, path in paths.items():
        with suppress(PolyeventError):  # one that is missing or damaged is parsed
            tables[key] = read_table(path, TOKENS)
    missing = [shard for shard in shards if shard.key not in tables]
    total, title = sum(len(shard.lines) for shard in missing), f"parse {len(missing)} of {len(shards)} shards"
    with (
        tqdm(total=total, desc=title, unit="B", unit_scale=True) as progress,
        closing(workers.results(missing)) as done,
    ):
        for shard, content in done:
            with atomic_output(paths[shard.key]) as scratch:
                scratch.write_bytes(content)
            tables[shard.key] = read_table(paths[shard.key], TOKENS)
            progress.update(len(shard.lines))
    return pa.concat_tables([TOKENS.empty_table(), *(tables[shard.key] for shard in shards)]).combine_chunks()


def _shards(documents: list[Document], parser: ParserSpec) -> list[ParseShard]:
    settings = [parser.files or parser.spec, parser.lang, installed_versions()]
    contents = (b"\n".join(run) for run in split_into_shards(map(encode_document, documents), SHARD_BYTES))
    return [
        ParseShard(f"parse {parser.lang} {number}", fingerprint(settings, lines), parser, installed_versions(), lines)
        for number, lines in enumerate(contents, 1)
    ]
