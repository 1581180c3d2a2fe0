import gzip
import struct
import sys

import numpy as np
import pytest

from polyevent import PolyeventError
from polyevent.lexicon.vectors.vector_files import read_vectors

CLEAN = "3 2\nfire 0.5 -1 \nnew\u00a0york 2e-1 3\n, 4 5\n"
WORDS, MATRIX = ["fire", "new\u00a0york", ","], [[0.5, -1], [0.2, 3], [4, 5]]


def read(tmp_path, text, **options):
    (tmp_path / "a.vec").write_bytes(text.encode())
    return read_vectors(tmp_path / "a.vec", **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.partition("\n")[2],
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "  "),
    ],
)
def test_every_row_loads_however_the_file_was_saved(tmp_path, text):
    words, matrix = read(tmp_path, text)
    assert words == WORDS
    np.testing.assert_allclose(matrix, MATRIX)


def test_a_word_may_hold_spaces_line_separators_or_be_a_number(tmp_path):
    words, matrix = read(tmp_path, "1990 1 2\nalto el fuego 3 4\na\u2028b\x85c 5 6\nroute 66 7 8\n")
    assert words == ["1990", "alto el fuego", "a\u2028b\x85c", "route 66"]
    assert matrix[:, 0].tolist() == [1, 3, 5, 7]


@pytest.mark.parametrize("name", ["a.vec", "a.vec.gz", "a.bin", "a.bin.gz"])
def test_files_that_gensim_writes_load_up_to_the_limit(tmp_path, name):
    vectors = pytest.importorskip("gensim.models").KeyedVectors(2)
    vectors.add_vectors(WORDS, np.array(MATRIX))
    vectors.save_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    words, matrix = read_vectors(tmp_path / name, limit=2)
    assert words == WORDS[:2]
    np.testing.assert_allclose(matrix, MATRIX[:2])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no vectors"),
        ("a;0,5;1\n", "no vectors in .* between spaces"),
        ("a 1 2 3\nb 1 2\n", r"a\.vec:2: 'b' has 2 values, not 3"),
        ("a 1 2\nb 0.1 0.2 0.3\n", r"a\.vec:2: 'b' has 3 values, not 2"),
        ("a 1 2\nb 1 x\n", r"a\.vec:2: 'x' is not a number"),
        ("a 1 2\nb 1 nan\n", "'b' holds NaN"),
        ("5 2\na 1 2\n", "promises 5 words, but it ends after 1"),
        ("1 99999\na 1 2\n", "99,999 dimensions"),
        pytest.param("9" * 5000 + " 2\n", "no vectors", id="digits"),
        pytest.param("a " * 200_000, "characters in a line", id="long"),
    ],
)
def test_bad_files_get_one_clear_error(tmp_path, text, message):
    with pytest.raises(PolyeventError, match=message):
        read(tmp_path, text)


def binary(words, ending=b"\n"):
    rows = [word + b" " + struct.pack("<2f", row, 10.0) + ending for row, word in enumerate(words)]
    return b"%d 2\n" % len(words) + b"".join(rows)


CUT = [b"fire", "火災".encode()[:-1], "murió".encode()]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.bin", binary(CUT)), ("a.bin", binary(CUT, b"")), ("a.vec", b"%b 0 10\n%b 1 10\n%b 2 10\n" % tuple(CUT))],
)
def test_a_cut_word_costs_only_itself_and_gensim_is_not_needed(tmp_path, caplog, monkeypatch, name, content):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    (tmp_path / name).write_bytes(content)
    words, matrix = read_vectors(tmp_path / name)
    assert (words, matrix.tolist()) == (["fire", "murió"], [[0, 10], [2, 10]])
    assert "skipped 1 word" in caplog.text


def test_a_binary_file_of_many_chunks_is_read_whole_or_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("polyevent.lexicon.vectors.vector_files.CHUNK_VALUES", 6)
    content = binary([b"w%d" % n for n in range(2000)])
    (tmp_path / "a.bin").write_bytes(content)
    assert read_vectors(tmp_path / "a.bin")[1][:, 0].tolist() == list(range(2000))
    (tmp_path / "a.bin").write_bytes(content[:-3])
    with pytest.raises(PolyeventError, match="promises 2,000 words, but it ends after 1,999"):
        read_vectors(tmp_path / "a.bin")


def test_another_encoding_is_not_taken_for_cut_words(tmp_path):
    (tmp_path / "a.vec").write_bytes("el 1 2\nniño 3 4\nde 5 6\n".encode("latin-1"))
    with pytest.raises(PolyeventError, match="Save it as UTF-8"):
        read_vectors(tmp_path / "a.vec")


def test_cut_and_overpromising_files_are_refused(tmp_path):
    (tmp_path / "a.vec.gz").write_bytes(gzip.compress(CLEAN.encode() * 50)[:-12])
    (tmp_path / "a.bin").write_bytes(b"2000000000 300\n")
    with pytest.raises(PolyeventError, match="cut short"):
        read_vectors(tmp_path / "a.vec.gz")
    with pytest.raises(PolyeventError, match="fits the file's size"):
        read_vectors(tmp_path / "a.bin")


def test_a_file_of_many_chunks_keeps_its_order_and_its_line_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr("polyevent.lexicon.vectors.vector_files.CHUNK_VALUES", 6)
    text = "".join(f"w{n} {n} -{n}\n" for n in range(10))
    words, matrix = read(tmp_path, text)
    assert (words, matrix.tolist()) == ([f"w{n}" for n in range(10)], [[n, -n] for n in range(10)])
    with pytest.raises(PolyeventError, match=r"a\.vec:11: 'x' is not"):
        read(tmp_path, text + "w 1 x\n")
    with pytest.raises(PolyeventError, match="'w' holds NaN or infinity"):
        read(tmp_path, text + "w 1 -inf\n")
