"""Fitting a linear layer on each subword's state to what the full model says of that subword's word.

The full model's head reads a word's mean state after the graph layer, and without that layer it finds next to nothing.
So its log-probabilities are regressed on the subwords' states. A second regression tells B from I, and the threshold
goes into the bias of O.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from polyevent.compute.batches import by_length
from polyevent.detectors.decoding import logit
from polyevent.detectors.examples import Divider, examples_of
from polyevent.detectors.neural.model import NeuralModel
from polyevent.document import Document
from polyevent.encoders.encoder import BATCH_SUBWORDS, Encoder
from polyevent.parsing.parsers import NeighbourParser

RIDGE = 10.0
WEIGHT_FLOOR = 0.1  # a subword weighs this much, plus its word's probability of an event
LOWEST_LOG = -16.0
BIO_GAP = 3.0  # between the logits of B and I. Less would halve the scores, and more adds noise to them
ENOUGH_WORDS = 20  # of triggers, to set the bias by their count


class JudgedSentence(NamedTuple):
    """A sentence, and the full model's outputs for each word."""

    text: str
    ends: np.ndarray  # of the words, in `text`
    probabilities: np.ndarray  # column 0 is no event
    is_trigger: np.ndarray
    continues: np.ndarray  # the trigger of the word before


def bio_labels(types: Sequence[str]) -> list[str]:
    return ["O", *(f"{prefix}-{name}" for name in types for prefix in "BI")]


def judged_sentences(model: NeuralModel, documents: Iterable[Document]) -> list[JudgedSentence]:
    sentences = []
    for document in documents:
        lang = document.lang or model.card.source
        parser = NeighbourParser(lang) if model.card.language(lang).parser == "given" else model.parser(lang)
        examples = examples_of(document, parser.parse([document])[0], lang, model.dividers.get(lang) or Divider())
        sentences += [(document.text, example) for example in examples]
    found, judged = model.detector.predict([example for _, example in sentences], None), []
    for (text, example), (probabilities, links) in zip(sentences, found, strict=True):
        is_trigger = 1 - probabilities[:, 0] >= model.card.language(example.lang).threshold
        same_type = np.diff(probabilities[:, 1:].argmax(axis=1)) == 0
        continues = np.append(False, is_trigger[:-1] & same_type & (links[1:] >= 0.5))
        start, ends = example.spans[0][0], np.array([end for _, end in example.spans])
        judged.append(JudgedSentence(text[start : ends[-1]], ends - start, probabilities, is_trigger, continues))
    return judged


def trigger_counts(sentences: Sequence[JudgedSentence]) -> np.ndarray:
    """Of words, for each type."""
    events = np.concatenate([sentence.probabilities[sentence.is_trigger, 1:] for sentence in sentences])
    return np.bincount(events.argmax(axis=1), minlength=events.shape[1])


@torch.inference_mode()
def fit_head(encoder: Encoder, sentences: Sequence[JudgedSentence], threshold: float) -> tuple[Tensor, Tensor]:
    """The weight and the bias, with a row for each of `bio_labels`."""
    batches = list(_subwords(encoder, sentences))
    gram, moments = torch.zeros((), dtype=torch.float64), torch.zeros((), dtype=torch.float64)
    for states, probabilities, _, is_inside, _ in batches:
        inputs, logs = _with_ones(states), probabilities.log().clamp(min=LOWEST_LOG)
        targets = torch.column_stack([logs - logs.mean(dim=1, keepdim=True), is_inside - 0.5])
        weighted = inputs.T * (WEIGHT_FLOOR + 1 - probabilities[:, 0])
        gram, moments = gram + (weighted @ inputs).double(), moments + (weighted @ targets).double()
    fitted = torch.linalg.solve(gram + RIDGE * torch.eye(len(gram)), moments).float().T
    types, inside = fitted[1:-1], BIO_GAP * fitted[-1]
    head = torch.cat([fitted[:1], torch.stack([types - inside, types + inside], dim=1).flatten(0, 1)])

    # The pipeline takes the likeliest label, so O's bias is set to give as many trigger words as the threshold does.
    logits = torch.cat([_with_ones(batch.states[batch.is_first]) @ head.T for batch in batches])
    margins = (logits[:, 1:].amax(dim=1) - logits[:, 0]).sort(descending=True).values
    count = sum(int(batch.is_trigger[batch.is_first].sum()) for batch in batches)
    by_count = ENOUGH_WORDS <= count < len(margins)
    head[0, -1] += margins[count - 1 : count + 1].mean() if by_count else logit(min(threshold, 0.999)) + BIO_GAP / 2
    return head[:, :-1].contiguous(), head[:, -1].contiguous()


class _SubwordBatch(NamedTuple):
    states: Tensor
    probabilities: Tensor
    is_trigger: Tensor
    is_inside: Tensor  # 1 where its label would be I, and 0 for B
    is_first: Tensor  # in its word


def _subwords(encoder: Encoder, sentences: Sequence[JudgedSentence]) -> Iterator[_SubwordBatch]:
    """As the pipeline reads them: split from the running text, and cut at the encoder's length."""
    opening, closing, window = encoder.splitter.opening, encoder.splitter.closing, encoder.splitter.window
    encodings = encoder.tokenizer.encode_batch([sentence.text for sentence in sentences], add_special_tokens=False)
    read = [(sentence, encoding) for sentence, encoding in zip(sentences, encodings, strict=True) if len(encoding)]
    for batch in by_length([min(len(encoding), window) for _, encoding in read], BATCH_SUBWORDS):
        sequences, kept, columns = [], [], []
        for sentence, encoding in (read[at] for at in batch):
            ids, ends = encoding.ids[:window], [end for _, end in encoding.offsets[:window]]
            sequences.append([*opening, *ids, *closing])
            kept += [False] * len(opening) + [True] * len(ids) + [False] * len(closing)
            words = np.searchsorted(sentence.ends, ends).clip(max=len(sentence.ends) - 1)
            is_first = np.append(True, np.diff(words) > 0)
            is_inside = (~is_first | sentence.continues[words]).astype(np.float32)
            columns.append((sentence.probabilities[words], sentence.is_trigger[words], is_inside, is_first))
        states = encoder(encoder.pack(sequences)).cpu()[torch.tensor(kept)]
        yield _SubwordBatch(states, *(torch.from_numpy(np.concatenate(each)) for each in zip(*columns, strict=True)))


def _with_ones(states: Tensor) -> Tensor:
    return torch.nn.functional.pad(states.float(), (0, 1), value=1.0)
