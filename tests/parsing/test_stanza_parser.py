import gzip
import pickle
import shutil

import pytest
import torch

from polyevent.corpora.trees import Word, merge
from polyevent.document import Document, Token
from polyevent.errors import PolyeventError
from polyevent.parsing import load_parser, load_saved_parser, parser_files

WEDDING = [Document("a", "Salió del país para casarse.")]


@pytest.fixture
def copied(models, tmp_path):
    shutil.copytree(models / "es", tmp_path / "copy" / "es")
    return tmp_path / "copy"


def test_a_multiword_token_stays_whole_and_takes_after_its_head_word(spanish):
    ((sentence,),) = spanish.parse(WEDDING)
    assert sentence == (
        Token(0, 5, "salir", "VERB", 0, "root"),
        Token(6, 9, "de", "ADP", 3, "case"),
        Token(10, 14, "país", "NOUN", 1, "obl"),
        Token(15, 19, "para", "ADP", 5, "mark"),
        Token(20, 27, "casar", "VERB", 1, "advcl"),
        Token(27, 28, ".", "PUNCT", 1, "punct"),
    )


def test_merging_makes_no_cycle_when_a_token_is_both_above_and_below_another():
    words = [Word("a", "a", "X", 3, "low"), Word("b", "b", "X", 0, "root"), Word("c", "c", "X", 2, "dep")]
    assert merge(words, [2, 1], [(0, 2), (3, 4)]) == (Token(0, 2, "b", "X", 0, "root"), Token(3, 4, "c", "X", 1, "dep"))


def test_odd_spacing_moves_only_the_offsets(spanish):
    (plain,), (odd,) = spanish.parse([Document("a", "José murió ayer."), Document("b", " José\xa0murió\r\n ayer.")])
    assert [token[:2] for token in odd] == [(1, 5), (6, 11), (14, 18), (18, 19)]
    assert [token[2:] for token in odd] == [token[2:] for token in plain]


def test_chinese_parses_alike_in_both_scripts_and_keeps_its_own_in_lemmas(models):
    parser = load_parser(str(models), "zh")
    (old,), (new,) = parser.parse([Document("a", "他們離開國家。"), Document("b", "他们离开国家。")])
    assert [token.lemma for token in old] == ["他們", "離開", "國家", "。"]
    assert [token.lemma for token in new] == ["他们", "离开", "国家", "。"]
    assert [token[3:] for token in old] == [token[3:] for token in new]


def test_a_saved_parser_moves_with_its_folder(spanish, copied, tmp_path):
    spec = load_parser(str(copied), "es").save(tmp_path / "model")
    shutil.rmtree(copied)
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    assert load_saved_parser(spec, "es", moved).parse(WEDDING) == spanish.parse(WEDDING)
    with pytest.raises(PolyeventError, match=r"the parser for es is '\.\./other'"):
        load_saved_parser("../other", "es", moved)


def test_parser_files_are_one_languages_models(models):
    assert parser_files(str(models), "es") == sorted((models / "es").glob("*/*.pt"))
    assert [path.parent.name for path in parser_files(str(models), "zh")] == ["depparse", "pos", "tokenize"]


def test_a_wrong_folder_is_named_with_the_remedy(copied):
    with pytest.raises(PolyeventError, match=r"stanzza: .*not a folder.*stanza, given, none"):
        load_parser("stanzza", "es")
    with pytest.raises(PolyeventError, match=r"tokenize: no model .*train-parser --lang tr"):
        load_parser(str(copied), "tr")
    shutil.copy(copied / "es/lemma/model.pt", copied / "es/pos/other.pt")
    with pytest.raises(PolyeventError, match=r"pos: holds model\.pt, other\.pt"):
        load_parser(str(copied), "es")
    (copied / "es/pos/model.pt").unlink()
    with pytest.raises(PolyeventError, match="cannot load the models for es"):
        load_parser(str(copied), "es")
    (copied / "es/pos/other.pt").write_bytes(b"cut sh")
    with pytest.raises(PolyeventError, match=r"other\.pt: damaged"):
        load_parser(str(copied), "es")


class Touch:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def edit(path, **changes):
    torch.save(torch.load(path, weights_only=True) | changes, path)


@pytest.mark.parametrize("processor", ["tokenize", "mwt", "pos", "lemma", "depparse", "pretrain"])
def test_a_pickled_object_in_a_model_is_refused_and_not_run(copied, tmp_path, processor):
    if processor == "pretrain":
        (copied / "es/pretrain").mkdir()
        tagger = copied / "es/pos/model.pt"
        edit(tagger, config=torch.load(tagger, weights_only=True)["config"] | {"pretrain": True})
    torch.save({"config": Touch(tmp_path / "ran")}, copied / "es" / processor / "model.pt")
    with pytest.raises(PolyeventError, match=r"more than tensors and plain data|cannot load.*Unpickling"):
        load_parser(str(copied), "es")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_pickle_in_the_lemma_dictionary_is_refused_and_not_run(copied, tmp_path, version):
    payload = gzip.compress(pickle.dumps(Touch(tmp_path / "ran")))
    edit(copied / "es/lemma/model.pt", dicts=payload, dicts_version=version)
    with pytest.raises(PolyeventError, match="cannot load the models for es"):
        load_parser(str(copied), "es")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("processor", ["pos", "lemma"])
def test_a_model_that_names_a_transformer_is_refused(copied, processor):
    settings = {"bert_model": str(copied)}
    changes = {"config": settings} if processor == "pos" else {"contextual": [{"args": settings}]}
    edit(copied / "es" / processor / "model.pt", **changes)
    with pytest.raises(PolyeventError, match="needs the transformer"):
        load_parser(str(copied), "es")
