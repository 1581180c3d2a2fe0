import json
import shutil

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, AutoTokenizer, pipeline

import polyevent
from polyevent import PolyeventError
from polyevent.detectors.model_hash import content_hash
from polyevent.encoders.encoder import Encoder
from polyevent.integrations.export import linear_head, texts
from polyevent.integrations.export.transformers_folder import _classifier_layout

SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.fixture
def export(cli, monkeypatch):
    monkeypatch.setattr(texts, "NEWS_STEP", 100)
    monkeypatch.setattr(texts, "STRINGS", 20)
    return lambda model, output, *files: cli("export", "--model", model, "--to", "transformers", "-o", output, *files)


def test_the_pipeline_finds_the_models_triggers(trained, export, tmp_path):
    model, output, before = polyevent.load(trained.model), tmp_path / "exported", content_hash(trained.model)
    status, _, said = export(trained.model, output, trained.raw("en/a.jsonl"), trained.raw("es.train.jsonl"))
    if model.card.method != "encoder":
        assert (status, output.exists()) == (1, False)
        assert "is a liu2019 model, which has no Transformers encoder" in said
        return
    assert (status, content_hash(trained.model)) == (0, before), said
    names = {"README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
    assert {path.name for path in output.iterdir()} == names
    classifier = pipeline("token-classification", model=str(output), device="cpu")
    assert classifier.model.dtype == torch.float32
    assert set(classifier.model.config.label2id) == {"O", *(f"{bi}-{name}" for bi in "BI" for name in model.types)}
    labels = [found["entity"] for found in classifier("He stepped down today.")]
    assert labels == ["B-Personnel:End-Position", "I-Personnel:End-Position"]
    sentences = [record["text"] for record in trained.read("es.dev.jsonl")[:60]]
    expected = [[(t.text, t.type) for t in document.triggers] for document in model.tag(sentences, "es")]
    groups = classifier(sentences, aggregation_strategy="simple", stride=7, batch_size=8)
    found = [
        [(text[each["start"] : each["end"]].strip(), each["entity_group"]) for each in group]
        for text, group in zip(sentences, groups, strict=True)
    ]
    assert any(expected)
    assert sum(a == b for a, b in zip(found, expected, strict=True)) >= 54
    readme = (output / "README.md").read_text(encoding="utf-8")
    assert "en-es.tsv: no licence on record" in readme
    assert str(trained.folder) not in readme + (output / "config.json").read_text()


@pytest.fixture
def only_a_card(tmp_path):
    (folder := tmp_path / "model").mkdir()
    language = {"en": {"parser": "none", "threshold": 0.5}}
    card = {"method": "encoder", "source": "en", "targets": [], "types": ["Die"], "languages": language}
    (folder / "card.json").write_text(json.dumps(card | {"several_types": False, "graph_layers": 0, "hidden": 8}))
    return folder


@pytest.mark.parametrize("method", ["fast", "wei2017"])
def test_a_model_without_an_encoder_is_refused(only_a_card, export, tmp_path, method):
    card = only_a_card / "card.json"
    card.write_text(card.read_text().replace("encoder", method))
    assert f"is a {method} model" in export(only_a_card, tmp_path / "out")[2]


def test_nothing_is_replaced_and_a_failure_leaves_nothing(only_a_card, export, tmp_path):
    (notes := tmp_path / "notes.txt").write_text(" ")
    for output, message in [
        (only_a_card, "is in the model's folder"),
        (only_a_card / "new", "is in the model's folder"),
        (tmp_path, "exists"),
        (notes, "exists"),
        ("memory://exported", "a folder on this machine"),
        (tmp_path / "out", "Copy the whole model again"),
    ]:
        status, _, said = export(only_a_card, output)
        assert status == 1
        assert message in said
    assert "hold no text" in export(only_a_card, tmp_path / "out", notes)[2]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["card.json", "model", "notes.txt"]


def test_an_encoder_whose_classifier_has_further_layers_is_refused(tmp_path):
    labels = linear_head.bio_labels(["Die"])
    assert _classifier_layout(AutoConfig.for_model("bert", **SIZES), labels, tmp_path)[1:] == ("bert", "classifier")
    with pytest.raises(PolyeventError, match="no linear token classifier for its encoder, a modernbert"):
        _classifier_layout(AutoConfig.for_model("modernbert", **SIZES), labels, tmp_path)


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta"])
def test_a_saved_tokenizer_gives_trainings_ids_in_autotokenizer(tiny_encoder, tmp_path, kind):
    source = shutil.copytree(tiny_encoder, tmp_path / "source")
    if kind == "bert":  # as LaBSE's, it keeps case and accents
        special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
        ids = {piece: n for n, piece in enumerate([*special, "José", "jose", "mur", "##ió", "##io", "."])}
        tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
        tokenizer.add_special_tokens(special)
        tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
        tokenizer.save(str(source / "tokenizer.json"))
        AutoModel.from_config(AutoConfig.for_model(kind, **SIZES, vocab_size=len(ids))).save_pretrained(source)
    encoder = Encoder.load(str(source))
    encoder.save(tmp_path / "saved")
    loaded = AutoTokenizer.from_pretrained(tmp_path / "saved")
    assert [loaded("José murió.")["input_ids"]] == encoder.splitter.sentence(["José", "murió", "."], "es").sequences
    assert loaded(loaded.sep_token)["input_ids"] == encoder.tokenizer.encode(loaded.sep_token).ids  # read as text
    assert loaded(["José", "José murió."], padding=True)["input_ids"][0][-1] == encoder.network.config.pad_token_id
