"""Folders, archives, and the limits on what is read."""

import gzip
import io
import subprocess
import sys
import tarfile
import zipfile

import pytest

STORY = {
    "corpus/train/a.txt": "He died.",
    "corpus/train/a.ann": "T1\tDie 3 7\tdied\nE1\tDie:T1\n",
    "corpus/b.txt": "Calm.",
}
DIED = [(3, 7, "died", "Die")]


def packed(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
    else:
        with tarfile.open(path, "w:gz") as archive:
            for name, text in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
    return path


@pytest.fixture(params=["c.zip", "c.tar.gz"])
def archive(request, tmp_path):
    return tmp_path / request.param


def test_an_archive_or_a_part_of_it(archive, spans, refusal):
    packed(archive, STORY | {"__MACOSX/corpus/._b.txt": "x", "corpus/README.txt": "About."})
    assert spans(archive) == [None, DIED]
    assert spans(archive / "train") == spans(archive / "corpus/train") == spans(archive / "train/a.ann") == [DIED]
    assert "not in the archive, which holds" in refusal(archive / "dev")


@pytest.mark.parametrize("name", ["../a.txt", "/a.txt", "x/../../a.txt", "..\\a.txt", "C:\\a.txt"])
def test_escaping_paths_are_refused(name, archive, refusal):
    assert "points outside the archive" in refusal(packed(archive, {name: "x"}))


def test_links_in_a_tar_are_refused(tmp_path, refusal):
    with tarfile.open(tmp_path / "c.tar", "w") as archive:
        link = tarfile.TarInfo("a.txt")
        link.type, link.linkname = tarfile.SYMTYPE, "b.txt"
        archive.addfile(link)
    assert "is a link" in refusal(tmp_path / "c.tar")


@pytest.mark.parametrize("size", [-5000, 2**50, 2**80])
@pytest.mark.parametrize("kind", [tarfile.XHDTYPE, tarfile.REGTYPE])
def test_a_tar_header_with_an_absurd_size(kind, size, saved, refusal):
    header = tarfile.TarInfo("a.txt")
    header.type, header.size = kind, size
    path = saved("c.tar", header.tobuf(tarfile.GNU_FORMAT) + bytes(2048))
    assert refusal(path).startswith(f"{path}: ")


def test_a_cut_archive_is_refused(archive, refusal):
    archive.write_bytes(packed(archive, STORY).read_bytes()[:-30])
    assert "Get the file again" in refusal(archive)


def test_gzip(samples, saved, loaded, refusal):
    content = gzip.compress((samples / "minion.json").read_bytes())
    assert loaded(saved("a.json.GZ", content)) == loaded(samples / "minion.json")
    assert "cut short" in refusal(saved("b.json.gz", content[:-9]))


def test_a_loop_of_links_is_walked_once(saved, tmp_path, loaded):
    saved("a/b.txt", "x")
    (tmp_path / "a/back").symlink_to(tmp_path)
    assert [d.id for d in loaded(tmp_path)] == ["b"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_hostile_input_is_refused_under_a_memory_cap(saved, tmp_path):
    def gigabyte(head, filler):
        return gzip.compress(head) + gzip.compress(filler * ((1 << 22) // len(filler))) * 256

    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    with (
        zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("a.txt", "w") as out,
    ):
        for _ in range(130):
            out.write(bytes(1 << 20))
    secret = saved("secret", "x")
    cases = {
        tmp_path / "bomb.zip": "unpacks to over",
        saved("bomb.tar.gz", gigabyte(b"", b"\0")): "unpacks to over",
        saved("line.jsonl.gz", gigabyte(b'{"text": "', b"a")): "one record of over",
        saved("array.json.gz", gigabyte(b'[{"text": "', b"a")): "one record of over",
        saved("long.txt.gz", gigabyte(b"", b"a")): "unpacks to over",
        saved("quote.csv.gz", gigabyte(b'text\n"', b"a" * 255 + b"\n")): "is a quote left open?",
        saved("deep.jsonl", '{"text": "a", "x": ' + "[" * 100_000): "nested too deeply",
        saved("deep.json", "[" * 100_000): "nested too deeply",
        saved("deep.tml", "<TimeML>" + "<s>" * 100_000): "over 100 levels",
        saved("laughs.tml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><TimeML>&e11;</TimeML>'): "is not expanded",
        saved("file.tml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret}">]><TimeML>&e;</TimeML>'): "is not expanded",
    }
    code = (
        "import resource, sys\nresource.setrlimit(resource.RLIMIT_AS, (700 << 20, 700 << 20))\n"
        "from polyevent.cli import main\nfor path in sys.argv[1:]: main(['convert', path, '-'])"
    )
    run = subprocess.run([sys.executable, "-c", code, *cases], capture_output=True, text=True, check=True)
    for line, (path, message) in zip(run.stderr.splitlines(), cases.items(), strict=True):
        assert line.startswith(f"polyevent: error: {path}") and message in line
