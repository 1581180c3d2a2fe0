"""The base class of models: it tags documents, given a way to find the triggers of passages."""

import copy
import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from polyevent import corpora
from polyevent.corpora.feed import UNTAGGED
from polyevent.corpora.formats.events.rows import ModelLabels
from polyevent.corpora.set_aside import FIELD as SET_ASIDE
from polyevent.detectors.card import Card, NetworkCard
from polyevent.detectors.frame_input import frame_documents
from polyevent.detectors.kept_triggers import KeptTriggers
from polyevent.detectors.passage_stream import PassageStream
from polyevent.detectors.tag_arguments import Languages, checked_documents, checked_threshold
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError
from polyevent.text.recognising import Recogniser

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

Found = list[list[Trigger]]  # for each passage of a batch


class Tagger(ABC):
    """Safe to call from several threads."""

    name = "unsaved"  # once loaded: its folder's name and a hash of its files
    threshold: float | None = None  # in place of the card's, for every language
    recogniser: Recogniser | None = None  # of the languages that it has glossaries for, and the identifier lacks
    normalises = True
    batch_characters = 100_000
    keeps_triggers = False  # in one call of `tag`: `find` then adds to each passage's own triggers

    def __init__(self, card: Card) -> None:
        self.card = card

    @property
    def languages(self) -> list[str]:
        return [self.card.source, *self.card.targets]

    @property
    def types(self) -> list[str]:
        return list(self.card.types)

    @property
    def roles(self) -> list[str]:
        """Of the arguments that it finds. Empty for a model of triggers alone."""
        return []

    @property
    def attributes(self) -> dict[str, list[str]]:
        """Those that it gives, realis among them, each with its values."""
        return {}

    @property
    def event_labels(self) -> ModelLabels:
        return ModelLabels(list(self.attributes), self.roles)

    @abstractmethod
    def find(self, passages: Sequence[Document], lang: str) -> Found:
        """The triggers of texts in one of the model's languages, each of at most `PASSAGE` characters or with trees."""

    def tag(
        self,
        texts: Iterable[str | Document],
        lang: Languages = None,
        *,
        threshold: float | None = None,
        keep_triggers: bool = False,
        trust_lang: bool = False,
        warn: bool = True,
    ) -> Iterator[Document]:
        """A tagged document for each text, lazily and in order. A document's language wins over `lang`.

        One in a language that the model cannot read has `triggers=None` and the field `UNTAGGED`, and is counted in one
        warning. With `trust_lang`, a stated language is not checked against the text.

        With `keep_triggers`, documents keep their own triggers, which get the model's arguments and attributes.
        """
        documents = checked_documents(self.card, texts, lang)
        model = copy.copy(self)  # shares the weights, and leaves other threads their threshold
        model.threshold = checked_threshold(threshold) or self.threshold
        model.keeps_triggers = keep_triggers
        if keep_triggers and not (self.roles or self.attributes):
            reason = (
                "Its labels had none" if isinstance(self.card, NetworkCard) else f"No {self.card.method} model does"
            )
            raise PolyeventError(
                f"{self.name}: gives no arguments or attributes, so it has nothing to add to given triggers. {reason}. "
                "Use an accurate model whose labels had them, or leave out --keep-triggers (keep_triggers=True)."
            )
        return model._tagged(documents, trust_lang, warn)

    def events(
        self, texts: "Iterable[str | Document] | pd.DataFrame", lang: Languages = None, **options: Any
    ) -> "pd.DataFrame":
        """`tag`, as a table with a row for each event. `texts` may also be a data frame with a column `text`."""
        import pandas as pd

        if isinstance(texts, pd.DataFrame | pd.Series):
            texts = frame_documents(texts.to_frame("text") if isinstance(texts, pd.Series) else texts)
        return corpora.events(self.tag(texts, lang, **options), self.event_labels)

    def find_all(self, batches: Iterator[list[Document]]) -> Iterator[Found]:
        """`find` for each batch in turn. Its passages may be in several languages."""
        for batch in batches:
            found = {}
            for lang in dict.fromkeys(passage.lang or "" for passage in batch):
                found[lang] = iter(self.find([passage for passage in batch if passage.lang == lang], lang))
            yield [next(found[passage.lang or ""]) for passage in batch]

    def _tagged(self, documents: Iterator[Document], trust_lang: bool, warn: bool) -> Iterator[Document]:
        settings, untagged = (self.card.language_chooser(self.recogniser), self.normalises, trust_lang), Counter[str]()
        stream, tagged = PassageStream(*settings), Counter[str]()
        if self.keeps_triggers:
            stream = KeptTriggers(*settings, self.types, bool(self.roles), self.attributes)
        found = self.find_all(stream.batches(documents, self.batch_characters))
        for document, (lang, served), triggers in stream.gather(found):
            result = with_triggers(document, triggers)
            result.lang = lang
            if not document.text and UNTAGGED in document.fields:  # a feed's record that had no text
                result.lang, result.triggers, result.fields[UNTAGGED] = document.lang, None, document.fields[UNTAGGED]
            elif not served:
                untagged[lang] += 1
                result.triggers = result.triggers if self.keeps_triggers else None
                result.fields[UNTAGGED] = f"in {lang}, but the model knows only {', '.join(self.languages)}"
            else:
                tagged[lang] += 1
            yield result
        stream.report(warn)
        if warn:
            warn_untagged(untagged)
            warn_unknown(tagged, self.card)


def with_triggers(document: Document, triggers: Iterable[Trigger] | None) -> Document:
    """A copy with these triggers in place of all its labels."""
    fields = {key: value for key, value in document.fields.items() if key not in (SET_ASIDE, UNTAGGED)}
    labels = None if triggers is None else tuple(triggers)
    return Document(document.id, document.text, document.lang, labels, document.sentences, fields)


def warn_unknown(tagged: Counter[str], card: Card) -> None:
    if unknown := Counter({lang: count for lang, count in tagged.items() if not card.knows(lang)}):
        log.warning(
            "Records in a language that the encoder never saw and that has no glossary: %s (%s). Few of their events "
            "will be found. Name the language in translate.glossaries, with a dictionary, and run `dvc repro`.",
            f"{unknown.total():,}",
            ", ".join(f"{lang} {count:,}" for lang, count in unknown.most_common(10)),
        )


def warn_untagged(languages: Counter[str]) -> None:
    if languages:
        log.warning(
            "Records not tagged, since the model did not learn their language: %s (%s). They have the field %s. "
            "Use an encoder model, which reads any language, or add the language to targets and train again.",
            f"{languages.total():,}",
            ", ".join(f"{lang} {count:,}" for lang, count in languages.most_common(10)),
            UNTAGGED,
        )
