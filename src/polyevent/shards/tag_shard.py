"""One shard of a tagging job, as a worker gets it."""

import io
from dataclasses import dataclass, field

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from polyevent.corpora.formats.tabular.parquet import DOCUMENTS, FIELDS_KEY, to_table
from polyevent.detectors.loading import LoadOptions, open_model
from polyevent.detectors.model_hash import FIELD as MODEL
from polyevent.detectors.tagger import Tagger
from polyevent.errors import PolyeventError
from polyevent.io.tables import table_in
from polyevent.shards.on_worker import check_versions, load_once, worker_load_error
from polyevent.shards.splitting import decode_documents

SOURCE = "polyevent_source"
# All parts have these columns, whatever fields their records have, since pandas takes a folder's from its first file.
PART = pa.schema(
    [*DOCUMENTS, (MODEL, pa.string()), (SOURCE, pa.string())],
    DOCUMENTS.metadata | {FIELDS_KEY: orjson.dumps([MODEL, SOURCE])},
)


@dataclass(frozen=True)
class ModelSpec:
    location: str = field(repr=False)
    name: str
    content: str  # its content_hash
    options: LoadOptions

    def load(self) -> Tagger:
        try:
            return open_model(self.location, self.options, self.content)
        except PolyeventError as error:
            remedy = "Give the model as a URL that every worker can read, or put it at the same path on each."
            raise worker_load_error(f"model, {self.name}", error, remedy) from None


@dataclass(frozen=True)
class TagShard:
    name: str
    key: str
    model: ModelSpec
    versions: dict[str, str]
    sources: list[tuple[str, int]] = field(repr=False)  # each input file in turn, with its number of documents
    lines: bytes = field(repr=False)

    def __call__(self) -> bytes:
        check_versions(self.versions)
        documents, fields = decode_documents(self.lines)
        model = load_once(self.model, self.model.load)
        documents = list(model.tag(documents, warn=False))
        for number, document in enumerate(documents):
            if document.fields:  # why it is not tagged
                added, given = orjson.dumps(document.fields).decode(), fields[number]
                fields[number] = f"{given[:-1]},{added[1:]}" if given else added
        tagged = to_table(documents, with_arguments=bool(model.roles or model.attributes)).drop_columns("fields")
        schema = PART.set(PART.get_field_index("triggers"), tagged.field("triggers"))  # the same for all of one model's
        sources = [name for name, count in self.sources for _ in range(count)]
        return part_bytes(pa.table([*tagged.columns, fields, [self.model.name] * len(fields), sources], schema=schema))


def languages_in(part: bytes, tagged: bool) -> list[str]:
    table = table_in(io.BytesIO(part), ["lang", "triggers"])
    return table["lang"].filter(table["triggers"].is_valid() if tagged else table["triggers"].is_null()).to_pylist()


def part_bytes(table: pa.Table) -> bytes:
    out = io.BytesIO()
    pq.write_table(table, out, compression="zstd", write_statistics=["lang", MODEL, SOURCE])
    return out.getvalue()
