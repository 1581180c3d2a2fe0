"""The start model labels the user's text with the types that are kept, so that training does not forget them."""

import itertools
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from polyevent.corpora.supervision import Supervision, supervision_of, with_supervision
from polyevent.detectors.examples import Example, Parsed
from polyevent.detectors.tagger import Tagger
from polyevent.document import Document, Sentence, Trigger, sentence_alone

log = logging.getLogger(__name__)

WORDS = 60_000  # of unlabelled text, shared among the languages
FEWEST_TRIGGERS = 5  # of a kept type, below which it may fade


class Rehearsal(NamedTuple):
    labelled: Sequence[Parsed] = ()  # with their labels completed
    guessed: Sequence[Parsed] = ()  # likewise
    unlabelled: Sequence[Parsed] = ()  # sentences, with the start model's labels


def rehearse(
    model: Tagger,
    kept: Sequence[str],
    labelled: Sequence[Parsed],
    guessed: Sequence[Parsed],
    unlabelled: Sequence[Parsed],
    seed: int,
) -> Rehearsal:
    """The user's labels overrule the model, which overrules `guessed` ones, since those knew none of its types.

    A word on which the user's labels mostly contradict the model is not rehearsed anywhere.
    """

    def tagged(parsed: Sequence[Parsed]) -> list[list[Trigger]]:
        documents = model.tag([document for document, _ in parsed], trust_lang=True, warn=False)
        progress = tqdm(documents, total=len(parsed), desc="rehearse", unit="doc", leave=False)
        return [[trigger for trigger in document.triggers or () if trigger.type in kept] for document in progress]

    def completed(parsed: Sequence[Parsed], found: Sequence[list[Trigger]], overrules: bool) -> list[Parsed]:
        trusted = ([t for t in triggers if t.text.lower() not in disputed] for triggers in found)
        pairs = zip(parsed, trusted, strict=True)
        return [(_completed(document, new, kept, model.roles, overrules), trees) for (document, trees), new in pairs]

    found, sentences = tagged(labelled), list(_sample(unlabelled, seed))
    disputed = _disputed((document for document, _ in labelled), found, kept)
    supervision = Supervision(tuple(kept), roles=tuple(model.roles), attributes=tuple(model.attributes))
    rehearsed = []
    for (document, trees), triggers in zip(sentences, tagged(sentences), strict=True):
        words = (document.text[token.start : token.end].lower() for token in trees[0])
        if disputed.isdisjoint((*words, *(trigger.text.lower() for trigger in triggers))):
            rehearsed.append((with_supervision(replace(document, triggers=tuple(triggers)), supervision), trees))
    rehearsal = Rehearsal(completed(labelled, found, False), completed(guessed, tagged(guessed), True), rehearsed)
    counts = Counter(t.type for document, _ in itertools.chain(*rehearsal) for t in document.triggers or ())
    log.info("%s labelled %s sentences, to rehearse its types", model.name, f"{len(rehearsed):,}")
    if rare := [name for name in kept if counts[name] < FEWEST_TRIGGERS]:
        log.warning(
            "Your text has hardly any events of these kept types, so they may fade: %s. Add unlabelled text that has.",
            ", ".join(rare),
        )
    return rehearsal


def _sample(unlabelled: Sequence[Parsed], seed: int) -> Iterator[Parsed]:
    """Random sentences, from each language in turn, each as a document."""
    by_language: dict[str | None, list[tuple[Document, Sentence]]] = defaultdict(list)
    for document, trees in unlabelled:
        by_language[document.lang].extend((document, tree) for tree in trees)
    random, left = np.random.default_rng(seed), WORDS
    shuffled = [[group[at] for at in random.permutation(len(group))] for group in by_language.values()]
    for document, tree in filter(None, itertools.chain.from_iterable(itertools.zip_longest(*shuffled))):
        if (left := left - len(tree)) < 0:
            return
        text, moved = sentence_alone(document.text, tree)
        yield Document(f"{document.id}@{tree[0].start}", text, document.lang), [moved]


def _completed(
    document: Document, found: Sequence[Trigger], kept: Sequence[str], roles: Sequence[str], overrules: bool
) -> Document:
    supervision, given = supervision_of(document), document.triggers or ()
    if supervision.covers is None:
        return document
    added = [trigger for trigger in found if not supervision.looked_for(trigger.type)]
    first, second = (added, given) if overrules else (given, added)
    taken = {position for trigger in first for position in range(trigger.start, trigger.end)}
    triggers = (*first, *(trigger for trigger in second if taken.isdisjoint(range(trigger.start, trigger.end))))
    supervision = supervision._replace(
        covers=tuple(dict.fromkeys([*supervision.covers, *kept])), roles=supervision.roles or tuple(roles)
    )
    return with_supervision(replace(document, triggers=triggers), supervision)


def _disputed(documents: Iterable[Document], found: Sequence[Sequence[Trigger]], kept: Sequence[str]) -> set[str]:
    """The trigger words on which the labels contradict the model more often than they confirm it."""
    balance = Counter[str]()
    for document, triggers in zip(documents, found, strict=True):
        supervision, given = supervision_of(document), document.triggers or ()
        spans = {trigger.spans for trigger in given}
        labels = {(t.spans, t.type, t.text) for t in given if t.type in kept}
        guesses = {
            (t.spans, t.type, t.text)
            for t in triggers
            if t.spans in spans or (supervision.exhaustive and supervision.looked_for(t.type))
        }
        balance.update(text.lower() for *_, text in labels ^ guesses)
        balance.subtract(text.lower() for *_, text in labels & guesses)
    return set(+balance)


def copy_labels(originals: Iterable[Example], translations: Iterable[Sequence[Example]]) -> None:
    """Word-by-word translations take their source sentence's completed labels."""
    by_place = {example.place: example for example in originals}
    for example in itertools.chain.from_iterable(translations):
        if (original := by_place.get(example.place)) and original.words == example.words:
            example.labels, example.supervision = original.labels, original.supervision
