"""The passages that may be reviewed."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator

from polyevent.document import Document
from polyevent.review.repeats import KnownTexts, letters_of
from polyevent.text.language_choice import language_code
from polyevent.text.segment import passage_spans
from polyevent.text.surrogates import encodable

LONGEST = 600  # characters in a passage


def new_passages(documents: Iterable[Document], known: KnownTexts, left_out: Counter[str]) -> Iterator[Document]:
    """Each paragraph once, cut at ends of sentences if it is long.

    A passage's id is a hash of its letters: it is unique over all rounds, and sorting by it is a fixed random order.
    """
    seen: set[str] = set()
    for document in documents:
        text = encodable(document.text)
        for start, end in passage_spans(text, language_code(document.lang) or "en", LONGEST):
            passage = text[start:end].strip()
            letters = letters_of(passage)
            key = hashlib.blake2b(letters.encode(), digest_size=8).hexdigest()
            if not letters:
                left_out["without words"] += bool(passage)
            elif known.has(letters):
                left_out["labelled already, or in an earlier batch"] += 1
            elif key in seen:
                left_out["repeats"] += 1
            else:
                seen.add(key)
                source = {"source_id": document.id, "source_start": end - len(text[start:end].lstrip())}
                yield Document(key, passage, document.lang, fields=source)
