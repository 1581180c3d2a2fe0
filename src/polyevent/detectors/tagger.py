"""What every model does around finding triggers: languages, batches and long texts."""

import copy
import itertools
import numbers
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace

from polyevent.compute.batches import batch_documents
from polyevent.corpora.set_aside import FIELD as SET_ASIDE
from polyevent.detectors.card import Card
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError
from polyevent.languages import base_language, normalise_language
from polyevent.text.script import fallback_codes
from polyevent.text.segment import PASSAGE, encodable, passage_spans

BATCH_CHARACTERS = 100_000
BATCH_DOCUMENTS = 1024

Found = list[list[Trigger]]  # for each passage of a batch
Languages = str | Iterable[str | None] | None  # of all texts, or of each


class Tagger(ABC):
    """Safe to call from several threads."""

    name = "unsaved"  # once loaded: its folder's name and a hash of its files
    threshold: float | None = None  # in place of the card's, for every language

    def __init__(self, card: Card) -> None:
        self.card = card

    @property
    def languages(self) -> list[str]:
        return [self.card.source, *self.card.targets]

    @property
    def types(self) -> list[str]:
        return list(self.card.types)

    @abstractmethod
    def find(self, passages: Sequence[Document], lang: str) -> Found:
        """The triggers of texts in one of the model's languages, each of at most `PASSAGE` characters or with trees."""

    def tag(
        self, texts: Iterable[str | Document], lang: Languages = None, *, threshold: float | None = None
    ) -> Iterator[Document]:
        """A tagged document for each text, lazily and in order. A document's own language wins over `lang`."""
        texts = [texts] if isinstance(texts, str | Document) else texts
        _refuse_table(texts, "texts", 'model.tag(table["text"])')
        model = copy.copy(self)  # shares the weights, and leaves other threads their threshold
        model.threshold = checked_threshold(threshold) or self.threshold
        return model._tagged(_documents(_with_languages(self.card, texts, lang)))

    def find_all(self, batches: Iterator[list[Document]]) -> Iterator[Found]:
        """`find` for each batch in turn. Its passages may be in several languages."""
        for batch in batches:
            found = {}
            for lang in dict.fromkeys(passage.lang or "" for passage in batch):
                found[lang] = iter(self.find([passage for passage in batch if passage.lang == lang], lang))
            yield [next(found[passage.lang or ""]) for passage in batch]

    def _tagged(self, documents: Iterator[Document]) -> Iterator[Document]:
        waiting: deque[tuple[Document, int, int]] = deque()  # each passage's document, start and end

        def passages() -> Iterator[Document]:
            for document in documents:
                lang = served_language(self.card, document.lang, document.id, of_document=True)
                for start, end in _passages(document, lang):
                    waiting.append((document, start, end))
                    yield Document(document.id, document.text[start:end], lang, None, document.sentences)

        triggers: list[Trigger] = []
        batches = batch_documents(passages(), BATCH_DOCUMENTS, BATCH_CHARACTERS)
        for found in itertools.chain.from_iterable(self.find_all(batches)):
            document, start, end = waiting.popleft()
            triggers += (replace(t, start=t.start + start, end=t.end + start) for t in found) if start else found
            if end == len(document.text):
                yield with_triggers(document, triggers)
                triggers = []


def checked_threshold(threshold: float | None) -> float | None:
    if threshold is None:
        return None
    if isinstance(threshold, bool) or not isinstance(threshold, numbers.Real) or not 0 < float(threshold) <= 1:
        raise PolyeventError(f"threshold is {threshold!r:.60}. Give a number above 0 and at most 1, such as 0.5.")
    return float(threshold)


def default_language(card: Card, lang: str | None) -> str | None:
    """The language of the documents that state none."""
    if lang is not None:
        served_language(card, lang, "lang")
    choices = card.targets or [card.source]
    return lang or (choices[0] if len(choices) == 1 else None)


def served_language(card: Card, lang: str | None, place: str, of_document: bool = False) -> str:
    """The model's language for a code such as `ES` or `es-MX`."""
    if lang in (languages := [card.source, *card.targets]):
        return lang
    place, choices = f"document {place!r}" if of_document else place, ", ".join(languages)
    if not lang:
        raise PolyeventError(f"{place} states no language, and the model has several. Give --lang or lang=: {choices}.")
    code, known = normalise_language(lang) or lang, {normalise_language(name) or name: name for name in languages}
    related = (other for other in known if base_language(other) == base_language(code))
    if served := next((known[other] for other in (*fallback_codes(code), *related) if other in known), None):
        return served
    raise PolyeventError(f"{place} is {lang!r}, but the model knows only {choices}. Add it to targets and train again.")


def with_triggers(document: Document, triggers: Iterable[Trigger]) -> Document:
    """A copy with these triggers in place of all its labels."""
    fields = {key: value for key, value in document.fields.items() if key != SET_ASIDE}
    return Document(document.id, document.text, document.lang, tuple(triggers), document.sentences, fields)


def _refuse_table(values: object, name: str, example: str) -> None:
    """Iterating over a dict or a data frame gives the names of its columns."""
    if isinstance(values, Mapping) or hasattr(type(values), "columns") or not isinstance(values, Iterable):
        raise PolyeventError(f"{name} is a {type(values).__name__}. Give a list or one column, as in {example}.")


def _with_languages(card: Card, texts: Iterable[object], lang: Languages) -> Iterator[tuple[object, str | None]]:
    """Each text with the language that the caller gave it, by position."""
    if lang is None or isinstance(lang, str):
        return zip(texts, itertools.repeat(default_language(card, lang)))
    _refuse_table(lang, "lang", 'lang=table["lang"]')
    remedy = "Give one language for all texts, or one for each."
    if isinstance(texts, Sized) and isinstance(lang, Sized) and len(texts) != len(lang):
        raise PolyeventError(f"There are {len(texts):,} texts, but lang has {len(lang):,} entries. {remedy}")

    def pairs() -> Iterator[tuple[object, str | None]]:
        ended, default = object(), default_language(card, None)
        for number, (text, code) in enumerate(itertools.zip_longest(texts, lang, fillvalue=ended)):
            if text is ended or code is ended:
                raise PolyeventError(f"Only {'lang' if text is ended else 'texts'} has an entry {number}. {remedy}")
            if not isinstance(code, str) and str(code) not in ("None", "nan", "<NA>"):  # as pandas marks a gap
                raise PolyeventError(f"lang {number} is {code!r:.60}, not a string. Give a code such as 'es'.")
            yield text, (isinstance(code, str) and code) or default

    return pairs()


def _documents(texts: Iterable[tuple[object, str | None]]) -> Iterator[Document]:
    for number, (text, lang) in enumerate(texts):
        if isinstance(text, str):
            yield Document(str(number), text, lang)
        elif isinstance(text, Document):
            yield text if text.lang else replace(text, lang=lang)
        else:
            raise PolyeventError(
                f"text {number} is {text!r:.60}, not a string or a Document. Give '' for a missing one."
            )


def _passages(document: Document, lang: str) -> Iterator[tuple[int, int]]:
    """A long text in runs of paragraphs or sentences, so that the work on it needs no more memory than a short one."""
    first = 0
    if len(document.text) > PASSAGE and not document.sentences:
        for start, end in passage_spans(encodable(document.text), lang, PASSAGE):
            if end - first > PASSAGE:
                yield first, start
                first = start
    yield first, len(document.text)
