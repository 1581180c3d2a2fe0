"""The trees that Stanza's graph parser would choose, found with less work."""

from typing import Any

import numpy as np
from stanza.models.common.chuliu_edmonds import chuliu_edmonds, chuliu_edmonds_one_root
from stanza.models.common.vocab import BaseVocab


def best_heads(scores: np.ndarray) -> list[int]:
    """The best tree with one root, where `scores[word, head]` counts words from 1.

    Stanza penalises every root arc, which makes it contract the whole sentence. The best tree without that penalty
    takes few contractions, and nearly always has one root already.
    """
    heads = chuliu_edmonds(scores.astype(np.float64))[1:]
    if np.count_nonzero(heads == 0) != 1:
        heads = chuliu_edmonds_one_root(scores)[1:]
    return heads.tolist()


def decode_arcs(
    relations: BaseVocab, batch_size: int, predictions: Any, lengths: list[int], **_: Any
) -> list[list[tuple[int, str]]]:
    """Takes the place of `GraphParser.decode_graph_predictions`."""
    return [
        [
            (head, relations.id2unit(labels[word, head]))
            for word, head in enumerate(best_heads(scores[:length, :length]), 1)
        ]
        for scores, labels, length in zip(predictions[0], predictions[1], lengths, strict=True)
    ]
