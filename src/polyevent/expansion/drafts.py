"""Model-labelled sentences: which are kept, how often each is drawn, and those that are made by changing a word."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from polyevent.corpora.supervision import Supervision, with_supervision
from polyevent.document import Document, Sentence, Span, Trigger
from polyevent.parsing.parsers import NeighbourParser

ID_PREFIX = "model-labelled:"
SENTENCES_PER_WORD = 60  # that are kept for one trigger word
FULL_WEIGHT_USES = 8  # a trigger word with more sentences has each drawn less often
NEGATIVE_SENTENCES = 3000
PASS_WORDS = 6000  # of sentences with triggers, in one pass. The user's own sentences are each drawn once in a pass
NEGATIVE_RATIO = 2.0  # of the others' words to those, before the share `negatives` is taken
KEYWORD_SENTENCES = 4  # that each keyword gets, at least
NAMED_WORDS, NAME_SENTENCES = 3, 3  # of each type's trigger words that are also shown as names, and how often each


@dataclass
class Draft:
    text: str
    tree: Sentence | None  # None once the text was changed
    triggers: list[Trigger] = field(default_factory=list)
    doubted: frozenset[str] = frozenset()  # the types that an unlabelled word may still have
    surname: Span | None = None
    weight: float = 1.0

    def with_word(self, span: Span, word: str) -> "Draft":
        """With `word` in the span's place. A trigger there stays one."""
        start, end = span
        shift = len(word) - (end - start)
        text = self.text[:start] + word + self.text[end:]
        places = [(t, t.start + shift * (t.start >= end), t.end + shift * (t.end >= end)) for t in self.triggers]
        triggers = [replace(trigger, start=a, end=b, text=text[a:b]) for trigger, a, b in places]
        return Draft(text, None, triggers, self.doubted)


def chosen(drafts: Sequence[Draft]) -> list[Draft]:
    """Of drafts in random order. A frequent trigger word counts for more than a rare one, but not in proportion."""
    uses, kept = Counter(_key(trigger) for draft in drafts for trigger in draft.triggers), Counter[tuple[str, str]]()
    positive = []
    for draft in drafts:
        if any(kept[_key(trigger)] < SENTENCES_PER_WORD for trigger in draft.triggers):
            kept.update(map(_key, draft.triggers))
            rarest = min(SENTENCES_PER_WORD, *(uses[_key(trigger)] for trigger in draft.triggers))
            positive.append(replace(draft, weight=min(math.sqrt(FULL_WEIGHT_USES / rarest), 1)))
    return positive + [draft for draft in drafts if not draft.triggers][:NEGATIVE_SENTENCES]


def _key(trigger: Trigger) -> tuple[str, str]:
    return trigger.type, trigger.text.lower()


def trigger_words(triggers: Iterable[Trigger]) -> dict[str, Counter[str]]:
    words: dict[str, Counter[str]] = defaultdict(Counter)
    for name, word in map(_key, triggers):
        words[name][word] += 1
    return words


def with_keywords(drafts: Sequence[Draft], keywords: Mapping[str, Sequence[str]]) -> Iterator[Draft]:
    """A keyword that the text lacks takes the place of its type's other triggers, or else stands alone."""
    uses = trigger_words(trigger for draft in drafts for trigger in draft.triggers)
    for name, words in keywords.items():
        slots = [(draft, trigger) for draft in drafts for trigger in draft.triggers if trigger.type == name]
        for number, word in enumerate(words):
            for turn in range(uses[name][word.lower()], KEYWORD_SENTENCES):
                if turn >= len(slots):
                    yield Draft(word, None, [Trigger(0, len(word), word, name)])
                else:
                    draft, trigger = slots[(number * KEYWORD_SENTENCES + turn) % len(slots)]
                    yield draft.with_word((trigger.start, trigger.end), word)


def with_surnames(drafts: Sequence[Draft], random: np.random.Generator) -> Iterator[Draft]:
    """Trigger words in the place of surnames, where they are no triggers. A text seldom has a Mr Flood of its own."""
    slots = [(draft, draft.surname) for draft in drafts if draft.surname and not (draft.triggers or draft.doubted)]
    uses = trigger_words(trigger for draft in drafts for trigger in draft.triggers)
    for words in uses.values() if slots else ():
        for word in [word for word, _ in words.most_common() if word.islower() and word.isalpha()][:NAMED_WORDS]:
            for number in random.integers(len(slots), size=NAME_SENTENCES):
                draft, span = slots[number]
                yield replace(draft.with_word(span, word.capitalize()), weight=NAME_SENTENCES)


def documents_of(drafts: Sequence[Draft], lang: str, types: Sequence[str], covers: Sequence[str]) -> list[Document]:
    """Each covers the types in `covers` that it is in no doubt of. Weights give a pass the same length for any text."""
    parser, documents = NeighbourParser(lang), []
    for number, draft in enumerate(drafts):
        document = Document(f"{ID_PREFIX}{number}", draft.text, lang, tuple(draft.triggers))
        documents.append(replace(document, sentences=(draft.tree,) if draft.tree else parser.parse([document])[0]))
    words = Counter[bool]()
    for draft, document in zip(drafts, documents, strict=True):
        words[bool(draft.triggers)] += round(draft.weight * sum(map(len, document.sentences or ())))
    scales = {True: PASS_WORDS / max(words[True], PASS_WORDS)}
    scales[False] = min(NEGATIVE_RATIO * PASS_WORDS / max(words[False], 1), 1)
    supervised = []
    for draft, document in zip(drafts, documents, strict=True):
        sure = tuple(name for name in covers if name not in draft.doubted)
        weight = round(draft.weight * scales[bool(draft.triggers)], 4)
        if sure:
            supervised.append(
                with_supervision(document, Supervision(None if len(sure) == len(types) else sure, True, weight))
            )
    return supervised
