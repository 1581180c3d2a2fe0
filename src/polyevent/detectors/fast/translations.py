"""The translated source corpus, from which each epoch draws new translations."""

from collections.abc import Sequence

import numpy as np

from polyevent.detectors.examples import Divider, Example, gold_targets
from polyevent.detectors.fast.texts import Forms, Text
from polyevent.detectors.fast.words import distinct, firsts_of, lengths_of, ranges, words_of
from polyevent.languages import UNSPACED

TRANSLATED_SHARE = 0.9
NEGATIVES = 0.4  # the share of sentences without triggers in each epoch


class Translations:
    """One target's. A word that stays untranslated is a word of the source: English `die` says nothing of German's."""

    def __init__(
        self,
        examples: Sequence[Example],
        weights: np.ndarray,
        endings: frozenset[str],
        divider: Divider,
        types: Sequence[str],
        forms: Forms,
    ) -> None:
        """`weights` has the selector's weight for each candidate of each word."""
        source, target = examples[0].lang, examples[0].target or ""
        candidates = {w: c.words for e in examples for w, c in zip(e.words, e.candidates, strict=True)}
        originals, word_ids = distinct([word for example in examples for word in example.words])
        written = [t[:1].upper() + t[1:] if word[0].isupper() else t for word in originals for t in candidates[word]]
        words = words_of(written, target, divider)

        # A wording is a source word, or one of its candidates, which may be several words.
        self._form_ids = np.concatenate([forms.ids_of(originals, source), forms.in_order(words, target)])
        sizes = np.bincount(words.document_ids, minlength=len(written))
        self._sizes = np.concatenate([np.ones(len(originals), dtype=np.int64), sizes])
        self._first_candidates = len(originals) + firsts_of(lengths_of([candidates[word] for word in originals]))
        # Without spaces, a segmenter cuts inflection off a word, as in 死亡|した and 杀害|了. It is not the trigger.
        is_stem = np.array([not (form in endings and UNSPACED.match(form)) for form in words.forms], dtype=bool)
        self._stem_sizes = np.ones_like(self._sizes)
        stem_ends = ranges(np.ones_like(sizes), sizes) * is_stem[words.form_ids]
        np.maximum.at(self._stem_sizes, len(originals) + words.document_ids, stem_ends)

        self._cumulative = weights.cumsum(axis=1)
        self._has_trigger = np.array([example.has_trigger for example in examples])
        sentence_ids = np.repeat(np.arange(len(examples)), lengths_of([example.words for example in examples]))
        self._source = Text.of(word_ids, sentence_ids, gold_targets(examples, types))

    def draw(self, random: np.random.Generator) -> Text:
        source, totals = self._source, self._cumulative[:, -1]
        picks = (self._cumulative < (random.random(len(totals)) * totals)[:, None]).sum(axis=1)
        translated = (totals > 0) & (random.random(len(totals)) < TRANSLATED_SHARE)
        wordings = np.where(translated, self._first_candidates[source.form_ids] + picks, source.form_ids)
        kept = self._has_trigger | (random.random(len(self._has_trigger)) < NEGATIVES)
        sizes = self._sizes[wordings] * kept[np.cumsum(source.opens) - 1]
        origins, positions = np.repeat(np.arange(len(sizes)), sizes), ranges(np.zeros_like(sizes), sizes)
        text = source.take(origins)
        continuing = source.targets.copy()
        continuing[:, -1] = 1
        rows = np.where(positions > 0, text.rows + len(continuing), text.rows)
        return Text(
            self._form_ids[firsts_of(self._sizes)[wordings[origins]] + positions],
            text.opens & (positions == 0),
            np.where((text.rows >= 0) & (positions < self._stem_sizes[wordings[origins]]), rows, -1),
            np.concatenate([source.targets, continuing]),
        )
