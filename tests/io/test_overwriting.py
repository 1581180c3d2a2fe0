import contextlib
import os
import shutil
import stat
import zipfile
from pathlib import Path

import fsspec
import pytest

from polyevent import PolyeventError, corpora
from polyevent.io.files import atomic_output

RECORD = '{"id": "1", "lang": "es", "text": "Murió.", "triggers": [{"start": 0, "end": 5, "type": "Die"}]}\n'
FILES = {
    "c/a.jsonl": RECORD,
    "brat/story.txt": "Murió.",
    "brat/story.ann": "T1\tDie 0 5\tMurió\n",
    "en.vec": "died 1 0\nsang 0 1\n",
    "pairs.tsv": "died\tdied\nsang\tsang\n",
    "types.txt": "Die\n",
    "parsers/es/tokenize/bank.conllu": "1\tMurió\tmorir\tVERB\t_\t_\t0\troot\t_\t_\n\n",
}


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    Path("soft.jsonl").symlink_to("c/a.jsonl")
    Path("hard.jsonl").hardlink_to("c/a.jsonl")
    Path("outer").mkdir()
    Path("outer/linked").symlink_to("../c")
    with zipfile.ZipFile("c.zip", "w") as archive:
        archive.write("c/a.jsonl")
    Path("zipped.jsonl").symlink_to("c.zip")


@pytest.fixture
def refused(cli):
    def run(line):
        before = contents()
        status, _, err = cli(*line.format(here=Path.cwd()).split())
        return (status, "would write over an input" in err, contents()) == (1, True, before)

    return run


@pytest.mark.parametrize(
    "line",
    [
        "convert c/a.jsonl c/a.jsonl",
        "convert c c/a.jsonl",
        "convert outer c/a.jsonl",
        "convert c soft.jsonl",
        "convert c hard.jsonl",
        "convert soft.jsonl c/new/../a.jsonl",
        "convert c file://{here}/c/a.jsonl",
        "convert file://{here}/c/*.jsonl c/a.jsonl",
        "convert c.zip/c/a.jsonl zipped.jsonl",
        "convert brat/story.ann brat/story.txt",
        "convert brat/story.txt brat/story.ann --to jsonl",
        "convert brat/story.ann brat/story.txt --texts brat",
        "align en.vec en.vec --dictionary pairs.tsv -o en.vec",
        "align en.vec en.vec --dictionary pairs.tsv -o c/../pairs.tsv",
        "train-parser parsers/es/tokenize/bank.conllu --lang es -o parsers",
    ],
)
def test_an_output_may_not_be_an_input(refused, line):
    assert refused(line)


@pytest.mark.parametrize("words", ["c -o c/a.jsonl", "brat/story.txt outer -o hard.jsonl", "c -o model/card.json"])
def test_tag_spares_its_corpus_and_its_model(refused, distilled, words):
    shutil.copytree(distilled.folder / "models" / "fast", "model")
    assert refused(f"tag --model model {words}")


def test_redirected_standard_input_is_an_input(refused, monkeypatch):
    with Path("c/a.jsonl").open() as stream:
        monkeypatch.setattr("sys.stdin", stream)
        assert refused("convert - c/a.jsonl --from jsonl")
        assert refused("tag --model absent -o c/a.jsonl")


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("convert c -", "c/a.jsonl"),
        ("score c c", "c/a.jsonl"),
        ("score c c --types types.txt", "types.txt"),
        ("compare c c c", "c/a.jsonl"),
        ("inspect en.vec", "en.vec"),
        ("align en.vec en.vec --dictionary pairs.tsv", "pairs.tsv"),
    ],
)
def test_standard_output_may_not_be_appended_to_an_input(refused, line, output):
    with Path(output).open("a") as stream, contextlib.redirect_stdout(stream):
        assert refused(line)


@pytest.mark.parametrize("source", ["c/a.jsonl", "c", "c/*.jsonl", "**/a.jsonl"])
def test_python_does_not_write_over_the_remote_file_that_it_reads(source, tmp_path):
    root = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").pipe(f"{root}/c/a.jsonl", RECORD.encode())
    with pytest.raises(PolyeventError, match="would write over an input"):
        corpora.write((document for document in corpora.read(f"{root}/{source}")), f"{root}/c/a.jsonl")
    corpora.write(corpora.read(f"{root}/{source}"), f"{root}/b.jsonl")
    assert [document.text for document in corpora.read(f"{root}/b.jsonl")] == ["Murió."]


def test_other_outputs_are_written(cli):
    for line in ("brat/story.txt brat/story.jsonl", "brat/story.txt brat/story.jsonl", "c c/new.jsonl"):
        assert cli("convert", *line.split())[0] == 0


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("wanted", [0o600, 0o640, 0o444])
def test_a_replaced_file_keeps_its_mode(cli, wanted):
    (path := Path("types.txt")).chmod(wanted)
    assert (cli("convert", "c", path)[0], mode(path), "Murió" in path.read_text("utf-8")) == (0, wanted, True)


def test_a_replaced_folder_keeps_its_modes_and_is_made_in_private():
    (folder := Path("c")).chmod(0o700)
    (folder / "a.jsonl").chmod(0o600)
    with atomic_output(folder) as scratch:
        scratch.mkdir()
        (scratch / "a.jsonl").write_text("new")
        assert mode(scratch.parents[1]) == 0o700
    assert (mode(folder), mode(folder / "a.jsonl"), (folder / "a.jsonl").read_text()) == (0o700, 0o600, "new")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to any group")
def test_a_replaced_file_keeps_its_group(cli):
    os.chown("types.txt", -1, 4321)
    assert (cli("convert", "c", "types.txt")[0], Path("types.txt").stat().st_gid) == (0, 4321)
