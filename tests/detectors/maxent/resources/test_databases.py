import bz2
import shutil
from dataclasses import replace

import pytest

from polyevent import PolyeventError
from polyevent.detectors.maxent.resources.databases import UNIHAN, WORDNET


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYEVENT_MIRROR", str(tmp_path / "mirror"))
    return tmp_path / "mirror"


@pytest.mark.parametrize(
    ("database", "archive", "form", "member"),
    [(UNIHAN, "unihan/Unihan", "zip", "a.txt"), (WORDNET, "wordnet/WNdb-3.0", "gztar", "dict/a.txt")],
)
def test_the_publishers_archive_is_read_from_the_mirror(tmp_path, mirror, database, archive, form, member):
    (tmp_path / "files" / member).parent.mkdir(parents=True)
    (tmp_path / "files" / member).write_text("打", encoding="utf-8")
    shutil.make_archive(str(mirror / archive), form, tmp_path / "files")
    assert database.read("a.txt") == "打"
    with pytest.raises(PolyeventError, match=r"b\.txt cannot be read"):
        database.read("b.txt")


def test_the_systems_copy_serves_where_the_mirror_has_none(tmp_path, mirror):
    (tmp_path / "a.txt.bz2").write_bytes(bz2.compress(b"codes"))
    assert replace(UNIHAN, installed=tmp_path / "a.txt*").read("a.txt") == "codes"


def test_a_missing_database_names_each_remedy(tmp_path, mirror):
    with pytest.raises(PolyeventError, match=r"not in the mirror.*princeton\.edu.*apt install wordnet-base"):
        replace(WORDNET, installed=tmp_path / "none*").read("data.noun")
