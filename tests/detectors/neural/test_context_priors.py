import numpy as np
import pytest
import torch

from polyevent import PolyeventError
from polyevent.detectors.examples import NO_EVENT, Candidates, Example
from polyevent.detectors.neural.context_priors import ContextPriors
from polyevent.detectors.neural.translated import TRANSLATED, translated_examples
from polyevent.io.tables import read_table
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.lexicon.vectors.table import unit

STAGES = ("ingest", "parse", "embed", "align", "index", "translate")


@pytest.fixture(scope="module")
def workspace(toy, tiny_encoder):
    vectors = f"embed.vectors={{default: {{from: encoder, name: {tiny_encoder}}}}}"
    return toy(vectors, "index.dictionary_bonus=0", "translate.context_bonus=2").run(*STAGES)


def test_a_prior_gains_the_cosine_in_the_sentence_less_the_cosine_alone(workspace):
    space = SharedSpace(
        workspace.folder / "data/vectors", workspace.folder / "models/alignment", "en", torch.device("cpu")
    )
    example, encoder = Example("en", ["she", "died", "today"], [], [NO_EVENT] * 3), space.encoder("en")
    with torch.inference_mode():
        ids = torch.tensor([encoder.tokenizer.encode("she died today").ids])
        states = unit(encoder.network(input_ids=ids).last_hidden_state[0, 1:-1].numpy())
    shift = unit(states - states.mean(axis=0))[1] - space.lookup("en", ["died"])[0]
    options = [Candidates(), Candidates(("murió", "hoy"), (0.5, 0.1)), Candidates()]
    none, died, _ = ContextPriors([example], "en", space, 2).rescored(example, options, "es")
    assert (none, died.words) == (Candidates(), ("murió", "hoy"))
    np.testing.assert_allclose(died.priors, [0.5, 0.1] + 2 * space.lookup("es", died.words) @ shift, atol=0.03)


def test_training_reads_each_occurrences_priors_even_beyond_the_encoders_window(workspace):
    table = read_table(workspace.folder / "data/translated/es.parquet", TRANSLATED)
    examples = translated_examples(table, "en", "es")
    assert max(len(example.words) for example in examples) > 30
    assert [list(entry.priors) for e in examples for entry in e.candidates] == table["priors"].to_pylist()
    died = {entry for e in examples for word, entry in zip(e.words, e.candidates, strict=True) if word == "died"}
    assert len(died) > 1 == len({entry.words for entry in died})


def test_vectors_from_a_file_have_no_context(toy):
    with pytest.raises(PolyeventError, match="context_bonus is 2, but en's vectors are not an encoder's"):
        toy("translate.context_bonus=2").run(*STAGES)
