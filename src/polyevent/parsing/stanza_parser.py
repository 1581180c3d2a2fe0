"""Parsing with Stanza's models."""

import logging
import re
import tempfile
import threading
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import stanza
import torch
from stanza.models.tokenization.data import TokenizationDataset
from stanza.models.tokenization.utils import predict

from polyevent.compute.devices import choose_device
from polyevent.corpora.trees import Word, merge
from polyevent.document import Document, Sentence, Span
from polyevent.errors import PolyeventError
from polyevent.parsing.decoding import decode_arcs
from polyevent.parsing.folders import INDEX, PROCESSORS, ModelFiles
from polyevent.text.script import fold_script, has_spaces_in_words
from polyevent.text.segment import cut_long, passage_spans
from polyevent.text.surrogates import encodable

# Past 1,000 characters Stanza's tokenizer slides a window, whose padding depends on the rest of the batch.
PASSAGE = 990
BATCH_PASSAGES = 128
MAX_FORM = 48  # characters of a token that the tagger and parser see

_SEEN = re.compile(r"\S|(?<=\S)\s")  # one space stands for a run of them
_C1 = re.compile("[\x80-\x84\x86-\x9f]")  # control characters that Stanza would drop as space


def silence_stanza() -> None:
    """Stanza logs every step, and each failure before raising it."""
    logging.getLogger("stanza").setLevel(logging.CRITICAL)


class _Passage(NamedTuple):
    document: int
    seen: str  # what the models read
    offsets: list[int]  # where each character of `seen` is in the document


class _Tokenized(NamedTuple):
    """A tokenised sentence. Its spans point into the passage."""

    passage: _Passage
    spans: list[Span]
    multiword: list[bool]


class StanzaParser:
    def __init__(self, models: ModelFiles, lang: str, device: str | None = None) -> None:
        self.models, self.lang = models, lang
        self._pipeline = _load(models, models.lang, choose_device(device))
        self._pipeline.processors["depparse"].trainer.model.decode_graph_predictions = decode_arcs
        self._lock = threading.Lock()

    def save(self, folder: Path) -> str:
        return self.models.save(folder, self.lang)

    def parse(self, documents: Sequence[Document]) -> list[tuple[Sentence, ...]]:
        parses: list[list[Sentence]] = [[] for _ in documents]
        passages = (
            part for at, document in enumerate(documents) for part in _passages(at, document.text, self.models.lang)
        )
        while batch := list(islice(passages, BATCH_PASSAGES)):
            with self._lock, torch.no_grad():
                drafts = list(self._tokenize(batch))
                annotated = self._pipeline.process(
                    stanza.Document([_to_stanza(draft) for draft in drafts]), processors=PROCESSORS[1:]
                )
            for draft, sentence in zip(drafts, annotated.sentences, strict=True):
                at = draft.passage.document
                parses[at].append(_from_stanza(sentence, draft, documents[at].text))
        return [tuple(sentences) for sentences in parses]

    def _tokenize(self, passages: list[_Passage]) -> Iterator[_Tokenized]:
        """Take the tokenizer's label for each character, since Stanza's own offsets come from string search."""
        processor = self._pipeline.processors["tokenize"]
        dataset = TokenizationDataset(
            processor.config,
            input_text="\n\n".join(passage.seen for passage in passages),
            vocab=processor.vocab,
            evaluation=True,
            dictionary=processor.trainer.dictionary,
        )
        labelled, _ = predict(processor.trainer, dataset, 32, PASSAGE + 1, use_regex_tokens=True, num_workers=0)
        for passage, labels in zip(passages, labelled, strict=True):
            for spans, multiword in _decode(passage.seen, labels, has_spaces_in_words(self.lang)):
                for run in cut_long(spans, passage.seen):
                    yield _Tokenized(passage, spans[run], multiword[run])


def _passages(document: int, text: str, lang: str) -> Iterator[_Passage]:
    text = fold_script(_C1.sub("\ufffd", encodable(text)), lang)
    for start, end in passage_spans(text, lang, PASSAGE):
        if offsets := [start + found.start() for found in _SEEN.finditer(text[start:end])]:
            yield _Passage(document, " ".join(text[start:end].split()), offsets)


