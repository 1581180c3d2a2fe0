"""The `html` corpus format: a page of tagged text is written, and a saved web page is read."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable
from typing import IO

from polyevent.corpora.formats.web_page import read
from polyevent.document import Document
from polyevent.report.marking import article
from polyevent.report.rendering import render
from polyevent.report.type_colours import type_styles

__all__ = ["read", "write"]

PLACE = "<!-- documents -->"  # in tagged.html
MEMORY_BYTES = 1_000_000


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str]) -> None:
    """The legend comes first and needs every document, so they wait in a temporary file."""
    counts, total = Counter[str](), 0
    with tempfile.SpooledTemporaryFile(MEMORY_BYTES) as articles:
        for document in documents:
            total += 1
            counts.update(trigger.type for trigger in document.triggers or ())
            articles.write(f"{article(document)}\n".encode())
        before, after = str(render("tagged.html", total=total, counts=counts, styles=type_styles(counts))).split(PLACE)
        out.write(before.encode())
        articles.seek(0)
        shutil.copyfileobj(articles, out)
        out.write(after.encode())
