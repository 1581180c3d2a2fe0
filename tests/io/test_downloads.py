import gzip
import hashlib
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from polyevent import PolyeventError
from polyevent.io import downloads

NAME = "muse/en-xx.txt.gz"
BODY = b"die morir\n" * 100
SHA256 = hashlib.sha256(BODY).hexdigest()


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Publisher)
    server.asked, server.status, server.body = [], 200, BODY
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(downloads, "pins", lambda: {NAME: downloads.Pin("owner/repo", "abc", "d/en-xx.txt", SHA256)})
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("POLYEVENT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("POLYEVENT_MIRROR", raising=False)
    downloads._announce_licence.cache_clear()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def mirror(server, tmp_path, monkeypatch):
    monkeypatch.setenv("POLYEVENT_MIRROR", str(tmp_path / "mirror"))
    (tmp_path / "mirror/muse").mkdir(parents=True)
    yield tmp_path / "mirror"
    assert server.asked == []


def test_a_file_is_downloaded_once_and_named_for_its_content(server, tmp_path, caplog, capsys):
    path = downloads.fetch(NAME)
    assert downloads.fetch(NAME) == path == tmp_path / "cache/muse/en-xx.txt"
    assert path.read_bytes() == BODY
    assert server.asked == ["/owner/repo/abc/d/en-xx.txt"]
    assert caplog.text.count("CC BY-NC 4.0") == 1
    out, err = capsys.readouterr()
    assert out == "" and "100%" in err


def test_a_damaged_copy_is_replaced(server):
    downloads.fetch(NAME).write_bytes(b"cut")
    assert downloads.fetch(NAME).read_bytes() == BODY


@pytest.mark.parametrize(
    ("status", "body", "problem"), [(404, BODY, "404"), (200, BODY.upper(), "sha256"), (200, BODY[:9], "failed")]
)
def test_a_failed_download_leaves_nothing(server, tmp_path, status, body, problem):
    server.status, server.body = status, body
    with pytest.raises(PolyeventError, match=f"{problem}.*POLYEVENT_MIRROR"):
        downloads.fetch(NAME)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_url_with_no_hash_arrives_whole_or_not_at_all(server):
    url = f"{downloads.HOST}/wiki.xx.vec"
    server.body = BODY[:9]
    with pytest.raises(PolyeventError, match="failed"):
        downloads.fetch_url(url)
    server.body = BODY
    path = downloads.fetch_url(url)
    assert (path.name, path.read_bytes()) == ("wiki.xx.vec", BODY)
    assert downloads.fetch_url(url, SHA256) == path
    assert len(server.asked) == 2


def test_a_cache_that_cannot_be_written(server, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(PolyeventError, match="POLYEVENT_CACHE"):
        downloads.fetch(NAME)


def test_an_unpinned_name_lists_the_choices(server):
    with pytest.raises(PolyeventError, match=r"choose from en-xx\.txt\.gz"):
        downloads.fetch("muse/en-yy.txt.gz")


@pytest.mark.parametrize(
    ("name", "content"), [(NAME, gzip.compress(BODY)), ("muse/en-xx.txt", BODY)], ids=["gz", "txt"]
)
def test_a_mirror_holds_a_file_gzipped_or_as_published(mirror, caplog, name, content):
    (mirror / name).write_bytes(content)
    assert downloads.fetch(NAME) == mirror / name
    assert "differs" not in caplog.text


def test_a_changed_mirror_file_is_used_with_one_warning(mirror, caplog):
    (mirror / NAME).write_bytes(gzip.compress(b"other"))
    assert downloads.fetch(NAME) == downloads.fetch(NAME) == mirror / NAME
    assert caplog.text.count("differs from the pinned file") == 1


def test_a_mirror_may_hold_unpinned_files(mirror):
    name = "muse/en-yy.txt.gz"
    assert not downloads.is_available(name)
    (mirror / name).write_bytes(gzip.compress(BODY))
    assert downloads.is_available(name) and not downloads.is_pinned(name)
    assert downloads.fetch(name) == mirror / name


def test_a_mirror_is_never_made_up_for_by_a_download(mirror):
    with pytest.raises(PolyeventError, match=r"en-xx\.txt\.gz: not in the mirror"):
        downloads.fetch(NAME)
    with pytest.raises(PolyeventError, match=r"vectors.wiki\.xx\.vec: not in the mirror"):
        downloads.fetch_url(f"{downloads.HOST}/wiki.xx.vec")


def test_the_pins_match_the_public_data(public_data, monkeypatch, caplog):
    monkeypatch.setenv("POLYEVENT_MIRROR", str(public_data))
    downloads._compare_with_pin.cache_clear()
    assert [downloads.fetch(name) for name in downloads.pins() if (public_data / name).exists()]
    assert "differs" not in caplog.text


def test_the_settings_are_light_to_import():
    code = "import sys, polyevent.corpora.ingest.settings;"
    code += "print({'pooch', 'requests', 'pyarrow', 'numpy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
