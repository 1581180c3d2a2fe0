import io
import json
import shutil

import pytest

from polyevent import PolyeventError
from polyevent.lexicon.translation.cache import cached_map, using_cache
from polyevent.lexicon.translation.sentences import Translator, read_translations
from polyevent.lexicon.translation.settings import SentenceSource


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYEVENT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("POLYEVENT_KEEP_SENTENCES", raising=False)
    return tmp_path / "cache"


def translator(folder, lang="es", **settings):
    made = Translator(SentenceSource.model_validate(settings), "en", lang, folder / "own")
    made.gather()
    return made


def test_a_crash_loses_nothing_and_a_rerun_does_no_work():
    done = []

    def work(texts):
        for text in texts:
            if text == "c" and done == ["a", "b"]:
                done.append("crash")
                raise KeyboardInterrupt
            done.append(text)
            yield {text: text.upper()}

    with using_cache():
        with pytest.raises(KeyboardInterrupt):
            cached_map("abc", work, lambda: "one")
        for _ in range(2):
            assert cached_map("cabc", work, lambda: "one") == list("CABC")
        cached_map("a", work, lambda: "another model")
    assert done == ["a", "b", "crash", "c", "a"]


def test_tagging_keeps_nothing_unless_asked(cache, monkeypatch):
    assert cached_map("a", lambda texts: [{"a": 1}], lambda: "") == [1]
    assert not cache.exists()
    monkeypatch.setenv("POLYEVENT_KEEP_SENTENCES", "1")
    assert [cached_map("a", lambda texts, n=n: [{"a": n}], lambda: "") for n in (2, 3)] == [[2], [2]]


def test_a_damaged_cache_names_its_remedy(cache):
    cache.mkdir()
    (cache / "sentences.sqlite").write_text("not a database, but long enough to be read as one")
    with using_cache(), pytest.raises(PolyeventError, match="Delete the file"):
        cached_map("a", lambda texts: [{"a": 1}], lambda: "")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,translation\nHe died.,Murió.\nCalm.,\n"),
        ("a.csv", "\ufeffMy title\r\n\r\nTranslation;Text\r\nMurió.;He  died .\r\n;\r\n"),
        ("a.tsv", "text\ttranslation\nHe died.\tMurió.\nHe died.\tFalleció.\n"),
        ("a.jsonl", '{"text": "He died.", "translation": "Murió."}\n'),
    ],
)
def test_a_file_as_people_save_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_translations(tmp_path / name) == {"Hedied.": ["Murió."]}


def test_a_file_without_translations_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("text,spanish\nHe died.,Muere.\n")
    with pytest.raises(PolyeventError, match="columns `text` and `translation`"):
        read_translations(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "english,translation\nA.,B.\n"), ("a.jsonl", '{"en": "A.", "translation": "B."}\n')]
)
def test_a_file_without_a_text_column_is_told_its_columns_and_no_option(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(PolyeventError, match=r"among .*\. Give it the columns `text` and `translation`\.$"):
        read_translations(tmp_path / name)


def test_a_sentence_may_be_given_by_its_document_and_is_never_silently_missing(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("text,translation\nA.,a\nB. C.,bc\n")
    source = {"from": "file", "path": str(tmp_path / "a.csv")}
    strict, lenient = translator(tmp_path / "1", **source), translator(tmp_path / "2", **source, missing="dictionary")
    assert strict.translate(["A.", "C."], ["A. D.", "B. C."]) == ["a", "bc"]
    with pytest.raises(PolyeventError, match=r"no es translation of 1 sentence.*'D\.'"):
        strict.translate(["A.", "D."], ["A. D."] * 2)
    assert lenient.translate(["A.", "D."], ["A. D."] * 2) == ["a", None]
    assert "1 sentence(s) have no translation" in caplog.text


@pytest.mark.skipif(not shutil.which("apertium"), reason="needs Debian's apertium and apertium-eng-spa")
def test_apertium_keeps_each_sentence_apart(tmp_path):
    sentences = ["The red", "house\n\nfell.", "\x00", "$(date) [a] ^b/c$ \\ <d> @", "\ud800", "The soldiers died."]
    made = translator(tmp_path, **{"from": "apertium"}).translate(sentences, sentences)
    assert made[0] == "El rojo"
    assert made[1].lower().startswith("la casa")
    assert made[-1] == "Los soldados murieron."


def test_a_missing_apertium_names_its_package(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PolyeventError, match="apt install apertium apertium-eng-spa"):
        translator(tmp_path, **{"from": "apertium"}).translate(["A."], ["A."])


@pytest.fixture(scope="module")
def opus(tmp_path_factory):
    """A model of OPUS-MT's form, with two targets and random weights."""
    import sentencepiece
    import torch
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    folder, pieces = tmp_path_factory.mktemp("opus"), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["he died", "she fired"]), model_writer=pieces, model_type="char", minloglevel=2
    )
    (folder / "a.spm").write_bytes(pieces.getvalue())
    vocabulary = ["</s>", "<unk>", ">>cmn_Hans<<", ">>cmn_Hant<<", *"▁hedisfr", "<pad>"]
    (folder / "a.json").write_text(json.dumps({piece: number for number, piece in enumerate(vocabulary)}))
    sizes = {f"{side}coder_{name}": 1 for side in ("en", "de") for name in ("layers", "attention_heads", "ffn_dim")}
    last = len(vocabulary) - 1
    torch.manual_seed(1)
    config = MarianConfig(
        vocab_size=last + 1,
        d_model=8,
        pad_token_id=last,
        decoder_start_token_id=last,
        max_position_embeddings=512,
        **sizes,
    )
    network = MarianMTModel(config)
    network.final_logits_bias[0, vocabulary.index("h")] = 100  # so that it writes "h" until it is stopped
    network.save_pretrained(folder / "model")
    MarianTokenizer(*(str(folder / name) for name in ("a.spm", "a.spm", "a.json"))).save_pretrained(folder / "model")
    return {"from": "model", "name": str(folder / "model")}


def test_a_model_translates_a_long_sentence_in_pieces(tmp_path, opus):
    sentences = ["he died " * 90, "he died"]
    long, short = translator(tmp_path, "zh-hant", **opus, prefix=">>cmn_Hant<<").translate(sentences, sentences)
    assert (set(short), len(long.split())) == ({"h"}, 2)


def test_a_model_of_several_targets_needs_its_prefix(tmp_path, opus):
    with pytest.raises(PolyeventError, match="needs one of >>cmn_Hans<< >>cmn_Hant<<"):
        translator(tmp_path, "zh-hant", **opus).translate(["he"], ["he"])


def test_a_model_for_another_task_is_refused(tmp_path, tiny_encoder):
    with pytest.raises(PolyeventError, match="cannot be loaded as a model for translation"):
        translator(tmp_path, **{"from": "model", "name": str(tiny_encoder)})