def _decode(seen: str, labels: np.ndarray, spaces_inside: bool) -> Iterator[tuple[list[Span], list[bool]]]:
    """Labels: 0 inside a token, 1 at its end, 2 at the end of a sentence; 3 and 4 likewise for a multi-word token."""
    pattern = re.compile(r"\S(?:.*\S)?" if spaces_inside else r"\S+")
    spans: list[Span] = []
    multiword: list[bool] = []
    start = 0
    for last in np.flatnonzero(labels).tolist():
        label = int(labels[last])
        found = [word.span() for word in pattern.finditer(seen, start, last + 1)]
        spans += found
        multiword += [label > 2 and end == last + 1 for _, end in found]
        start = last + 1
        if label in (2, 4) or start == len(seen):
            yield spans, multiword
            spans, multiword = [], []


def _to_stanza(draft: _Tokenized) -> list[dict[str, Any]]:
    return [
        {"id": (position,), "text": draft.passage.seen[start:end][:MAX_FORM].rstrip()}
        | ({"misc": "MWT=Yes"} if multiword else {})
        for position, ((start, end), multiword) in enumerate(zip(draft.spans, draft.multiword, strict=True), 1)
    ]


def _from_stanza(sentence: Any, draft: _Tokenized, text: str) -> Sentence:
    offsets = draft.passage.offsets
    spans = [(offsets[start], offsets[end - 1] + 1) for start, end in draft.spans]
    words = []
    for token, (start, end) in zip(sentence.tokens, spans, strict=True):
        for word in token.words:
            # A lemma that only repeats what the models saw is given as written, in its own script and whole.
            lemma = text[start:end] if (word.lemma or word.text) == token.text else word.lemma or word.text
            words.append(Word(word.text, lemma, word.upos, int(word.head), word.deprel))
    return merge(words, [len(token.words) for token in sentence.tokens], spans)


def _load(models: ModelFiles, lang: str, device: torch.device) -> Any:
    for name, path in models.paths.items():
        if name.endswith("_model_path"):
            _check_safe_to_load(path)
    options: dict[str, Any] = {name: str(path) for name, path in models.paths.items()}
    names = [name for name in PROCESSORS if f"{name}_model_path" in options or name == "lemma"]
    silence_stanza()
    with tempfile.TemporaryDirectory() as empty:
        Path(empty, INDEX).write_text("{}")  # Stanza insists on an index, though every path is given
        try:
            return stanza.Pipeline(
                lang,
                dir=empty,
                device=str(device),
                processors=dict.fromkeys(names, "default"),
                package=None,
                allow_unknown_language=True,
                download_method=None,
                lemma_use_identity="lemma_model_path" not in options,
                lemma_ensemble_dict=True,
                lemma_batch_size=64,
                pos_batch_size=64,
                depparse_batch_size=800,
                depparse_resolve_head_constraints=False,
                **options,
            )
        except Exception as error:  # Stanza checks nothing in a checkpoint, so any error can come of a wrong one
            raise PolyeventError(
                f"{models.root}: Stanza {stanza.__version__} cannot load the models for {lang} ({error!r:.200}). "
                "Train or download them again."
            ) from error


def _check_safe_to_load(path: Path) -> None:
    """Stanza unpickles only tensors and plain data, but it loads any transformer that a model names, code and all."""
    try:
        pending, visited = [torch.load(path, map_location="cpu", weights_only=True)], set()
    except Exception as error:
        raise PolyeventError(
            f"{path}: damaged, or holds more than tensors and plain data ({type(error).__name__}). "
            "Train or download it again."
        ) from error
    while pending:
        item = pending.pop()
        if isinstance(item, dict | list | tuple) and id(item) not in visited:
            visited.add(id(item))
            if isinstance(item, dict) and item.get("bert_model"):
                raise PolyeventError(
                    f"{path}: needs the transformer {item['bert_model']!r:.80}, which could run code or use the "
                    "network. Use Stanza models without one, such as the package default_fast."
                )
            pending += [item[key] for key in item if key != "vocab"] if isinstance(item, dict) else item
