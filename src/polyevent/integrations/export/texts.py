"""The text that the exported head is fitted on. It needs no labels, since the full model gives the targets."""

import heapq
import itertools
import random
from collections.abc import Iterable, Iterator

from polyevent import corpora
from polyevent.detectors.card import Card
from polyevent.document import Document
from polyevent.io.bundled import NEWS
from polyevent.lexicon.vectors.privacy import common_words
from polyevent.text.script import unspaced
from polyevent.text.segment import passage_spans
from polyevent.text.surrogates import encodable

NEWS_STEP = 6
LISTED_WORDS, STRINGS, STRING_WORDS = 30_000, 1000, 14
USER_CHARACTERS, USER_PASSAGES, PASSAGE_CHARACTERS = 300_000, 5000, 1000


def bundled_texts(card: Card) -> list[Document]:
    """English news, for events in context, and strings of common words, for the subwords of each language."""
    documents = list(
        itertools.islice(corpora.read(NEWS, options=corpora.ReadOptions(labels=False)), 0, None, NEWS_STEP)
    )
    lists = {lang: words for lang in (card.source, *card.targets) if (words := common_words(lang, LISTED_WORDS))}
    chance = random.Random(0)
    for lang, words in itertools.islice(itertools.cycle(lists.items()), STRINGS):
        drawn = (words[int(len(words) * chance.random() ** 4)] for _ in range(STRING_WORDS))  # the commoner more often
        documents.append(Document(text=("" if unspaced(lang) else " ").join(drawn) + ".", lang=lang))
    return documents


def sampled_passages(documents: Iterable[Document], card: Card) -> list[Document]:
    """A random sample of up to `USER_CHARACTERS`, each passage with its language."""

    def passages() -> Iterator[Document]:
        for document in documents:
            text = encodable(document.text)
            for start, end in passage_spans(text, document.lang or card.source, PASSAGE_CHARACTERS):
                if text[start:end].strip():
                    yield Document(text=text[start:end], lang=document.lang)

    chance = random.Random(0)
    drawn = heapq.nsmallest(USER_PASSAGES, passages(), key=lambda _: chance.random())
    totals = itertools.accumulate(len(passage.text) for passage in drawn)
    kept = [passage for passage, total in zip(drawn, totals, strict=True) if total <= USER_CHARACTERS]
    chosen = card.language_chooser().choose([each.text for each in kept], [each.lang for each in kept], False)
    return [Document(text=each.text, lang=lang.served or card.source) for each, lang in zip(kept, chosen, strict=True)]
