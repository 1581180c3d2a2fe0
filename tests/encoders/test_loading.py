import json
import shutil
from unittest import mock

import pytest
import torch
from transformers import AutoConfig, AutoModel, PreTrainedModel

from polyevent.encoders import hub
from polyevent.encoders.encoder import Encoder
from polyevent.encoders.pretrained import load_network

SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
TOKENS = {"vocab_size": 200, "pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}


@pytest.mark.parametrize("kind", ["xlm-roberta", "modernbert", "distilbert", "qwen2"])
def test_dropout_reaches_each_architecture(tiny_encoder, tmp_path, kind):
    config = AutoConfig.for_model(kind, **SIZES, **TOKENS, num_key_value_heads=2)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    shutil.copy(tiny_encoder / "tokenizer.json", tmp_path)
    for rate in (0, 0.5):
        encoder = Encoder.load(str(tmp_path), dropout=rate).train()
        assert torch.equal(*(encoder(encoder.pack([[0, 5, 6, 7, 2]])) for _ in range(2))) == (rate == 0)


def test_no_kernel_is_asked_for_even_by_the_models_configuration(tiny_encoder, tmp_path):
    path = shutil.copytree(tiny_encoder, tmp_path / "model") / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"attn_implementation": "toy/attention"}))
    with (
        mock.patch.object(PreTrainedModel, "set_use_kernels") as set_use_kernels,
        mock.patch("transformers.integrations.hub_kernels.get_kernel", side_effect=AssertionError),
    ):
        assert load_network(str(path.parent), "encoding", torch.float32).config._attn_implementation == "sdpa"
        Encoder.load(str(path.parent))
    assert [call.args[0] for call in set_use_kernels.call_args_list] == [False, False]


def test_a_name_may_pin_a_revision(tiny_encoder, tmp_path, monkeypatch):
    repository, commits = tmp_path / "models--toy--encoder", {"main": "a" * 40, "v1": "b" * 40}
    (repository / "refs").mkdir(parents=True)
    for name, commit in commits.items():
        shutil.copytree(tiny_encoder, repository / "snapshots" / commit)
        (repository / "refs" / name).write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    found = [hub.revision_of(f"toy/encoder{pin}")["revision"] for pin in ("", "@v1", f"@{commits['v1']}")]
    assert found == [commits["main"], commits["v1"], commits["v1"]]
