"""Sentence translation with a Hugging Face model, such as OPUS-MT or T5."""

import textwrap
import threading
from collections.abc import Iterator
from pathlib import Path

import torch

from polyevent.compute.batches import by_length
from polyevent.encoders.pretrained import load_for_inference
from polyevent.errors import PolyeventError
from polyevent.languages import base_language

PIECE = 400  # characters: a longer sentence is translated in pieces, each of which fits 512 subwords
MAX_SUBWORDS = 510
BATCH_SUBWORDS = 2048


class TranslationModel:
    def __init__(self, folder: Path, source: str, lang: str, prefix: str | None, device: str | None) -> None:
        self.network, self.tokenizer = load_for_inference(folder, "translation", device)
        self.prefix = self._prefix(source, lang, prefix)
        self._lock = threading.Lock()

    def _prefix(self, source: str, lang: str, given: str | None) -> str:
        """The words that tell the model its target. Without them it would write some other language."""
        key = f"params.yaml: translate.sentences.{lang}"
        if hasattr(self.tokenizer, "src_lang"):
            raise PolyeventError(f"{key} names a model like M2M-100 or NLLB, which is not supported. Name OPUS-MT's.")
        codes = getattr(self.tokenizer, "supported_language_codes", [])
        if codes and (given or "").strip() not in codes:
            raise PolyeventError(f"{key}.prefix is {given!r}. The model needs one of {' '.join(codes)}.")
        tasks = getattr(self.network.config, "task_specific_params", None) or {}
        task = f"translation_{base_language(source)}_to_{base_language(lang)}"
        if given is None and tasks and task not in tasks:
            raise PolyeventError(f"{key} names a model that knows only {', '.join(tasks)}. Name another.")
        prefix = tasks.get(task, {}).get("prefix", "") if given is None else given
        return f"{prefix.strip()} ".lstrip()

    def translate(self, sentences: list[str]) -> Iterator[dict[str, str]]:
        """Greedily, a batch at a time."""
        pieces = [textwrap.wrap(sentence, PIECE) or [""] for sentence in sentences]
        with self._lock:
            lengths = [len(ids) for ids in self.tokenizer(sentences)["input_ids"]]
        for batch in by_length(lengths, BATCH_SUBWORDS):
            outputs = iter(self._generate([self.prefix + piece for row in batch for piece in pieces[row]]))
            yield {sentences[row]: " ".join(next(outputs) for _ in pieces[row]) for row in batch}

    def _generate(self, texts: list[str]) -> list[str]:
        with self._lock, torch.inference_mode():
            inputs = self.tokenizer(texts, padding=True, return_tensors="pt").to(self.network.device)
            limit = min(2 * inputs["input_ids"].shape[1] + 10, MAX_SUBWORDS)  # ends a model's loops
            outputs = self.network.generate(**inputs, num_beams=1, do_sample=False, max_new_tokens=limit)
            return self.tokenizer.batch_decode(outputs, skip_special_tokens=True)
