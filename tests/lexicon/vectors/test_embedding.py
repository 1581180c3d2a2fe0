import http.server
import shutil
import threading
from collections import Counter

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from polyevent import PolyeventError
from polyevent.encoders.encoder import Encoder
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.lexicon.settings import EmbedSettings
from polyevent.lexicon.vectors import fasttext
from polyevent.lexicon.vectors.embedding import embed, missing_translations
from polyevent.lexicon.vectors.table import WordVectors

TEXT = [["rebels", "bombed", "there"], ["rebels", "died"]]


def embedded(source, **settings):
    return embed("en", TEXT, EmbedSettings.model_validate({"vectors": {"en": source}, "frequent_words": 0, **settings}))


@pytest.fixture
def publisher(monkeypatch, tmp_path):
    """fastText's server, on loopback. The list holds the body to serve."""
    body = [b"3 2\nRebels 1 0 \ndied 0 1 \nthere 1 1 \n"]

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/wiki.en.vec" else 404)
            self.end_headers()
            self.wfile.write(body[0])

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(fasttext, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("POLYEVENT_CACHE", str(tmp_path))
        monkeypatch.delenv("POLYEVENT_MIRROR", raising=False)
        yield body
        server.shutdown()


def test_only_the_head_of_the_published_vectors_is_kept_and_only_fetched_once(publisher):
    assert embedded({"from": "fasttext"}, max_words=2).vectors.words == ["rebels", "died"]
    publisher[0] = b""
    assert embedded({"from": "fasttext"}, max_words=2).vectors.counts.tolist() == [2, 1]


@pytest.mark.parametrize("cut", [3, 12])
def test_a_download_cut_short_leaves_nothing(publisher, tmp_path, cut):
    publisher[0] = publisher[0][:-cut]
    with pytest.raises(PolyeventError, match="download failed"):
        embedded({"from": "fasttext"})
    assert not list(tmp_path.rglob("*.vec"))


def test_a_file_gives_phrases_a_vector_but_not_unknown_words(tmp_path):
    (tmp_path / "a.vec").write_text("Rebels 1 0 0\nrebels 0 1 0\ndied 0 0 1\nthere 1 1 1\n")
    embedding = embedded({"from": "file", "path": str(tmp_path / "a.vec")})
    embedding.add(["rebels died", "unknown"])
    assert embedding.vectors.words == ["rebels", "died", "there", "rebels died"]


def test_a_rare_translation_gets_a_row_if_it_is_the_only_one_or_the_users_and_a_root_never():
    target = WordVectors.from_raw("ar", ["نار", "ق", "ت", "ل"], np.eye(4, dtype=np.float32))
    dictionary = {"fire": Counter(["نار", "حريق", "سعير"]), "kill": Counter(["ق ت ل", "ذبح"])}
    assert missing_translations(dictionary, ["fire", "kill"], target, {"حريق"}) == ["نار", "حريق", "ذبح"]


def test_skipgram_repeats_itself_and_reads_further_text(tmp_path):
    (tmp_path / "more.txt").write_text("Soldiers sang.")
    source = {"from": "skipgram", "dimensions": 8, "text": str(tmp_path / "more.txt")}
    first, second = embedded(source), embedded(source)
    np.testing.assert_array_equal(first.vectors.matrix, second.vectors.matrix)
    first.add(["bombing"])
    assert {"soldiers", "bombing"} <= set(first.vectors.words)
    np.testing.assert_allclose(np.linalg.norm(first.vectors.matrix, axis=1), 1, atol=1e-5)


def test_an_encoder_gives_a_word_the_same_vector_then_and_later(tiny_encoder):
    vectors = embedded({"from": "encoder", "name": str(tiny_encoder)}, frequent_words=5).vectors
    later = vectors.standardise(Encoder.load(str(tiny_encoder)).word_vectors(["died"]))[0]
    assert "the" in vectors.rows
    assert later @ vectors.matrix[vectors.rows["died"]] > 0.99


def test_subwords_are_those_of_running_text(tiny_encoder):
    encoder = Encoder.load(str(tiny_encoder))
    pieces = [encoder.tokenizer.id_to_token(id) for word in ("He", ".", "打死") for id in encoder.subwords(word)]
    assert pieces == ["▁He", ".", "打", "死"]


def test_a_folder_that_is_no_encoder_is_refused(tmp_path):
    with pytest.raises(PolyeventError, match="cannot be loaded as a model for encoding"):
        Encoder.load(str(tmp_path))


def test_an_encoder_that_lacks_weights_is_refused(tiny_encoder, tmp_path):
    path = shutil.copytree(tiny_encoder, tmp_path / "copy") / "model.safetensors"
    save_file({key: value.copy() for key, value in load_file(path).items() if "query" not in key}, path)
    with pytest.raises(PolyeventError, match=r"its weights lack .*query"):
        Encoder.load(str(path.parent))


def test_a_language_with_no_text_and_no_word_list_takes_the_dictionarys_words(tiny_encoder):
    settings = EmbedSettings.model_validate({"vectors": {"xx": {"from": "encoder", "name": str(tiny_encoder)}}})
    assert embed("xx", [], settings, ["murió", "ella", "murió"]).vectors.words == ["murió", "ella"]


def test_a_word_that_languages_share_is_embedded_once(tiny_encoder, tmp_path, monkeypatch):
    name = str(shutil.copytree(tiny_encoder, tmp_path / "copy"))  # which has embedded nothing yet
    settings = EmbedSettings.model_validate({"vectors": {"default": {"from": "encoder", "name": name}}})
    words = ["murió", "rebels", "hoy"]
    expected = WordVectors.from_raw("yy", words, Encoder.load(name).word_vectors(words, quick=True))
    asked, word_vectors = [], Encoder.word_vectors
    monkeypatch.setattr(
        Encoder, "word_vectors", lambda self, words, quick: asked.extend(words) or word_vectors(self, words, quick)
    )
    embed("xx", [["rebels", "died"]], settings)
    np.testing.assert_allclose(embed("yy", [words], settings).vectors.matrix, expected.matrix, atol=0.02)
    assert asked == ["rebels", "died", "murió", "hoy"]


def test_a_model_that_may_list_no_word_still_has_a_vector_for_each(tiny_encoder, tmp_path):
    settings = EmbedSettings.model_validate({"vectors": {"xx": {"from": "encoder", "name": str(tiny_encoder)}}})
    vectors = embed("xx", [["ella", "murió", "hoy"]], settings).vectors
    vectors.save(tmp_path / "xx.parquet")
    SharedSpace(tmp_path, tmp_path, "xx", torch.device("cpu")).save(saved := tmp_path / "saved", ["xx"])
    assert WordVectors.load(saved / "xx.parquet").words == []
    remade = SharedSpace(saved, saved, "xx", torch.device("cpu"), saved=True).lookup("xx", vectors.words)
    np.testing.assert_allclose(remade, vectors.matrix, atol=0.02)


def test_an_encoders_lower_layers_give_a_word_the_same_vector_in_training_and_in_a_saved_model(tiny_encoder, tmp_path):
    from transformers import AutoConfig, AutoModel

    deep = shutil.copytree(tiny_encoder, tmp_path / "deep")
    torch.manual_seed(0)
    AutoModel.from_config(AutoConfig.from_pretrained(deep, num_hidden_layers=4, initializer_range=0.2)).save_pretrained(
        deep
    )
    source, words = {"from": "encoder", "name": str(deep)}, ["ella", "murió", "hoy"]
    whole, vectors = (
        embed("xx", [words], EmbedSettings.model_validate({"vectors": {"xx": source | {"layer_share": share}}})).vectors
        for share in (1, 0.5)
    )
    assert np.abs(whole.matrix - vectors.matrix).max() > 0.2
    vectors.shareable().save(tmp_path / "xx.parquet")  # with no rows, so that every word is embedded anew
    space = SharedSpace(tmp_path, tmp_path, "xx", torch.device("cpu"))
    space.save(saved := tmp_path / "saved", ["xx"])
    for remade in (space, SharedSpace(saved, saved, "xx", torch.device("cpu"), saved=True)):
        np.testing.assert_allclose(remade.lookup("xx", words), vectors.matrix, atol=0.05)
