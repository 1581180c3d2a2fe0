import gzip
import re
import shutil

import pytest
import torch

from polyevent.parsing import parser_files, training


def weights(folder):
    checkpoints = [torch.load(path, weights_only=True) for path in parser_files(str(folder), "zh")]
    return torch.cat([tensor.flatten() for checkpoint in checkpoints for tensor in checkpoint["model"].values()])


def test_the_command_adds_one_language_and_one_seed_gives_one_result(cli, treebanks, models, tmp_path):
    packed = tmp_path / "zh.conllu.gz"
    packed.write_bytes(gzip.compress(treebanks["zh"].read_bytes()))
    folder = tmp_path / "my parsers"
    shutil.copytree(models / "es", folder / "es")
    spanish = [path.read_bytes() for path in parser_files(str(folder), "es")]
    results = []
    for seed in (1, 2, 1):
        status, out, err = cli(
            "train-parser", "--lang", "ZH", "-o", folder, packed, "--effort", 0.005, "--seed", seed, "--test", packed
        )
        assert status == 0
        assert re.fullmatch(r"tokens [\d.]+  sentences [\d.]+  UPOS [\d.]+  UAS [\d.]+  LAS [\d.]+\n", out)
        assert "zh: 4 sentences, 20 words" in err
        results.append(weights(folder))
    assert torch.equal(results[0], results[2])
    assert not torch.equal(results[0], results[1])
    assert sorted(path.name for path in folder.iterdir()) == ["es", "zh"]
    assert [path.read_bytes() for path in parser_files(str(folder), "es")] == spanish


def test_an_interrupted_training_leaves_the_old_models(cli, treebanks, models, tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    shutil.copytree(models / "zh", tmp_path / "zh")
    monkeypatch.setattr(training.tagger, "main", interrupt)
    assert cli("train-parser", "--lang", "zh", "-o", tmp_path, treebanks["zh"], "--effort", 0.005)[0] == 130
    assert [path.name for path in tmp_path.iterdir()] == ["zh"]
    assert torch.equal(weights(tmp_path), weights(models))


def test_one_word_is_enough_to_train_on(cli, tmp_path):
    (tmp_path / "a.conllu").write_text("1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_")
    status, out, _ = cli(
        "train-parser",
        "--lang=en",
        "-o",
        tmp_path,
        tmp_path / "a.conllu",
        "--effort=0.01",
        "--test",
        tmp_path / "a.conllu",
    )
    assert (status, out.split()[-2:]) == (0, ["LAS", "100.0"])


def test_models_hold_no_local_paths(models, tmp_path_factory):
    place = str(tmp_path_factory.getbasetemp().parent).encode()
    assert [path for path in parser_files(str(models), "es") if place in path.read_bytes()] == []


def test_a_folder_of_other_files_is_not_replaced(cli, treebanks, tmp_path):
    (tmp_path / "es").mkdir()
    (tmp_path / "es/notes.txt").touch()
    status, _, err = cli("train-parser", "--lang", "es", "-o", tmp_path, treebanks["es"])
    assert (status, (tmp_path / "es/notes.txt").exists()) == (1, True)
    assert "holds notes.txt, which training would delete" in err


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--lang=../x", "--lang is '../x'"),
        ("--effort=0", "--effort is 0.0"),
        ("--effort=nan", "--effort is nan"),
        ("--seed=-1", "--seed is -1"),
        ("--test=absent.conllu", "absent.conllu: No such file"),
    ],
)
def test_a_bad_option_stops_before_training(cli, treebanks, tmp_path, option, message):
    status, _, err = cli("train-parser", "--lang", "es", "-o", tmp_path, treebanks["es"], option)
    assert (status, list(tmp_path.iterdir())) == (1, [])
    assert message in err


def test_a_treebank_of_long_sentences_is_enough_too(cli, tmp_path):
    words = (f"{n}\tword\tword\tNOUN\t_\t_\t{n - 1}\t{'dep' if n > 1 else 'root'}\t_\t_\n" for n in range(1, 31))
    (tmp_path / "a.conllu").write_text(("".join(words) + "\n") * 3)
    status, _, err = cli("train-parser", "--lang=en", "-o", tmp_path, tmp_path / "a.conllu", "--effort=0.005")
    assert status == 0
    assert "the tokenizer learns from 1 of 3 sentences: those of at most 149 characters" in err
