"""The `html` corpus format: a page of tagged text, which is only written."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, NoReturn

from polyevent.corpora.records import Reading
from polyevent.corpora.sources import Source
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.report.marking import marked
from polyevent.report.rendering import environment, writable


def read(source: Source, reading: Reading) -> NoReturn:
    raise PolyeventError(f"{source.name}: html is only written. Give the text alone, or use --from text.")


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str]) -> None:
    types: Counter[str] = Counter()

    def counted() -> Iterator[Document]:
        for document in documents:
            types.update(trigger.type for trigger in document.triggers or ())
            yield document

    for part in environment.get_template("tagged.html").generate(documents=counted(), types=types, marked=marked):
        out.write(writable(part).encode())
