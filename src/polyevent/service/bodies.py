"""A request's JSON, and its documents, which are read and written as `polyevent tag` does it."""

import io
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from polyevent.corpora.feed import Feed
from polyevent.corpora.formats.json import jsonl
from polyevent.corpora.formats.json.objects import loads, only_objects
from polyevent.corpora.reader import document_of
from polyevent.corpora.records import Reading, ReadOptions
from polyevent.corpora.scratch_database import SpillingDict
from polyevent.corpora.set_aside import FIELD
from polyevent.corpora.sources import Source
from polyevent.document import Document
from polyevent.service import limits

Form = TypeVar("Form", bound=BaseModel)

_AS_A_FEED = ReadOptions(labels=False, feed=True)


def parse_body(body: bytearray, form: type[Form]) -> Form:
    try:
        content = loads(body.decode("utf-8-sig"))
    except ValueError as error:
        raise HTTPException(400, f"The body is not JSON in UTF-8 ({error}). Correct it.") from None
    try:
        return form.model_validate(content)
    except ValidationError as failure:
        first = failure.errors()[0]
        place = ".".join(map(str, first["loc"])) or "The body"
        raise HTTPException(422, f"{place:.80}: {first['msg']}. /docs shows the form of a request.") from None


def read_documents(records: Sequence[Any], lang: str | None = None, name: str = "documents") -> list[Document]:
    """An odd record is kept and marked, unless all are. Messages number the records from 1."""
    if len(records) > limits.MAX_DOCUMENTS:
        raise limits.too_large(f"{limits.MAX_DOCUMENTS:,} {name}")
    feed = Feed(_AS_A_FEED)
    source = Source(name, PurePosixPath(name), 0, io.BytesIO, reject=feed.reject)
    placed = only_objects(((f"{name}:{number}", record) for number, record in enumerate(records, 1)), source)
    read = feed.records(jsonl.records_of(placed, source, Reading(_AS_A_FEED, [], [], Counter())), name)
    with SpillingDict() as ids:
        documents = [document_of(record, lang, ids, feed) for record in read]
    for document in documents:
        document.fields.pop(FIELD, None)
    return documents


def documents_json(documents: Sequence[Document]) -> bytes:
    jsonl.write(documents, lines := io.BytesIO(), Counter())
    return b'{"documents":[%b]}' % lines.getvalue()[:-1].replace(b"\n", b",")
