import pytest
import torch
from transformers import AutoConfig, AutoModel

import polyevent
from polyevent.detectors.neural import exits
from polyevent.encoders.adapters import BertAdapter
from polyevent.encoders.packing import PackedTokens
from polyevent.encoders.quantised import IntegerLinear, has_fast_int8

SIZES = {"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}


def test_a_sequence_that_leaves_early_is_zeros_and_the_others_are_unchanged():
    network, sequences = AutoModel.from_config(AutoConfig.for_model("bert", **SIZES)).eval(), [[2, 3], [4, 5, 6], [7]]
    wanted = {1: torch.tensor([1, 0, 0, 0, 1, 0]), 2: torch.tensor([0, 0, 0, 1, 0, 0])}
    adapter, tokens = BertAdapter(network), PackedTokens.of(sequences, 20, False, network.device)
    states = adapter.states(tokens, lambda depth, *_: wanted.get(depth))
    torch.testing.assert_close(states[2:5], adapter.states(tokens)[2:5])
    assert not states[[0, 1, 5]].any()


def test_trained_exits_drop_sentences_without_events_and_keep_the_others(toy, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(exits, "MARGINS", {0: 1.5})  # so short a training leaves them unsure
    config = AutoConfig.from_pretrained(tiny_encoder, num_hidden_layers=3)
    AutoModel.from_pretrained(tiny_encoder, config=config).save_pretrained(tmp_path)
    (tmp_path / "tokenizer.json").write_bytes((tiny_encoder / "tokenizer.json").read_bytes())
    workspace = toy("method=encoder", f"train.encoder.name={tmp_path}").run()
    assert workspace.report("scores")["accurate"]["es"]["f1"] > 95
    model, rows = polyevent.load(workspace.model), []
    last = model.detector.reader.encoder.network.encoder.layer[-1].output
    last.register_forward_hook(lambda _, inputs, states: rows.append(len(states)))
    assert not next(model.tag("muy " * 12 + "durmió hoy.")).triggers
    assert not rows
    assert next(model.tag("muy " * 12 + "murió hoy.")).triggers
    assert not next(model.tag("Ella durmió hoy.")).triggers
    assert len(rows) == 2  # the sentence with an event, and the short one


@pytest.mark.skipif(not has_fast_int8(torch.device("cpu")), reason="needs a processor with AVX-512 VNNI")
def test_integers_stay_close_beside_an_outlier_column_and_rows_are_independent():
    torch.manual_seed(0)
    layer, states = torch.nn.Linear(64, 32), torch.randn(100, 64)
    states[:, 3] *= 100
    with torch.no_grad():
        layer.weight[:, 3] /= 100
    integer = IntegerLinear(layer, states.abs().amax(dim=0))
    torch.testing.assert_close(integer(states), layer(states), atol=0.04, rtol=0)
    assert torch.equal(integer(states[7:8]), integer(states)[7:8])
