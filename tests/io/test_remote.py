import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from polyevent import PolyeventError, corpora
from polyevent.corpora.listing import list_sources
from polyevent.io.remote import is_url, redact_url


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("s3://key:se/cr+et@bucket/a?.jsonl", "s3://key:***@bucket/a?.jsonl"),
        ("zip://a.txt::https://example.org/a.zip?signature=secret", "zip://a.txt::https://example.org/a.zip"),
        ("abfs://container@account/a", "abfs://container@account/a"),
        ("http://example.org:8080/a@b", "http://example.org:8080/a@b"),
    ],
)
def test_secrets_are_not_shown(url, shown):
    assert (is_url(url), redact_url(url)) == (True, shown)


@pytest.fixture
def web(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_signed_link_is_read_and_its_signature_never_shown(web, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "Calm."}\n{oops\n')
    documents = corpora.read(f"{web}/a.jsonl?signature=secret")
    assert next(documents).text == "Calm."
    for rest, start in (
        (documents, "a.jsonl:2: not JSON"),
        (corpora.read(f"{web}/b.jsonl?signature=secret"), "b.jsonl: "),
    ):
        with pytest.raises(PolyeventError, match=f"^{web}/{start}") as refusal:
            next(rest)
        assert "secret" not in str(refusal.value)


def test_a_size_alone_is_not_taken_to_show_that_a_file_is_unchanged(web, tmp_path):
    (tmp_path / "a.txt").write_text("Calm.")
    assert list_sources(f"{web}/a.txt")[0][0].stamp is None
