"""What a reader is told when a web server or an S3 store on loopback fails."""

import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pytest
import s3fs

import polyevent
from polyevent import PolyeventError, TransientError, corpora

BODY = b'{"text": "Calm."}\n' * 100
FOLDERS = (
    b"<ListBucketResult><KeyCount>1</KeyCount>"
    b"<CommonPrefixes><Prefix>news/day/</Prefix></CommonPrefixes></ListBucketResult>"
)


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body, length=None):
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        self.server.behaviour(self)

    do_HEAD = do_PUT = do_GET

    def log_message(self, *arguments):
        pass


def failing(status, code="Failure"):
    return lambda request: request.answer(status, f"<Error><Code>{code}</Code><Message>No.</Message></Error>".encode())


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        for key in [key for key in os.environ if key.startswith("AWS_")]:
            monkeypatch.delenv(key)
        variables = {"ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": "dummy", "ENDPOINT_URL": server.url}
        variables |= {"EC2_METADATA_DISABLED": "true", "DEFAULT_REGION": "us-east-1", "MAX_ATTEMPTS": "1"}
        for key, value in (variables | {"CONFIG_FILE": os.devnull, "SHARED_CREDENTIALS_FILE": os.devnull}).items():
            monkeypatch.setenv(f"AWS_{key}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(s3fs.S3FileSystem, "retries", 1)
        s3fs.S3FileSystem.clear_instance_cache()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
        s3fs.S3FileSystem.clear_instance_cache()


def failure(action):
    with pytest.raises(PolyeventError) as raised:
        action()
    return isinstance(raised.value, TransientError), "not found" in str(raised.value)


@pytest.mark.parametrize("status", [403, 404, 408, 429, 500, 503])
def test_only_404_is_not_found_and_a_busy_server_is_transient(server, status):
    server.behaviour = failing(status, "NoSuchBucket" if status == 404 else "Failure")
    expected = (status not in (403, 404), status == 404)
    for url in (f"{server.url}/a.jsonl", f"{server.url}/*.jsonl", "s3://bucket/a.jsonl"):
        assert failure(lambda url=url: list(corpora.read(url))) == expected
    assert failure(lambda: polyevent.load(f"{server.url}/model")) == expected


@pytest.mark.parametrize(("status", "code"), [(503, "SlowDown"), (400, "RequestTimeout"), (400, "Throttling")])
def test_a_throttled_upload_is_transient(server, status, code):
    server.behaviour = failing(status, code)
    assert failure(lambda: corpora.write([], "s3://bucket/a.jsonl")) == (True, False)


@pytest.mark.parametrize("behaviour", [lambda request: None, lambda request: request.answer(200, BODY[:90], len(BODY))])
def test_a_cut_connection_is_transient(server, behaviour):
    server.behaviour = behaviour
    for url in (f"{server.url}/a.jsonl", "s3://bucket/a.jsonl"):
        assert failure(lambda url=url: list(corpora.read(url))) == (True, False)


def test_a_timeout_is_transient(server, monkeypatch):
    server.behaviour = lambda request: time.sleep(0.5)
    monkeypatch.setitem(fsspec.config.conf, "http", {"timeout": 0.1})
    assert failure(lambda: list(corpora.read(f"{server.url}/a.jsonl"))) == (True, False)


def test_a_glob_does_not_pass_over_a_folder_whose_listing_was_throttled(server):
    def behaviour(request):
        if "day" in request.path:
            failing(503, "SlowDown")(request)
        elif request.command == "HEAD":
            request.answer(404, b"")
        else:
            request.answer(200, b"<ListBucketResult/>" if "%2A" in request.path else FOLDERS)

    server.behaviour = behaviour
    assert failure(lambda: list(corpora.read("s3://bucket/news/*/*.jsonl"))) == (True, False)
