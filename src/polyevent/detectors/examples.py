"""Sentences as a detector reads them: words, arcs and labels."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from polyevent.compute.batches import by_length
from polyevent.corpora.supervision import FULL, Supervision, supervision_of
from polyevent.document import Document, Sentence, Span, Trigger
from polyevent.languages import UNSPACED
from polyevent.lexicon.vectors.privacy import MIN_COUNT, common_words
from polyevent.text.spelling import word_key

DICTIONARY_WORDS = 100_000

Parsed = tuple[Document, Sequence[Sentence]]


def with_parses(documents: Iterable[Document], parses: Mapping[tuple[str, str], Sequence[Sentence]]) -> list[Parsed]:
    """`parses` is by language and id, and lacks the documents that have no words."""
    return [(document, parses.get((document.lang or "", document.id), ())) for document in documents]


class Label(NamedTuple):
    types: tuple[str, ...] = ()  # empty for no event
    continues: bool = False  # part of the same trigger as the word before


NO_EVENT = Label()


class RoleSpan(NamedTuple):
    first: int
    last: int
    role: str


class Event(NamedTuple):
    """A trigger among the words of its sentence. Positions count from 0, and `last` is included."""

    first: int
    last: int
    type: str
    arguments: tuple[RoleSpan, ...] | None = None  # None: not labelled
    attributes: Mapping[str, str] = {}

    def divided(self, starts: Sequence[int]) -> "Event":
        """Once word i has become the words from `starts[i]` up to `starts[i + 1]`."""
        arguments = self.arguments and tuple(
            RoleSpan(starts[first], starts[last + 1] - 1, role) for first, last, role in self.arguments
        )
        return self._replace(first=starts[self.first], last=starts[self.last + 1] - 1, arguments=arguments)


class Candidates(NamedTuple):
    words: tuple[str, ...] = ()
    priors: tuple[float, ...] = ()


@dataclass(slots=True)
class Example:
    lang: str
    words: list[str]
    heads: list[int]  # 1-based; 0 for the root
    labels: list[Label]
    spans: list[Span] = field(default_factory=list)
    target: str | None = None  # for a source sentence: the language of its candidates
    candidates: list[Candidates] = field(default_factory=list)
    tags: list[tuple[str | None, str | None]] = field(default_factory=list)  # upos and deprel, where parsed
    supervision: Supervision = FULL
    place: tuple[str, int] | None = None  # of a source sentence: its document's id and its number there
    events: tuple[Event, ...] = ()  # in training, where its input has arguments or attributes

    @property
    def has_trigger(self) -> bool:
        return any(label.types for label in self.labels)

    def expected_draws(self, negatives: float) -> float:
        """In one pass, which takes the share `negatives` of the sentences without triggers."""
        return self.supervision.weight * (1 if self.has_trigger else negatives * self.supervision.exhaustive)

    def divided(self, parts: Sequence[Sequence[str]]) -> "Example":
        """Each word replaced by one or more. The first keeps the word's arcs, and the others depend on it."""
        firsts, count = [0], 1
        for group in parts:
            firsts.append(count)
            count += len(group)
        heads, labels = [], []
        for first, group, head, label in zip(firsts[1:], parts, self.heads, self.labels, strict=True):
            heads += [firsts[head], *[first] * (len(group) - 1)]
            labels += [label, *[Label(label.types, bool(label.types))] * (len(group) - 1)]
        tags = [tag for tag, group in zip(self.tags, parts, strict=False) for _ in group]
        words = [word for group in parts for word in group]
        starts = [first - 1 for first in (*firsts[1:], count)] if self.events else ()
        events = tuple(event.divided(starts) for event in self.events)
        return Example(self.lang, words, heads, labels, tags=tags, supervision=self.supervision, events=events)


class Divider:
    """Divides words around the triggers that training data shows inside words, as 打 and 死 are inside 打死.

    Only scripts without spaces have such triggers, since only there is a word the segmenter's guess.
    """

    def __init__(self, pieces: Iterable[str] = (), whole: Iterable[str] = ()) -> None:
        self.pieces, self.whole = sorted(pieces, key=lambda piece: (-len(piece), piece)), frozenset(whole)
        self._pattern = re.compile(f"({'|'.join(map(re.escape, self.pieces))})")

    @classmethod
    def learn(cls, parsed: Iterable[Parsed]) -> "Divider":
        pieces: set[str] = set()
        balance: Counter[str] = Counter()  # times a word was kept whole, less the times that it was cut
        lang = ""
        for document, sentences in parsed:
            lang = document.lang or lang
            spans = [span for trigger in document.triggers or () for span in trigger.spans]
            edges = sorted({edge for span in spans for edge in span})
            for token in (token for sentence in sentences for token in sentence):
                if UNSPACED.search(word := document.text[token.start : token.end]):
                    if bisect_right(edges, token.start) == bisect_left(edges, token.end):
                        balance[word] += 1
                        continue
                    balance[word] -= 1
                    inside = (document.text[max(a, token.start) : min(b, token.end)] for a, b in spans)
                    pieces.update(piece for piece in inside if piece and piece != word)
        # The card lists the words that are kept whole, so a rare one must be in a public list.
        public = set(common_words(lang, DICTIONARY_WORDS)) if pieces else ()
        whole = (word for word, n in balance.items() if n > 0 and any(piece in word for piece in pieces))
        return cls(pieces, (word for word in whole if balance[word] >= MIN_COUNT or word_key(word, lang) in public))

    def parts(self, word: str) -> list[str]:
        if word in self.whole or not UNSPACED.search(word):
            return [word]
        return [part for part in self._pattern.split(word) if part]


