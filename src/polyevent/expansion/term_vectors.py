"""Two vectors for each term, from a frozen encoder: one of the term read alone, and one of it in its sentence."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from tqdm import tqdm

from polyevent.detectors.examples import Example, batches_of
from polyevent.detectors.neural.readers import EncoderReader
from polyevent.encoders.encoder import Encoder
from polyevent.expansion.terms import Terms
from polyevent.lexicon.vectors.table import Matrix, WordVectors, unit
from polyevent.text.spelling import has_letters

BATCH_WORDS = 1024


class TermVectors:
    """Centred and of unit length, so that a dot product is a similarity."""

    def __init__(self, encoder: Encoder, examples: Sequence[Example], terms: Terms, needed: np.ndarray) -> None:
        """To save time, a number, or a name that occurs once, has no vector alone unless its row is `needed`."""
        self._encoder, uses = encoder, Counter(terms.keys)
        repeated = np.array([uses[key] > 1 for key in terms.keys])
        wanted = needed | np.array(list(map(has_letters, terms.keys))) & (repeated | ~terms.capitalised)
        texts = list(dict.fromkeys([*terms.keys[wanted], *terms.lemmas[wanted]]))
        self._vocabulary = WordVectors.from_raw(None, texts, encoder.word_vectors(texts, quick=True))
        rows = {text: row for row, text in enumerate(texts)}
        table = np.vstack([self._vocabulary.matrix, np.zeros((1, encoder.width), dtype=np.float32)])
        keys, lemmas = ([rows.get(text, -1) for text in column] for column in (terms.keys, terms.lemmas))
        self.alone = unit(table[keys] + table[lemmas])
        self.in_context, self.topics = _in_context(encoder, examples, terms)

    def of_texts(self, texts: Sequence[str]) -> Matrix:
        """Comparable with `alone`."""
        return self._vocabulary.standardise(self._encoder.word_vectors(texts))


@torch.inference_mode()
def _in_context(encoder: Encoder, examples: Sequence[Example], terms: Terms) -> tuple[Matrix, Matrix]:
    """A row for each term, and a row for each sentence."""
    reader, vectors = EncoderReader(encoder, None).eval(), np.empty((len(terms.keys), encoder.width), dtype=np.float32)
    topics = np.empty((len(examples), encoder.width), dtype=np.float32)
    firsts = np.searchsorted(terms.sentence, np.arange(len(examples) + 1))
    for batch in tqdm(batches_of(examples, BATCH_WORDS), desc="expand", unit="batch", leave=False):
        states = reader(reader.featurise([examples[number] for number in batch])).states.cpu()
        for number, words in zip(batch, states.split([len(examples[n].words) for n in batch]), strict=True):
            rows = slice(firsts[number], firsts[number + 1])
            means = np.add.reduceat(words.numpy(), terms.start[rows]) / (terms.stop[rows] - terms.start[rows])[:, None]
            topics[number] = words.numpy().mean(axis=0)
            vectors[rows] = means - topics[number] / 2  # a sentence encoder spreads the topic over all the words
    return unit(vectors - vectors.mean(axis=0)), unit(topics - topics.mean(axis=0))
