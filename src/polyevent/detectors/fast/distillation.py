"""From the accurate model and the text that it was trained beside to the fast model."""

import itertools
import logging
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from polyevent.detectors.card import DecodedCard, FastCard
from polyevent.detectors.examples import Parsed, examples_of, gold_targets, training_examples
from polyevent.detectors.fast.completion import complete_labels
from polyevent.detectors.fast.encoded_batches import Passage, encode_passages, passage_of, teacher_targets
from polyevent.detectors.fast.fitting import BATCHES_PER_STEP, Student
from polyevent.detectors.fast.model import FastModel
from polyevent.detectors.fast.network import REACH
from polyevent.detectors.fast.settings import DistilSettings
from polyevent.detectors.neural.model import NeuralModel
from polyevent.detectors.neural.rewriting import rewritten_with
from polyevent.detectors.neural.settings import DEFAULT_THRESHOLDS, THRESHOLD_KEYS
from polyevent.detectors.neural.training import TrainingData, covered_f1
from polyevent.document import Document
from polyevent.parsing.parsers import NeighbourParser

log = logging.getLogger(__name__)

WIDTH, HIDDEN = 48, 192
ROWS_PER_WORD, MIN_ROWS, MAX_BITS = 16, 8192, 20
MIN_UPDATES = 400
TEACHER_DOCUMENTS = 64  # read at once
LIST_WORDS = 8  # of a word list that the teacher reads as one line
TRANSLATED_SHARE = 0.9
NEGATIVES = 0.4  # the share of translated sentences without triggers in each epoch


@dataclass
class DistillationData:
    """What the student trains on, beside the teacher's training data."""

    unlabelled: list[Parsed]
    weights: dict[str, np.ndarray]  # by target: for each translated word, the selector's weight for each candidate
    endings: dict[str, frozenset[str]]
    vocabulary: dict[str, list[str]]  # by target: words that its text lacks


def _label_passages(
    teacher: NeuralModel, data: TrainingData, distillation: DistillationData, seed: int
) -> dict[str, list[Passage]]:
    random, passages = np.random.default_rng(seed), {}
    for lang in teacher.languages:
        labelled, unlabelled = (
            [p for p in group if p[0].lang == lang] for group in (data.labelled, distillation.unlabelled)
        )
        words = distillation.vocabulary.get(lang, [])
        shuffled = [words[number] for number in random.permutation(len(words))]
        lines = [Document("", " ".join(shuffled[n : n + LIST_WORDS]), lang) for n in range(0, len(words), LIST_WORDS)]
        listed = list(zip(lines, NeighbourParser(lang).parse(lines), strict=True))
        passages[lang] = [*_gold(teacher, labelled, lang), *_teacher_labelled(teacher, unlabelled + listed, lang)]
    return passages


def _gold(teacher: NeuralModel, parsed: Sequence[Parsed], lang: str) -> Iterator[Passage]:
    groups = [training_examples(document, sentences, lang, teacher.dividers[lang]) for document, sentences in parsed]
    complete_labels(teacher, list(itertools.chain(*groups)))
    for (document, _), examples in zip(parsed, groups, strict=True):
        yield passage_of(document.text, examples, gold_targets(examples, teacher.types), lang, teacher.dividers[lang])


def _teacher_labelled(teacher: NeuralModel, parsed: Sequence[Parsed], lang: str) -> Iterator[Passage]:
    divider, empty = teacher.dividers[lang], np.empty((0, len(teacher.types) + 1))
    decoder = teacher.card.decoder(lang, DEFAULT_THRESHOLDS[teacher.card.method])
    for start in tqdm(range(0, len(parsed), TEACHER_DOCUMENTS), desc=f"teach {lang}", unit="batch", leave=False):
        batch = parsed[start : start + TEACHER_DOCUMENTS]
        groups = [examples_of(document, sentences, lang, divider) for document, sentences in batch]
        found = iter(teacher.detector.predict([example for group in groups for example in group], decoder.threshold))
        for (document, _), group in zip(batch, groups, strict=True):
            targets = np.concatenate([empty, *(teacher_targets(example, next(found), decoder) for example in group)])
            yield passage_of(document.text, group, targets, lang, divider)


def _translated(
    data: TrainingData, distillation: DistillationData, lang: str, random: np.random.Generator
) -> Iterator[Passage]:
    """The source's sentences, with translations drawn by the selector's weights."""
    cumulative = distillation.weights[lang].cumsum(axis=1)
    picked = 1 + (cumulative < random.random((len(cumulative), 1)) * cumulative[:, -1:]).sum(axis=1)
    picked *= (cumulative[:, -1] > 0) & (random.random(len(picked)) < TRANSLATED_SHARE)
    first = 0
    for example in data.translated[lang]:
        picks = picked[first : (first := first + len(example.words))]
        if example.has_trigger or random.random() < NEGATIVES:
            written, _ = rewritten_with([example], picks.tolist(), distillation.endings)
            yield Passage.of(written[0].words, gold_targets(written, data.types))


def _card(teacher: DecodedCard, words: int) -> FastCard:
    shared = teacher.model_dump(include={"source", "targets", "types", "several_types", "languages", "data"})
    for language in shared["languages"].values():
        language |= {"parser": "none", "threshold": DEFAULT_THRESHOLDS["fast"]}
    bits = min((words * ROWS_PER_WORD + MIN_ROWS).bit_length(), MAX_BITS)
    return FastCard(**shared, method="fast", bits=bits, width=WIDTH, reach=REACH, hidden=HIDDEN)


def distil(
    teacher: NeuralModel, data: TrainingData, distillation: DistillationData, settings: DistilSettings, seed: int
) -> tuple[FastModel, list[dict[str, Any]]]:
    """The fast model, and each epoch's figures."""
    complete_labels(teacher, list(itertools.chain(*data.translated.values())))
    passages = _label_passages(teacher, data, distillation, seed)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    words = sum(len({word for passage in group for word in passage.words}) for group in passages.values())
    card = _card(teacher.card, words)
    fixed = [batch for lang, group in passages.items() for batch in encode_passages(group, lang, card.bits)]
    student, history, heldout = Student(card), [], [document for document, _ in data.heldout]
    for epoch in tqdm(range(settings.epochs), desc="distil", unit="epoch", leave=False):
        batches = list(fixed)
        for lang in distillation.weights:
            batches += encode_passages(_translated(data, distillation, lang, random), lang, card.bits)
        batches *= math.ceil(MIN_UPDATES * BATCHES_PER_STEP / settings.epochs / len(batches))
        loss = student.learn(batches, (epoch / settings.epochs, (epoch + 1) / settings.epochs), random)
        model = FastModel(card, student.weights(), threads=1)
        f1 = covered_f1(heldout, (document.triggers or () for document in model.tag(heldout, trust_lang=True)))
        history.append({"epoch": epoch + 1, "loss": round(loss, 5), "heldout_f1": round(f1, 2)})
    log.info("the fast model: loss %.4f, held-out source F1 %.1f", loss, f1)
    read: Counter[str | None] = Counter()
    for document, sentences in distillation.unlabelled:
        read[document.lang] += sum(map(len, sentences))
    card.training = {
        "seed": seed,
        "heldout_f1": round(f1, 2),
        "unlabelled_words": dict(read),
        **settings.model_dump(exclude=THRESHOLD_KEYS),
    }
    return model, history
