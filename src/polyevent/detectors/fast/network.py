"""The student's arithmetic, on NumPy's arrays for tagging and on torch's for training.

A word's vector is the sum of its features' rows and its subwords' rows. The first number of it says whether the word
can be a trigger at all. Only the few words that can are read in their context, by a two-layer network.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from polyevent.detectors.fast.words import Integers

GATE_BIAS = -4.0  # so a word with no known feature is about as likely a trigger as any word is
GATE = -3.5  # the logit that a word must pass
REACH = 3  # words on each side


def gate_logits(vectors: Any) -> Any:
    return vectors[:, 0] + GATE_BIAS


def window_form_ids(
    form_ids: Integers, document_ids: Integers, centres: Integers, reach: int, nothing: int
) -> Integers:
    """The form ids of the words around each centre, with `nothing` past the ends of its text."""
    places = centres[:, None] + np.arange(-reach, reach + 1)
    inside = places.clip(0, len(form_ids) - 1)
    return np.where(
        (inside == places) & (document_ids[inside] == document_ids[centres, None]), form_ids[inside], nothing
    )


def logits(layers: Mapping[str, Any], windows: Any) -> Any:
    """For each window: no event, each type, and last that its centre continues the trigger before it."""
    hidden = (windows @ layers["hidden"] + layers["hidden_bias"]).clip(min=0)
    return hidden @ layers["output"] + layers["output_bias"]
