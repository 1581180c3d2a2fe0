import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from polyevent import PolyeventError
from polyevent.io.files import atomic_output


def test_a_failed_write_leaves_the_old_folder_and_no_scratch(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "old").touch()
    with pytest.raises(KeyboardInterrupt), atomic_output(tmp_path / "model") as scratch:
        scratch.mkdir()
        raise KeyboardInterrupt
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model", "old"]


def test_writing_to_a_link_writes_the_file_that_it_leads_to(tmp_path):
    (tmp_path / "file").write_text("old")
    (tmp_path / "link").symlink_to("file")
    with atomic_output(tmp_path / "link") as scratch:
        scratch.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "file").read_text() == "new"


DYING = """
import os, sys
from pathlib import Path
from polyevent.io.files import atomic_output

def count(event, args):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir") and not (left := left - 1):
        os.kill(os.getpid(), 9)

for moment in range(1, 100):
    path = Path(str(moment), "model")
    path.mkdir(parents=True)
    for name in "ab":
        (path / name).write_text("old")
    if not os.fork():
        left = moment
        sys.addaudithook(count)
        with atomic_output(path) as scratch:
            scratch.mkdir()
            for name in "ab":
                (scratch / name).write_text("new")
        os._exit(0)
    if not os.wait()[1]:
        break
"""


def test_killed_at_any_moment_a_writer_leaves_a_whole_folder_for_the_next_to_find(tmp_path):
    subprocess.run([sys.executable, "-c", DYING], cwd=tmp_path, check=True)
    found = set()
    for path in (folder / "model" for folder in tmp_path.iterdir()):
        there = path.exists()
        with pytest.raises(KeyboardInterrupt), atomic_output(path):
            raise KeyboardInterrupt
        found.add((there, *(file.read_text() for file in path.iterdir())))
        assert {file.parent for file in path.parent.rglob("[ab]")} == {path}
    assert found == {(True, "old", "old"), (False, "old", "old"), (True, "new", "new")}


def test_an_interruption_between_the_two_renames_puts_the_old_folder_back(tmp_path, monkeypatch):
    (tmp_path / "model" / "old").mkdir(parents=True)
    monkeypatch.setattr(Path, "replace", mock.Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt), atomic_output(tmp_path / "model") as scratch:
        scratch.mkdir()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model", "old"]


@pytest.mark.parametrize("name", ["out", "[out]*", "🔥" * 63])
def test_a_living_writer_is_left_alone(tmp_path, name):
    with atomic_output(tmp_path / name) as first:
        first.write_text("first")
        with atomic_output(tmp_path / name) as second:
            second.write_text("second")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]


def test_every_file_reaches_the_disk_before_its_name_does(tmp_path, monkeypatch):
    path, flushed = tmp_path / "model", {}
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.update({os.fstat(descriptor).st_ino: path.exists()}))
    with atomic_output(path) as scratch:
        (scratch / "inner").mkdir(parents=True)
        (scratch / "inner" / "weights").touch()
    assert flushed == {file.stat().st_ino: file == tmp_path for file in (tmp_path, *tmp_path.rglob("*"))}


def test_a_full_disk_is_named_with_the_output_and_not_its_scratch(tmp_path):
    message = r"/model: not written \(No space left on device\)\. Make room"
    with (
        pytest.raises(PolyeventError, match=message),
        atomic_output(tmp_path / "model") as a,
        atomic_output(a / "weights"),
    ):
        raise Exception("Error while serializing: I/O error: No space left on device (os error 28)")
    assert list(tmp_path.iterdir()) == []