def examples_of(document: Document, sentences: Sequence[Sentence], lang: str, divider: Divider) -> list[Example]:
    """One example for each sentence. A word takes the types of the triggers that touch it."""
    examples = []
    for sentence in sentences:
        spans = [(token.start, token.end) for token in sentence]
        words = [document.text[start:end] for start, end in spans]
        example = Example(lang, words, [token.head for token in sentence], [NO_EVENT] * len(words), spans)
        if sentence and sentence[0].upos:
            example.tags = [(token.upos, token.deprel) for token in sentence]
        if divider.pieces:
            parts = [divider.parts(word) for word in words]
            example = replace(example.divided(parts), spans=list(part_spans(spans, parts)))
        examples.append(example)
    if document.triggers:
        _label(examples, document)
    return examples


def training_examples(document: Document, sentences: Sequence[Sentence], lang: str, divider: Divider) -> list[Example]:
    """`examples_of` a document from the training table, with its input's supervision and its events.

    An event has only the arguments that are in its sentence.
    """
    supervision, examples = supervision_of(document), examples_of(document, sentences, lang, divider)
    for number, example in enumerate(examples):
        example.supervision, example.place = supervision, (document.id, number)
    triggers = document.triggers or () if supervision.roles or supervision.attributes else ()
    for number, events in events_by_sentence(examples, triggers).items():
        examples[number].events = tuple(_labelled(e, triggers[at], examples[number]) for at, e in events.items())
    return examples


def events_by_sentence(examples: Sequence[Example], triggers: Sequence[Trigger]) -> dict[int, dict[int, Event]]:
    """By the numbers of the sentence in which each trigger begins, and of the trigger. One on no word is left out."""
    events: dict[int, dict[int, Event]] = {}
    for at, trigger in enumerate(triggers):
        number = bisect_right(examples, trigger.start, key=lambda example: example.spans[-1][1])
        if number < len(examples) and (words := _words_under(examples[number], *trigger.spans[0])):
            events.setdefault(number, {})[at] = Event(words[0], words[-1], trigger.type)
    return events


def _words_under(example: Example, start: int, end: int) -> range:
    spans = example.spans
    return range(bisect_right(spans, start, key=itemgetter(1)), bisect_left(spans, end, key=itemgetter(0)))


def _labelled(event: Event, trigger: Trigger, example: Example) -> Event:
    """A discontinuous argument is learnt with the words between its parts."""
    found = ((_words_under(example, each.start, each.end), each.role) for each in trigger.arguments or ())
    arguments = tuple(RoleSpan(words[0], words[-1], role) for words, role in found if words)
    return event._replace(arguments=None if trigger.arguments is None else arguments, attributes=trigger.all_attributes)


def possible_classes(examples: Sequence[Example], types: Sequence[str]) -> np.ndarray:
    """For each word, were it unlabelled: whether it may be no event (always), and whether it may be of each type."""
    rows = [[True, *(not example.supervision.looked_for(name) for name in types)] for example in examples]
    return np.repeat(rows, [len(example.words) for example in examples], axis=0)


def part_spans(spans: list[Span], parts: list[list[str]]) -> Iterator[Span]:
    for (start, _), group in zip(spans, parts, strict=True):
        for part in group:
            yield start, (start := start + len(part))


def _label(examples: list[Example], document: Document) -> None:
    places = [(example, position) for example in examples for position in range(len(example.words))]
    starts, ends = ([example.spans[position][side] for example, position in places] for side in (0, 1))
    for trigger in document.triggers or ():
        for start, end in trigger.spans:
            for number, (example, position) in enumerate(places[bisect_right(ends, start) : bisect_left(starts, end)]):
                types, continues = example.labels[position]
                types = tuple(sorted({*types, trigger.type}))
                example.labels[position] = Label(types, continues or (number > 0 and position > 0))


def gold_targets(examples: Sequence[Example], types: Sequence[str]) -> np.ndarray:
    """A row for each word: each type's share, and then whether it continues a trigger."""
    labels = [label for example in examples for label in example.labels]
    targets = np.zeros((len(labels), len(types) + 1), dtype=np.float32)
    for row, label in enumerate(labels):
        if label.types:
            targets[row, [types.index(name) for name in label.types]] = 1 / len(label.types)
            targets[row, -1] = label.continues
    return targets


def batches_of(examples: Sequence[Example], words: int, order: Iterable[int] | None = None) -> list[list[int]]:
    return by_length([len(example.words) for example in examples], words, order)
