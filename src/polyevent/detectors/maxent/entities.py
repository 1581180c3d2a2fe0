"""Each word's entity type, from a Hugging Face model for named entities."""

import functools
import json
import re
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from polyevent.compute.batches import by_length
from polyevent.io.fingerprints import fingerprint, fingerprint_files
from polyevent.lexicon.translation.cache import cached_map

TASK = "entity types"
NO_ENTITY = "O"
BATCH_SUBWORDS = 2048


class EntityTagger:
    def __init__(self, folder: Path, device: str | None = None) -> None:
        self.folder, self.device = folder, device
        self._lock = threading.Lock()

    def types(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """For the words of each sentence: PER, LOC and so on, or O."""
        return cached_map([json.dumps(words) for words in sentences], self._tag, lambda: self._fingerprint)

    @functools.cached_property
    def _fingerprint(self) -> str:
        return fingerprint([TASK, fingerprint_files(sorted(self.folder.glob("*")))])

    @functools.cached_property
    def _model(self) -> tuple[Any, Any]:
        from polyevent.encoders.pretrained import load_for_inference

        return load_for_inference(self.folder, TASK, self.device)

    def _tag(self, keys: list[str]) -> Iterator[dict[str, list[str]]]:
        """A word has the type of its first subword. A sentence that is too long for the model is read in windows."""
        from polyevent.encoders.subwords import max_length_of

        sentences = [json.loads(key) for key in keys]
        with self._lock:
            network, tokenizer = self._model
            window = min(tokenizer.model_max_length, max_length_of(network.config))
            options = {"is_split_into_words": True, "truncation": True, "max_length": window}
            lengths = [len(ids) for ids in tokenizer(sentences, **options)["input_ids"]]
        with tqdm(total=len(keys), desc="entities", unit="sentence", leave=False, delay=5) as progress:
            for batch in by_length(lengths, BATCH_SUBWORDS):
                found = self._tag_batch([sentences[row] for row in batch], options)
                progress.update(len(batch))
                yield {keys[row]: types for row, types in zip(batch, found, strict=True)}

    def _tag_batch(self, sentences: list[list[str]], options: dict[str, Any]) -> list[list[str]]:
        import torch

        network, tokenizer = self._model
        with self._lock, torch.inference_mode():
            inputs = tokenizer(sentences, padding=True, return_overflowing_tokens=True, return_tensors="pt", **options)
            sentence_ids = inputs.pop("overflow_to_sample_mapping").tolist()
            best = network(**inputs.to(network.device)).logits.argmax(dim=-1).tolist()
        names = {number: re.sub("^[BIESLU]-", "", name) for number, name in network.config.id2label.items()}
        found: list[dict[int | None, str]] = [{} for _ in sentences]
        for row, sentence_id in enumerate(sentence_ids):
            for word, label in zip(inputs.word_ids(row), best[row], strict=True):
                found[sentence_id].setdefault(word, names[label])
        return [
            [types.get(at, NO_ENTITY) for at in range(len(words))]
            for types, words in zip(found, sentences, strict=True)
        ]
