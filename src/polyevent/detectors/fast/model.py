"""The fast model, which tags with NumPy alone."""

import itertools
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from polyevent.detectors.card import FastCard
from polyevent.detectors.fast import network
from polyevent.detectors.fast.features import Bags, Spellings, bags_of, vectors_of
from polyevent.detectors.fast.subwords import subwords_of
from polyevent.detectors.fast.words import Words, words_of
from polyevent.detectors.tagger import Found, Tagger
from polyevent.document import Document, Trigger

LAYERS = ("hidden", "hidden_bias", "output", "output_bias")


class FastModel(Tagger):
    card: FastCard
    batch_characters = 500_000  # much of the work is for each distinct word, and a larger batch repeats more

    def __init__(self, card: FastCard, weights: dict[str, np.ndarray], threads: int | None = None) -> None:
        super().__init__(card)
        self.weights = weights
        self.threads = threads or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count())
        self.dividers = card.dividers()
        self._gate = np.ascontiguousarray(weights.get("gate", weights["table"])[:, :1])
        self._subword_gate = np.ascontiguousarray(weights.get("subword_table", weights["table"][:0])[:, :1])
        self._subword_hashes = weights.get("subword_hashes", np.empty(0, dtype=np.uint64))
        # BLAS rounds a row by its place in the batch. In double precision that is too little to change a trigger.
        self._layers = {name: weights[name].astype(np.float64) for name in LAYERS}

    def find(self, passages: Sequence[Document], lang: str) -> Found:
        words = words_of([passage.text for passage in passages], lang, self.dividers[lang])
        centres, logits = self._logits(words, lang)
        odds = np.exp(logits[:, :-1] - logits[:, :-1].max(axis=1, keepdims=True))
        events = odds[:, 1:] / odds.sum(axis=1, keepdims=True)
        document_ids, starts, form_ids = (
            column[centres].tolist() for column in (words.document_ids, words.starts, words.form_ids)
        )
        decoder = self.card.decoder(lang, self.threshold)
        found: Found = [[] for _ in passages]
        # Adding the document id keeps the last word of one text apart from the first of the next.
        for first, last, types, score in decoder.runs(
            centres + words.document_ids[centres], events, logits[:, -1] >= 0
        ):
            start, end = starts[first], starts[last] + len(words.forms[form_ids[last]])
            text = passages[document_ids[first]].text[start:end]
            found[document_ids[first]] += [Trigger(start, end, text, name, score) for name in types]
        return found

    def _logits(self, words: Words, lang: str) -> tuple[np.ndarray, np.ndarray]:
        """The words that pass the gate, and their logits."""
        card, weights, spellings = self.card, self.weights, Spellings.of(words.forms, lang)
        bags, subwords = bags_of(spellings, card.bits + card.gate_bits), subwords_of(spellings, self._subword_hashes)
        gates = vectors_of(self._gate, weights["scales"][:1], bags)
        if card.subwords:
            gates += vectors_of(self._subword_gate, weights["subword_scales"][:1], subwords)
        centres = np.flatnonzero((network.gate_logits(gates) > network.GATE)[words.form_ids])
        windows = network.window_form_ids(words.form_ids, words.document_ids, centres, card.reach, len(words.forms))
        needed = np.flatnonzero(np.bincount(windows.ravel(), minlength=len(words.forms))[: len(words.forms)])
        rows, sizes = bags.take(needed)
        vectors = np.zeros((len(words.forms) + 1, card.width))
        vectors[needed] = vectors_of(weights["table"], weights["scales"], Bags(rows >> card.gate_bits, sizes))
        if card.subwords:
            vectors[needed] += vectors_of(weights["subword_table"], weights["subword_scales"], subwords.take(needed))
        vectors[:-1, :1] = gates
        return centres, network.logits(self._layers, vectors[windows].reshape(-1, len(self._layers["hidden"])))

    def find_all(self, batches: Iterator[list[Document]]) -> Iterator[Found]:
        """A batch for each thread, in order. NumPy lets them run side by side."""
        yield from super().find_all(itertools.islice(batches, None if self.threads == 1 else 1))
        find_one, running = super().find_all, deque[Future[Found]]()
        with ThreadPoolExecutor(self.threads) as pool:
            for batch in batches:
                running.append(pool.submit(next, find_one(iter([batch]))))
                if len(running) > (self.threads or 1):
                    yield running.popleft().result()
            yield from (future.result() for future in running)
