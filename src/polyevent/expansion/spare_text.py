"""Source text to label, for a user who has little or none: without it, nothing shows what is not an event."""

import random
from collections.abc import Sequence
from dataclasses import replace

from polyevent.corpora.ingest.assemble import Corpus
from polyevent.corpora.reader import read
from polyevent.document import Document
from polyevent.io.bundled import NEWS
from polyevent.languages import base_language
from polyevent.lexicon.credits import WORDFREQ_LICENCE
from polyevent.lexicon.vectors.privacy import common_words
from polyevent.text.spelling import has_letters

ENOUGH_CHARACTERS = 300_000  # of unlabelled source text: about 50,000 English words
LINE_WORDS = 8
NEWS_TERMS = "Polyevent's fictional news, model-written, without its labels: Apache-2.0"


def with_spare_text(corpus: Corpus, source: str) -> Corpus:
    """English gets the bundled news. Another language gets its frequent words, if there is a list of them."""
    labelled = {document.id for document in corpus.train + corpus.heldout if document.lang == source}
    if sum(len(d.text) for d in corpus.text if d.lang == source and d.id not in labelled) >= ENOUGH_CHARACTERS:
        return corpus
    if base_language(source) == "en":
        name, terms, texts = "data/news/en.jsonl", NEWS_TERMS, [document.text for document in read(NEWS, lang="en")]
    else:
        name, terms, texts = "frequent words", WORDFREQ_LICENCE, _lines(common_words(source))
    spare = [Document(f"spare:{number}", text, source) for number, text in enumerate(texts)]
    credit = {"name": name, "lang": source, "role": "unlabelled", "documents": len(spare), "terms": terms}
    card = corpus.card | {"data": corpus.card["data"] + [credit] * bool(spare)}
    return replace(corpus, text=corpus.text + spare, card=card)


def _lines(words: Sequence[str]) -> list[str]:
    words = list(filter(has_letters, words))
    random.Random(0).shuffle(words)
    return [" ".join(words[start : start + LINE_WORDS]) for start in range(0, len(words), LINE_WORDS)]
