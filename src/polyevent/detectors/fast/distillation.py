"""From the accurate model and the text that it was trained beside to the fast model."""

import itertools
import logging
import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from polyevent.detectors.card import DecodedCard, FastCard
from polyevent.detectors.examples import Parsed, training_examples
from polyevent.detectors.fast.completion import complete_labels
from polyevent.detectors.fast.embeddings import Embeddings
from polyevent.detectors.fast.fitting import RUN_WORDS, STEP_RUNS, Student
from polyevent.detectors.fast.labelling import Labelled, gold_texts, teacher_texts
from polyevent.detectors.fast.model import FastModel
from polyevent.detectors.fast.network import REACH
from polyevent.detectors.fast.settings import DistilSettings
from polyevent.detectors.fast.texts import Forms, Text
from polyevent.detectors.fast.translations import Translations
from polyevent.detectors.fast.word_lists import listed_text
from polyevent.detectors.neural.model import NeuralModel
from polyevent.detectors.neural.settings import DEFAULT_THRESHOLDS, THRESHOLD_KEYS
from polyevent.detectors.neural.training import TrainingData, covered_f1

log = logging.getLogger(__name__)

WIDTH, HIDDEN = 32, 192
ROWS_PER_WORD, MIN_ROWS, MAX_BITS, GATE_BITS = 16, 8192, 20, 2
MIN_UPDATES = 300


@dataclass
class DistillationData:
    """What the student trains on, beside the teacher's training data."""

    unlabelled: list[Parsed]
    weights: dict[str, np.ndarray]  # by target: for each translated word, the selector's weight for each candidate
    endings: dict[str, frozenset[str]]
    counts: dict[str, dict[str, int]]  # by target: its vocabulary, with each word's count in its text


@dataclass
class Corpus:
    """All the student's text, labelled."""

    forms: Forms = field(default_factory=Forms)
    fixed: list[Text] = field(default_factory=list)
    translations: dict[str, Translations] = field(default_factory=dict)
    frequent: dict[str, Text] = field(default_factory=dict)  # by target: words to put into its translated text

    def draw(self, random: np.random.Generator) -> Text:
        translated = {lang: translations.draw(random) for lang, translations in self.translations.items()}
        translated |= {lang: translated[lang].sprinkled(words, random) for lang, words in self.frequent.items()}
        return Text.concatenate([*self.fixed, *translated.values()])


def _corpus(
    teacher: NeuralModel,
    data: TrainingData,
    distillation: DistillationData,
    subwords: list[str],
    settings: DistilSettings,
    random: np.random.Generator,
) -> Corpus:
    gold: dict[str, list[Labelled]] = {lang: [] for lang in teacher.languages}
    for document, sentences in data.labelled:
        if (lang := document.lang or "") in gold:
            gold[lang].append((document, training_examples(document, sentences, lang, teacher.dividers[lang])))
    originals = (examples for labelled in gold.values() for _, examples in labelled)
    complete_labels(teacher, list(itertools.chain(*originals, *data.translated.values())))
    corpus = Corpus()
    for lang, labelled in gold.items():
        unlabelled = [parsed for parsed in distillation.unlabelled if parsed[0].lang == lang]
        corpus.fixed += gold_texts(teacher, labelled, lang, corpus.forms)
        corpus.fixed += teacher_texts(teacher, unlabelled, lang, corpus.forms)
    for lang, examples in data.translated.items():
        weights, endings, counts = distillation.weights[lang], distillation.endings[lang], distillation.counts[lang]
        divider = teacher.dividers[lang]
        corpus.translations[lang] = Translations(examples, weights, endings, divider, data.types, corpus.forms)
        if listed := listed_text(teacher, lang, counts, subwords, settings.listed_words, corpus.forms, random):
            once, corpus.frequent[lang] = listed
            corpus.fixed.append(once)
    return corpus


def _card(teacher: DecodedCard, words: int, subwords: int) -> FastCard:
    shared = teacher.model_dump(include={"source", "targets", "types", "several_types", "languages", "data"})
    for language in shared["languages"].values():
        language |= {"parser": "none", "threshold": DEFAULT_THRESHOLDS["fast"]}
    bits = min((words * ROWS_PER_WORD + MIN_ROWS).bit_length(), MAX_BITS)
    shared |= {"bits": bits, "gate_bits": GATE_BITS, "subwords": subwords, "width": WIDTH, "hidden": HIDDEN}
    return FastCard(**shared, method="fast", reach=REACH)


def distil(
    teacher: NeuralModel,
    embeddings: Embeddings,
    data: TrainingData,
    distillation: DistillationData,
    settings: DistilSettings,
    seed: int,
) -> tuple[FastModel, list[dict[str, Any]]]:
    """The fast model, and each epoch's figures."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    corpus = _corpus(teacher, data, distillation, embeddings.subwords, settings, random)
    card = _card(teacher.card, len(corpus.forms.ids), len(embeddings.hashes))
    student, history, heldout = Student(card, corpus.forms, embeddings), [], [document for document, _ in data.heldout]
    for epoch in tqdm(range(settings.epochs), desc="distil", unit="epoch", leave=False):
        text = corpus.draw(random)
        passes = math.ceil(MIN_UPDATES * STEP_RUNS * RUN_WORDS / settings.epochs / len(text.form_ids))
        loss = student.learn(text, passes, (epoch / settings.epochs, (epoch + 1) / settings.epochs), random)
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
