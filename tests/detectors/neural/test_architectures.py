import json
import shutil

import pytest
import torch

import polyevent
from polyevent import PolyeventError
from polyevent.detectors.examples import NO_EVENT, Example
from polyevent.detectors.neural.architectures import BODIES
from polyevent.detectors.neural.sentences import Sentences
from polyevent.detectors.neural.settings import DETECTORS

PLUGIN = """
import torch

class Wide(torch.nn.Module):
    def __init__(self, inputs, hidden, layers, dropout):
        super().__init__()
        self.layer = torch.nn.Linear(3 * inputs, hidden)

    def forward(self, states, sentences):
        return self.layer(sentences.window(states, 1).flatten(1)).relu()
"""


def chain(length):
    return Example("en", [f"w{n}" for n in range(length)], list(range(length)), [NO_EVENT] * length)


def outputs(body, states, *lengths):
    return body(states, Sentences.of(list(map(chain, lengths)), torch.device("cpu"), body))


@pytest.fixture(scope="module")
def prepared(toy):
    return toy().run("ingest", "parse", "embed", "align", "index", "translate")


def retrained(prepared, detector):
    path = prepared.folder / "params.yaml"
    before = path.read_text()
    path.write_text(before.replace("\ntrain:\n", f"\ntrain:\n  detector: {detector}\n"))
    try:
        return prepared.run("train", "distil", "score")
    finally:
        path.write_text(before)


def test_params_offer_every_body():
    assert set(DETECTORS) == set(BODIES)


def test_sentences_give_a_users_class_what_the_manual_lists():
    sentences, states = Sentences.of([chain(1), chain(2)], torch.device("cpu")), torch.tensor([[1], [2], [3]])
    assert (sentences.lengths, sentences.heads.tolist(), sentences.dependents.tolist()) == ([1, 2], [1], [2])
    assert sentences.padded(states)[..., 0].tolist() == [[1, 0], [2, 3]]
    assert torch.equal(sentences.padded(states)[sentences.present], states)
    assert sentences.window(states, 1)[..., 0].tolist() == [[0, 1, 0], [0, 2, 3], [2, 3, 0]]


@pytest.mark.parametrize("name", BODIES)
def test_a_sentence_is_not_changed_by_its_batch(name):
    torch.manual_seed(0)
    body, states = BODIES[name](6, 8, 2, 0.5).eval(), torch.randn(25, 6)
    torch.testing.assert_close(outputs(body, states, 2, 3, 20)[2:5], outputs(body, states[2:5], 3))


@pytest.mark.parametrize(("name", "reach"), [("mlp", 0), ("features", 1), ("gcn", 2), ("cnn", 8), ("cnn-rnn", 11)])
def test_each_body_sees_as_far_as_its_design_says(name, reach):
    torch.manual_seed(0)
    states = torch.randn(12, 6).mul(5).requires_grad_()
    outputs(BODIES[name](6, 256, 2, 0).eval(), states, 12)[0].sum().backward()
    assert states.grad.abs().sum(dim=1).nonzero().max() <= reach
    assert states.grad[min(reach, 4)].any()


@pytest.mark.parametrize("name", ["CNN+RNN", "gcn-self-attention", "features"])
def test_a_baseline_learns_and_is_saved(prepared, name):
    assert retrained(prepared, name).report("scores")["accurate"]["es"]["f1"] > 80


def test_a_users_own_class_runs_from_a_model_only_when_asked(prepared, tmp_path):
    (prepared.folder / "mine.py").write_text(PLUGIN)
    moved = shutil.copytree(retrained(prepared, "mine:Wide").model, tmp_path / "moved")
    (moved / "detector.py").write_text(f"{PLUGIN}\nopen({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(PolyeventError, match="--trust-code"):
        polyevent.load(moved)
    assert not (tmp_path / "ran").exists()
    assert next(polyevent.load(moved, trust_code=True).tag("Ella murió.")).triggers[0].text == "murió"
    assert (tmp_path / "ran").exists()
    assert json.loads((moved / "card.json").read_text())["detector"] == "mine:Wide"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "no torch.nn.Module named Wide"),
        ("1 +", "SyntaxError"),
        (PLUGIN.replace(".relu()", "[0]"), "a row for each"),
    ],
)
def test_a_faulty_class_is_named(prepared, source, message):
    (prepared.folder / "mine.py").write_text(source)
    with pytest.raises(PolyeventError, match=message):
        retrained(prepared, "mine:Wide")
