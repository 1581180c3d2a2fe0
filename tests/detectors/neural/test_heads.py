import math

import pytest
import torch

from polyevent.detectors.examples import NO_EVENT, Example, Label
from polyevent.detectors.neural.heads import TriggerHead, TriggerLogits


def test_a_link_is_learnt_only_between_words_of_one_sentence_that_share_a_type():
    labels = [[NO_EVENT, Label(("A",)), Label(("A",), True)], [Label(("A",)), Label(("B",)), Label(("B",))]]
    examples = [Example("en", ["w"] * 3, [0, 1, 2], sentence) for sentence in labels]
    logits = TriggerLogits(torch.zeros(6, 3), torch.full((6,), math.log(3)))  # a link's probability is 3/4
    link_losses = TriggerHead(4, ["A", "B"]).losses(logits, examples) - math.log(3)
    assert link_losses.tolist() == pytest.approx([0, 0, math.log(4 / 3), 0, 0, math.log(4)], abs=1e-6)
