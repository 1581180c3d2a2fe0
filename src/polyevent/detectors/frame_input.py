"""The rows of a pandas data frame as documents, read as a feed's records are."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from polyevent.corpora.feed import Feed
from polyevent.corpora.native import find_columns, record_of
from polyevent.corpora.reader import document_of
from polyevent.corpora.records import Reading, ReadOptions, Record
from polyevent.corpora.scratch_database import SpillingDict
from polyevent.document import Document

if TYPE_CHECKING:
    import pandas as pd

NAME = "the data frame"


def frame_documents(frame: "pd.DataFrame") -> Iterator[Document]:
    """Without a column `id`, a row's id is its label in the index."""
    options = ReadOptions(labels=False, feed=True)
    names, feed, reading = list(map(str, frame.columns)), Feed(options), Reading(options, [], [], Counter())
    columns = find_columns(names, options, NAME)
    rows = frame.astype(object).where(frame.notna(), None).itertuples(name=None)

    def records() -> Iterator[Record]:
        for label, *cells in rows:
            record = record_of(f"{NAME} (row {label})", dict(zip(names, cells, strict=True)), reading, columns)
            record.id = record.id if columns[1] else str(label)
            yield record

    with SpillingDict() as ids:
        yield from (document_of(record, None, ids, feed) for record in feed.records(records(), NAME))
    feed.warn()
