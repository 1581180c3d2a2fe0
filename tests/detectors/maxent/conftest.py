import pytest

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "jo", "##se", "died"]


@pytest.fixture(scope="session")
def entity_model(tmp_path_factory):
    """A real BERT with a window of 12 subwords, whose weights call "jo" a person and nothing else an entity."""
    import torch
    from transformers import BertConfig, BertForTokenClassification, BertTokenizer

    sizes = {"hidden_size": 2, "intermediate_size": 1, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = BertConfig(vocab_size=len(WORDS), max_position_embeddings=14, id2label={0: "O", 1: "B-PER"}, **sizes)
    network, folder = BertForTokenClassification(config), tmp_path_factory.mktemp("entities")
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            parameter.fill_(name.endswith("LayerNorm.weight"))
        network.get_input_embeddings().weight.copy_(torch.eye(2)[[int(word == "jo") for word in WORDS]])
        network.classifier.weight.copy_(torch.eye(2))
    network.save_pretrained(folder)
    BertTokenizer(vocab={word: number for number, word in enumerate(WORDS)}).save_pretrained(folder)
    return folder
