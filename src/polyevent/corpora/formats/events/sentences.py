"""The sentence around each trigger."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from polyevent.document import Document, Span, Trigger
from polyevent.languages import UNSPACED
from polyevent.text.normalising import cleaned, normalised, trimmed
from polyevent.text.segment import sentence_spans
from polyevent.text.surrogates import encodable

LONGEST = 1000  # characters. Thai, or a transcript, may run on for pages with no full stop


def _sentences(document: Document) -> list[Span]:
    """As a model reads them, so that a wrapped line ends no sentence and a headline does."""
    if document.sentences:
        return [(tokens[0].start, tokens[-1].end) for tokens in document.sentences if tokens]
    lang = document.lang or ("zh" if UNSPACED.search(document.text, 0, 100) else "en")
    seen = normalised(cleaned(document.text), lang)
    spans = trimmed(sentence_spans(encodable(seen.text), lang), seen.text)
    return [seen.original_span(*span) for span in spans]


def in_sentences(document: Document, losses: Counter[str]) -> Iterator[tuple[Trigger, Span]]:
    """Each trigger, with its sentence's place in the unchanged text."""
    sentences = _sentences(document) or [(0, len(document.text))]
    starts = [start for start, _ in sentences]
    for trigger in document.triggers or ():
        first, last = (max(bisect_right(starts, offset) - 1, 0) for offset in (trigger.start, trigger.end - 1))
        start, end = min(starts[first], trigger.start), max(sentences[last][1], trigger.end)
        if end - start > LONGEST:
            start, end = max(start, trigger.start - LONGEST // 2), min(end, trigger.end + LONGEST // 2)
            losses[f"the far ends of sentences of over {LONGEST:,} characters"] += 1
        yield trigger, (start, end)
