import pytest

from polyevent import PolyeventError
from polyevent.detectors.maxent.entities import TASK, EntityTagger
from polyevent.encoders.pretrained import copy_model


def test_every_word_has_a_type_however_long_the_sentence(entity_model):
    sentences = [["Jose", "\u200b", "died"], ["died"] * 40 + ["Jose"], ["\x00"]]
    assert EntityTagger(entity_model).types(sentences) == [["PER", "O", "O"], ["O"] * 40 + ["PER"], ["O"]]


def test_a_model_that_was_not_trained_for_entities_is_refused(tiny_encoder, tmp_path):
    with pytest.raises(PolyeventError, match="its weights lack classifier"):
        copy_model(str(tiny_encoder), TASK, tmp_path)
