import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from polyevent.encoders.subwords import PruningSplitter, Splitter, load_splitter

SPECIAL = ["<s>", "</s>", "<unk>"]
PIECES = ["a", "b", "ab", "ba", "aab", "abab", "fi", "xa", ".", "-", "死", "打死"]


def tokenizer_of(kind):
    if kind == "unigram":
        pieces = [*SPECIAL, "▁", *PIECES, *(f"▁{piece}" for piece in PIECES[1::2])]
        tokenizer = Tokenizer(models.Unigram([(piece, -1 - (n * 0.737) % 9) for n, piece in enumerate(pieces)], 2))
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    else:
        ids = {piece: n for n, piece in enumerate([*SPECIAL, *PIECES, *(f"##{piece}" for piece in PIECES[1:])])}
        tokenizer = Tokenizer(models.BPE(ids, []) if kind == "bpe" else models.WordPiece(ids, unk_token="<unk>"))
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.add_tokens(["bb"] if kind == "added word" else [])
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)])
    return tokenizer


@pytest.fixture(scope="module", params=["unigram", "wordpiece", "bpe", "added word"])
def splitters(request, tmp_path_factory):
    tokenizer, path = tokenizer_of(request.param), tmp_path_factory.mktemp("tokenizer") / "tokenizer.json"
    tokenizer.save(str(path))
    loaded = load_splitter(path, 8)
    assert isinstance(loaded, PruningSplitter) == (request.param in ("unigram", "wordpiece"))
    return loaded, Splitter(tokenizer, 8)


@given(st.lists(st.lists(st.sampled_from([*"aabbAxﬁé.打死 \0\ud800", "<s>"]), min_size=1).map("".join), min_size=1))
def test_a_saved_tokenizer_gives_the_subwords_of_the_whole_one(splitters, words):
    loaded, whole = splitters
    assert loaded.sentence(words, "en") == whole.sentence(words, "en")


def test_a_long_sentence_keeps_each_subword_once():
    tokens = Splitter(tokenizer_of("wordpiece"), 6).sentence(["a", "b", "ab", "ba", "aab", "打死"], "en")
    assert tokens.counts == [1, 1, 1, 1, 1, 2]
    assert tokens.sequences == [[0, 3, 4, 5, 6, 1], [0, 5, 6, 7, 2, 1], [0, 6, 7, 2, 13, 1]]
    assert [ids[row] for ids, kept in zip(*tokens[:2], strict=True) for row in kept] == [3, 4, 5, 6, 7, 2, 13]
