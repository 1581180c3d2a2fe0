import pytest
import torch
from torch.utils import _pytree as pytree

from polyevent.detectors.card import LanguageCard, NetworkCard
from polyevent.detectors.examples import NO_EVENT, Example
from polyevent.detectors.neural.architectures import BODIES
from polyevent.detectors.neural.network import Detector
from polyevent.detectors.neural.readers import EncoderReader
from polyevent.encoders.encoder import Encoder


def examples(*texts):
    sentences = [text.split() for text in texts]
    return [Example("en", words, list(range(len(words))), [NO_EVENT] * len(words)) for words in sentences]


def untrained(tiny_encoder, name):
    card = NetworkCard(
        method="encoder",
        source="en",
        targets=[],
        types=["Attack", "Die"],
        several_types=False,
        languages={"en": LanguageCard(parser="none", threshold=0.5)},
        graph_layers=1,
        hidden=32,
    )
    torch.manual_seed(0)
    return Detector(EncoderReader(Encoder.load(str(tiny_encoder)), None), card, BODIES[name]).eval()


@pytest.mark.parametrize("name", ["gcn", "cnn", "features"])
def test_an_exported_forward_pass_gives_the_same_logits_for_a_batch_of_another_shape(tiny_encoder, monkeypatch, name):
    monkeypatch.setattr("polyevent.compute.devices.tagging_precision", lambda device: torch.float32)
    detector = untrained(tiny_encoder, name)
    inputs = detector.featurise(examples("He died", "She slept very late today"))
    shapes = pytree.tree_map(lambda tensor: [torch.export.Dim.AUTO] * tensor.ndim, inputs)
    exported = torch.export.export(detector, inputs, dynamic_shapes=shapes).module()
    batch = examples("She died today", "bombed", "He slept " * 40, "He married her")
    logits = exported(*detector.featurise(batch))
    torch.testing.assert_close(logits, detector(*detector.featurise(batch)))
    predicted = torch.cat([torch.from_numpy(found.types) for found in detector.predict(batch, 0.5)])
    torch.testing.assert_close(logits.classes.softmax(dim=1), predicted)
