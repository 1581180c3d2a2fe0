import pytest
import torch
from transformers import AutoConfig, AutoModel

from polyevent.encoders.adapters import ADAPTERS, adapter_for
from polyevent.encoders.packing import PackedTokens

SIZES = {"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "pad_token_id": 1}


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("kind", [*ADAPTERS, "distilbert"])
def test_packed_states_are_those_of_transformers_on_each_sequence_alone(kind, training):
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, **SIZES, max_position_embeddings=22, initializer_range=0.5)
    for key in [key for key in config.to_dict() if "dropout" in key]:
        setattr(config, key, 0.0)
    network = AutoModel.from_config(config).train(training)
    sequences = [torch.randint(2, 50, (length,)).tolist() for length in (9, 3, 20, 8, 1, 17)]
    alone = torch.cat([network(input_ids=torch.tensor([ids])).last_hidden_state[0] for ids in sequences])
    states = adapter_for(config)(network).states(PackedTokens.of(sequences, 20, training, network.device))
    torch.testing.assert_close(states, alone, atol=1e-3, rtol=1e-3)
