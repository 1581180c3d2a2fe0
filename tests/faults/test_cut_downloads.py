"""Each publisher's download, from a server on loopback that fails in each way."""

import hashlib
import json
import socket
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from polyevent.detectors.maxent.resources.databases import Database
from polyevent.errors import PolyeventError
from polyevent.io import downloads
from polyevent.lexicon.vectors import fasttext

BODY = b"2 2\ndied 0.25 0.75 \nthere 0.5 0.125 \n"
SHA256 = hashlib.sha256(BODY).hexdigest()


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        fault, body = self.server.fault, BODY
        if fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            return
        if self.path.endswith(".json"):
            model = {"model": {"md5": hashlib.md5(BODY).hexdigest()}}
            entry = dict.fromkeys(("tokenize", "pos", "lemma", "depparse"), model)
            entry["packages"] = {"default_fast": dict.fromkeys(entry, "model")}
            body = json.dumps({"url": self.server.url + "/{lang}/{filename}", "es": entry}).encode()
        self.send_response(fault if isinstance(fault, int) else 200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[:-3] if fault == "cut" and body == BODY else body)  # inside the last number

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("POLYEVENT_CACHE", str(tmp_path))
        monkeypatch.delenv("POLYEVENT_MIRROR", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def corpus(url, monkeypatch):
    monkeypatch.setattr(downloads, "HOST", url)
    monkeypatch.setattr(downloads, "pins", lambda: {"muse/a.txt": downloads.Pin("owner/name", "abc", "a.txt", SHA256)})
    return downloads.fetch("muse/a.txt")


def vectors(url, monkeypatch):
    monkeypatch.setattr(fasttext, "HOST", url)
    return fasttext.published_vectors("en", 2)


def parser(url, monkeypatch):
    from stanza.resources import common

    from polyevent.parsing.published import published_models

    monkeypatch.setattr(common, "DEFAULT_RESOURCES_URL", url)
    monkeypatch.setattr(common, "DEFAULT_MODEL_DIR", str(downloads.cache_folder()))
    return max(published_models("es", "1.0").paths.values())


@pytest.mark.parametrize(("fault", "status"), [("cut", 75), ("reset", 75), (503, 75), (429, 75), (404, 1), (403, 1)])
@pytest.mark.parametrize("download", [corpus, vectors, parser])
def test_a_failure_keeps_nothing_and_tells_whether_to_try_again(server, tmp_path, monkeypatch, download, fault, status):
    server.fault = fault
    with pytest.raises(PolyeventError) as failure:
        download(server.url, monkeypatch)
    assert failure.value.status == status
    assert "\n" not in str(failure.value)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
    server.fault = None
    assert download(server.url, monkeypatch).read_bytes() == BODY


@pytest.mark.parametrize(("fault", "sha256", "status"), [("cut", SHA256, 75), (None, "0" * 64, 1)], ids=["cut", "hash"])
def test_a_whole_file_with_another_hash_is_not_worth_a_second_try(server, tmp_path, fault, sha256, status):
    server.fault = fault
    with pytest.raises(PolyeventError, match="apt install") as failure:
        Database("words", f"{server.url}/words.zip", sha256, "words", tmp_path / "absent", "").read("a")
    assert failure.value.status == status
