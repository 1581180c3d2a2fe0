"""Documents as the student's text, labelled by their gold triggers or by the teacher."""

from collections.abc import Iterator, Sequence

import numpy as np
from tqdm import tqdm

from polyevent.detectors.decoding import Decoder, Probabilities, events_of
from polyevent.detectors.examples import Divider, Example, Parsed, examples_of, gold_targets
from polyevent.detectors.fast.texts import Forms, Text
from polyevent.detectors.fast.words import firsts_of, lengths_of, words_of
from polyevent.detectors.neural.model import NeuralModel
from polyevent.detectors.neural.settings import DEFAULT_THRESHOLDS
from polyevent.document import Document

DOCUMENTS = 256  # read at once

Labelled = tuple[Document, list[Example]]


def gold_texts(teacher: NeuralModel, labelled: Sequence[Labelled], lang: str, forms: Forms) -> Iterator[Text]:
    for start in range(0, len(labelled), DOCUMENTS):
        batch = labelled[start : start + DOCUMENTS]
        targets = gold_targets([example for _, examples in batch for example in examples], teacher.types)
        yield _text_of(batch, targets, lang, teacher.dividers[lang], forms)


def teacher_texts(teacher: NeuralModel, parsed: Sequence[Parsed], lang: str, forms: Forms) -> Iterator[Text]:
    divider, empty = teacher.dividers[lang], np.empty((0, len(teacher.types) + 1))
    decoder = teacher.card.decoder(lang, DEFAULT_THRESHOLDS[teacher.card.method])
    for start in tqdm(range(0, len(parsed), DOCUMENTS), desc=f"teach {lang}", unit="batch", leave=False):
        batch = [(d, examples_of(d, sentences, lang, divider)) for d, sentences in parsed[start : start + DOCUMENTS]]
        examples = [example for _, group in batch for example in group]
        found = zip(examples, teacher.detector.predict(examples, decoder.threshold), strict=True)
        targets = np.concatenate([empty, *(_teacher_targets(*pair, decoder) for pair in found)])
        yield _text_of(batch, targets, lang, divider, forms)


def _teacher_targets(example: Example, probabilities: Probabilities, decoder: Decoder) -> np.ndarray:
    """The teacher's probabilities, less the punctuation and the spill that its decoder would leave out."""
    events = events_of(example, probabilities)
    targets = np.column_stack([events, np.zeros(len(events))])
    left_out = events.sum(axis=1) >= decoder.threshold
    for first, last, *_ in decoder.runs(np.arange(len(events)), events, probabilities.continues >= 0.5):
        left_out[first : last + 1] = False
        targets[first + 1 : last + 1, -1] = 1
    targets[left_out] = 0
    return targets


def _text_of(labelled: Sequence[Labelled], targets: np.ndarray, lang: str, divider: Divider, forms: Forms) -> Text:
    """The words as the student segments them, each with the targets of the parser's word in which it starts."""
    texts = [document.text for document, _ in labelled]
    words, openings = words_of(texts, lang, divider), firsts_of(lengths_of(texts))
    spans = [
        (opening + start, opening + end)
        for opening, (_, examples) in zip(openings.tolist(), labelled, strict=True)
        for example in examples
        for start, end in example.spans
    ]
    token_starts, token_ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T
    starts = openings[words.document_ids] + words.starts
    tokens = np.searchsorted(token_starts, starts, side="right") - 1
    inside = starts < np.append(token_ends, 0)[tokens]
    word_targets = np.zeros((len(starts), targets.shape[1]), dtype=np.float32)
    word_targets[inside] = targets[tokens[inside]]
    word_targets[1:, -1][tokens[1:] == tokens[:-1]] = 1
    return Text.of(forms.in_order(words, lang), words.document_ids, word_targets)
