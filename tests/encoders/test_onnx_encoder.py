import functools
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from transformers import AutoConfig, AutoModel

from polyevent.compute.onnx_graphs import Graph
from polyevent.encoders import quantised
from polyevent.encoders.adapters import ADAPTERS
from polyevent.encoders.encoder import Encoder
from polyevent.encoders.onnx_encoder import ACTIVATIONS, OnnxEncoder, runnable_config, save_integers

SIZES = {"vocab_size": 200, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "pad_token_id": 1}
IDS = [0, 17, 5, 199, 30, 30, 8, 2]


@pytest.fixture
def saved(tiny_encoder, tmp_path):
    def save(kind, **changes):
        torch.manual_seed(0)
        config = AutoConfig.for_model(kind, **SIZES, num_attention_heads=4, **changes)
        network = AutoModel.from_config(config).eval()
        for parameter in network.parameters():  # biases too, at values that half precision keeps
            parameter.data = (parameter.data + torch.randn_like(parameter) / 4).half().float()
        encoder = Encoder(network, Encoder.load(str(tiny_encoder)).tokenizer)
        encoder.save(tmp_path / "encoder")
        with encoder.record_input_ranges() as ranges, torch.no_grad():
            encoder(encoder.pack([IDS]))
        save_file(ranges, tmp_path / "ranges.safetensors")
        return tmp_path / "encoder", network(torch.tensor([IDS])).last_hidden_state.detach().numpy()

    return save


def states_of(folder, ranges=None):
    encoder = OnnxEncoder(folder, runnable_config(folder), ranges)
    sequences = [encoder.embedded(IDS[:3]), encoder.embedded(IDS)]
    return functools.reduce(lambda states, layer: layer(states), encoder.layers, sequences)[1][None]


@pytest.mark.parametrize(
    ("kind", "activation"), [*((k, "gelu") for k in ADAPTERS), *(("bert", a) for a in ACTIVATIONS)]
)
def test_states_are_those_of_transformers(saved, kind, activation):
    folder, expected = saved(kind, hidden_act=activation)
    np.testing.assert_allclose(states_of(folder), expected, atol=3e-5)


@pytest.mark.parametrize(("kind", "changes"), [("electra", {}), ("bert", {"hidden_act": "silu"})])
def test_other_encoders_are_left_to_transformers(saved, kind, changes):
    assert runnable_config(saved(kind, **changes)[0]) is None


def test_integers_stay_close_and_are_the_same_whether_stored_or_made_on_loading(saved, tmp_path):
    (folder, expected), ranges = saved("bert"), tmp_path / "ranges.safetensors"
    made = states_of(folder, ranges)
    assert 1e-3 < np.linalg.norm(made - expected) / np.linalg.norm(expected) < 0.05
    save_integers(packaged := shutil.copytree(folder, tmp_path / "packaged"), ranges)
    save_file({}, ranges)  # so they cannot be made again
    assert np.array_equal(states_of(packaged, ranges), made)


def test_integers_bear_an_outlier_column_and_are_the_same_where_signed_sums_overflow(monkeypatch):
    random = np.random.default_rng(0)
    weight, states = random.uniform(-1 / 8, 1 / 8, (32, 64)).astype("f"), random.normal(size=(100, 64)).astype("f")
    states[:, 3], weight[:, 3] = states[:, 3] * 100, weight[:, 3] / 100

    def product(rows):
        graph, weights = Graph(), quantised.IntegerWeights.of(weight, np.abs(states).max(axis=0))
        return graph.function(quantised.integer_product(graph, *graph.inputs, weights))(rows)

    found = product(states)
    np.testing.assert_allclose(found, states @ weight.T, atol=0.04)
    assert np.array_equal(product(states[7:9]), found[7:9])
    monkeypatch.setattr(quantised, "_signed_sums_are_exact", lambda: False)
    assert np.array_equal(product(states), found)
