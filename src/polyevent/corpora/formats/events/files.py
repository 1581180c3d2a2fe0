"""Writing the table of events in the kind of file that the output's suffix names."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from polyevent.corpora.formats.events.rows import EventTable, ModelLabels
from polyevent.corpora.formats.tabular import csv_file
from polyevent.corpora.formats.tabular.spool import Spool
from polyevent.document import Document
from polyevent.errors import PolyeventError

KINDS = {"": ",", ".csv": ",", ".csv.gz": ",", ".tsv": "\t", ".tab": "\t", ".tsv.gz": "\t"}  # by their delimiter
KINDS |= {".xlsx": "xlsx", ".parquet": "parquet", ".pq": "parquet"}


def file_kind(path: Path | None) -> str:
    suffixes = path.suffixes[-2 if path.suffix.lower() == ".gz" else -1 :] if path else []
    if (suffix := "".join(suffixes).lower()) not in KINDS:
        raise PolyeventError(f"{path}: a table of events is not {suffix}. Name a .csv, .tsv, .xlsx or .parquet file.")
    return KINDS[suffix]


def write(
    documents: Iterable[Document], out: IO[bytes], losses: Counter[str], path: Path | None, labels: ModelLabels | None
) -> None:
    kind = file_kind(path)
    with Spool() as spool:
        table = EventTable(documents, labels, spool, losses)
        if kind == "xlsx":
            from polyevent.corpora.formats.events.workbook import write_workbook

            write_workbook(table, out, losses)
        elif kind == "parquet":
            from polyevent.corpora.formats.events.arrow import write_parquet

            write_parquet(table, out)
        else:
            csv_file.write_header(table.columns, out, kind)
            for rows in table.batches():
                lines = (kind.join([csv_file.value_cell(value, row[0], kind) for value in row]) for row in rows)
                out.write(("\r\n".join(lines) + "\r\n").encode())
