import numpy as np
from stanza.models.common.chuliu_edmonds import chuliu_edmonds_one_root

from polyevent.document import Document
from polyevent.parsing import load_parser
from polyevent.parsing.decoding import best_heads


def test_heads_equal_stanzas_however_many_words_favour_the_root():
    random = np.random.default_rng(0)
    for size in random.integers(2, 12, 100):
        scores = -random.exponential(size=(size, size)).astype(np.float32)
        scores[:, 0] *= random.choice([0.1, 1, 10])
        assert best_heads(scores) == chuliu_edmonds_one_root(scores)[1:].tolist()


def test_parses_equal_those_of_stanzas_own_decoder(models, spanish):
    original = load_parser(str(models), "es")
    del original._pipeline.processors["depparse"].trainer.model.decode_graph_predictions
    documents = [Document("a", "Ayer el rey del norte quiso casarse. La ciudad atacó al ministro, y José dimitió.")]
    assert original.parse(documents) == spanish.parse(documents)
