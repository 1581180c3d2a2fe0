import json

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def files(tmp_path):
    random = np.random.default_rng(0)
    source, turn = random.normal(size=(200, 10)), np.linalg.qr(random.normal(size=(10, 10)))[0]
    for name, matrix in (("s", source), ("t", source @ turn)):
        rows = (f"{name}{number} {' '.join(map(str, row))}\n" for number, row in enumerate(matrix))
        (tmp_path / name).write_text("".join(rows))
    for name, numbers in (("first", range(100)), ("second", range(50, 150)), ("test", range(90, 170))):
        (tmp_path / name).write_text("".join(f"s{number} t{number}\n" for number in numbers))
    return tmp_path


def test_test_words_leave_the_merged_dictionaries(cli, files):
    lists = ["--dictionary", files / "first", "--dictionary", files / "second", "--test", files / "test"]
    status, out, _ = cli("align", files / "s", files / "t", *lists, "--json", "-o", files / "c.parquet")
    figures, best = json.loads(out), pd.read_parquet(files / "c.parquet").query("rank == 1")
    assert (status, figures["seed_pairs"], figures["test_words"], figures["p_at_1"]) == (0, 90, 80, 100)
    assert best["candidate"].tolist() == [f"t{number}" for number in range(200)]


def test_a_tenth_is_held_out_by_default(cli, files):
    figures = json.loads(cli("align", files / "s", files / "t", "--dictionary", files / "first", "--json")[1])
    assert (figures["seed_pairs"], figures["test_words"]) == (90, 10)


def test_a_backwards_dictionary_is_named_and_nothing_is_written(cli, files):
    status, out, err = cli(
        "align", files / "t", files / "s", "--dictionary", files / "first", "-o", files / "c.parquet"
    )
    assert (status, out, (files / "c.parquet").exists()) == (1, "", False)
    assert "first: the dictionary is the wrong way round" in err


@pytest.mark.parametrize(("lang", "least"), [("es", 70), ("zh", 60)])
def test_independently_trained_vectors_align(cli, public_data, lang, least):
    vectors = [public_data / f"vectors/ubilexat_{lang}-en.{side}.vec.gz" for side in ("en", lang)]
    lists = [public_data / f"muse/en-{lang}{split}.txt.gz" for split in ("", ".5000-6500")]
    figures = json.loads(cli("align", *vectors, "--dictionary", lists[0], "--test", lists[1], "--json")[1])
    assert least < figures["p_at_1"] < figures["p_at_5"] < 100
