"""An encoder's subword embeddings. They put translations near each other, so one language's labels teach another."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from polyevent.detectors.fast.features import EDGE
from polyevent.detectors.fast.subwords import LONGEST, subword_hashes
from polyevent.encoders.encoder import Encoder
from polyevent.languages import UNSPACED
from polyevent.text.spelling import word_key

WORD_STARTS = "▁Ġ"  # of SentencePiece and byte-level BPE
BLOCK = 1 << 14  # rows in single precision at once


class Embeddings(NamedTuple):
    subwords: list[str]  # as keys, in the tokenizer's order, which is roughly that of frequency
    hashes: np.ndarray  # theirs, sorted
    vectors: Tensor  # for each hash: centred, of unit length, in half precision

    @classmethod
    def none(cls) -> "Embeddings":
        return cls([], np.empty(0, dtype=np.uint64), torch.empty(0, 1))

    @classmethod
    def load(cls, folder: Path) -> "Embeddings":
        """Of subwords that differ only in case, the one in lower case stands for all."""
        encoder, ids = Encoder.load(str(folder), layer_share=0, dtype=torch.float16), dict[str, int]()
        prefix = getattr(encoder.tokenizer.model, "continuing_subword_prefix", None)
        for token, number in sorted(encoder.tokenizer.get_vocab().items(), key=lambda item: item[1]):
            text = token.removeprefix(prefix) if prefix else token.lstrip(WORD_STARTS)
            opens = (text == token) == bool(prefix) and not UNSPACED.match(text)
            key = EDGE * opens + word_key(text, "en")
            if text and len(key) <= LONGEST and (key not in ids or text.islower()):
                ids[key] = number
        hashes, firsts = np.unique(subword_hashes(list(ids)), return_index=True)
        vectors = encoder.network.get_input_embeddings().weight.detach()[np.array(list(ids.values()))[firsts]]
        mean = sum(block.float().sum(dim=0) for block in vectors.split(BLOCK)) / len(vectors)
        for block in vectors.split(BLOCK):
            block.copy_(functional.normalize(block.float() - mean))
        return cls(list(ids), hashes, vectors)
