import numpy as np
import pytest
import torch

from polyevent.detectors.card import NetworkCard
from polyevent.detectors.examples import NO_EVENT, Candidates, Example, Label
from polyevent.detectors.neural.architectures import GraphConvolution
from polyevent.detectors.neural.fitting import Trainer
from polyevent.detectors.neural.mixture import Mixture
from polyevent.detectors.neural.network import Detector
from polyevent.detectors.neural.readers import VectorReader
from polyevent.detectors.neural.selector import Selector
from polyevent.detectors.neural.settings import StaticSettings
from polyevent.detectors.neural.training import selector_weights
from polyevent.lexicon.alignment.procrustes import save_map
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.lexicon.paths import map_path, table_path
from polyevent.lexicon.vectors.table import WordVectors

CPU = torch.device("cpu")
ATTACK = Label(("Attack",))
FIRE = Candidates(("开火", "着火"), (0.5, 0.5))


def weights_of_fire(tmp_path, form):
    """Train with no hint but the labels, then give the weights of 开火 in "they fire" and in "caught fire"."""
    for lang, words, axes in (("en", ["they", "caught", "fire"], [0, 1, 2]), ("zh", list(FIRE.words), [3, 4])):
        WordVectors.from_raw(lang, words, np.eye(5, dtype=np.float32)[axes]).save(table_path(tmp_path, lang))
    save_map(np.eye(5, dtype=np.float32), map_path(tmp_path, "zh"))
    space = SharedSpace(tmp_path, tmp_path, "en", CPU)
    source = [
        Example("en", [word, "fire"], [2, 0], [NO_EVENT, label], [], "zh", [Candidates(), FIRE])
        for word, label in (("they", ATTACK), ("caught", NO_EVENT))
    ]
    target = [Example("zh", ["开火"], [0], [ATTACK]), Example("zh", ["着火"], [0], [NO_EVENT])]
    torch.manual_seed(0)
    card = NetworkCard.model_construct(types=["Attack"], graph_layers=0, hidden=5)
    detector, selector = Detector(VectorReader(space, CPU), card, GraphConvolution), Selector(5, form)
    settings = StaticSettings(epochs=1, min_updates=200, learning_rate=0.05, batch_words=64, translated_share=(1, 1))
    Trainer(detector, selector, space, settings, 0.7, 0, lambda: 0.0).fit(Mixture([source * 4], target))
    _, shooting, _, burning = selector_weights(selector, source, space)
    return shooting[0], burning[0]


def test_one_word_gets_different_translations_in_two_contexts(tmp_path):
    shooting, burning = weights_of_fire(tmp_path, "context")
    assert shooting > 0.9
    assert burning < 0.1


def test_the_printed_form_cannot_choose_by_context(tmp_path):
    shooting, burning = weights_of_fire(tmp_path, "printed")
    assert (shooting - 0.5) * (burning - 0.5) >= 0


def test_the_prior_alone_learns_nothing(tmp_path):
    assert weights_of_fire(tmp_path, "prior") == pytest.approx((0.5, 0.5))
