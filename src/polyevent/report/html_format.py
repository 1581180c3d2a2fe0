"""The `html` corpus format: a page of tagged text is written, and a saved web page is read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO

from polyevent.corpora.formats.web_page import read
from polyevent.document import Document
from polyevent.report.marking import marked
from polyevent.report.rendering import environment, writable

__all__ = ["read", "write"]


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str]) -> None:
    types: Counter[str] = Counter()

    def counted() -> Iterator[Document]:
        for document in documents:
            types.update(trigger.type for trigger in document.triggers or ())
            yield document

    for part in environment.get_template("tagged.html").generate(documents=counted(), types=types, marked=marked):
        out.write(writable(part).encode())
