"""Checking the texts, languages and threshold that a caller gives to `tag`."""

import itertools
import numbers
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import replace

from polyevent.detectors.card import Card
from polyevent.document import Document, with_ids
from polyevent.errors import PolyeventError

Languages = str | Iterable[str | None] | None  # of all texts, or of each


def checked_threshold(threshold: float | None) -> float | None:
    if threshold is None:
        return None
    if isinstance(threshold, bool) or not isinstance(threshold, numbers.Real) or not 0 < float(threshold) <= 1:
        raise PolyeventError(f"threshold is {threshold!r:.60}. Give a number above 0 and at most 1, such as 0.5.")
    return float(threshold)


def checked_language(card: Card, lang: str | None) -> str | None:
    """The language that the caller gives to all texts, which unlike one record's must be one that the model reads."""
    chooser = card.language_chooser()
    if lang is None or chooser.served(lang):
        return lang
    if chooser.reads_any:
        raise PolyeventError(f"lang is {lang!r}, which names no language. Give a code such as es, or leave it out.")
    raise PolyeventError(
        f"lang is {lang!r}, but the model knows only {', '.join(chooser.languages)}. Add it to targets and train again."
    )


def checked_documents(card: Card, texts: Iterable[str | Document], lang: Languages) -> Iterator[Document]:
    """The arguments are checked at once, and each text as it is read."""
    texts = [texts] if isinstance(texts, str | Document) else texts
    _refuse_table(texts, "texts", 'model.tag(table["text"])')
    return with_ids(_documents(_with_languages(card, texts, lang)))


def _refuse_table(values: object, name: str, example: str) -> None:
    """Iterating over a dict or a data frame gives the names of its columns."""
    if isinstance(values, Mapping) or hasattr(type(values), "columns") or not isinstance(values, Iterable):
        raise PolyeventError(f"{name} is a {type(values).__name__}. Give a list or one column, as in {example}.")


def _with_languages(card: Card, texts: Iterable[object], lang: Languages) -> Iterator[tuple[object, str | None]]:
    """Each text with the language that the caller gave it, by position."""
    if lang is None or isinstance(lang, str):
        return zip(texts, itertools.repeat(checked_language(card, lang)))
    _refuse_table(lang, "lang", 'lang=table["lang"]')
    remedy = "Give one language for all texts, or one for each."
    if isinstance(texts, Sized) and isinstance(lang, Sized) and len(texts) != len(lang):
        raise PolyeventError(f"There are {len(texts):,} texts, but lang has {len(lang):,} entries. {remedy}")

    def pairs() -> Iterator[tuple[object, str | None]]:
        ended = object()
        for number, (text, code) in enumerate(itertools.zip_longest(texts, lang, fillvalue=ended)):
            if text is ended or code is ended:
                raise PolyeventError(f"Only {'lang' if text is ended else 'texts'} has an entry {number}. {remedy}")
            if not isinstance(code, str) and str(code) not in ("None", "nan", "<NA>"):  # as pandas marks a gap
                raise PolyeventError(f"lang {number} is {code!r:.60}, not a string. Give a code such as 'es'.")
            yield text, code if isinstance(code, str) else None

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
