"""The real command, over loopback."""

import json
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from polyevent.service import limits
from polyevent.workspace.versions import add_version

TOKEN = "only-for-this-test"
FEED = [
    {"text": "José murió hoy.", "lang": "es", "id": 7, "source": {"big": 2**70}},
    {"Text": "ELLA BOMBARDEÓ ALLÍ.\r\n🎤 Él murió."},
    {"text": "She died.", "language": "English", "id": 7, "triggers": [{"start": 0}]},
    {"text": "Er ist gestern in seinem Haus gestorben, sagte die Polizei.", "lang": "de"},
    {"text": None},
    {"text": "José murió hoy.", "lang": "es", "id": 7},
    {"title": "no text"},
]


def tagged_by_command(cli, model, records, folder):
    (folder / "documents").write_text("".join(json.dumps(record) + "\n" for record in records))
    status, out, _ = cli("tag", "--model", model, folder / "documents", "--from", "jsonl")
    assert status == 0
    return [json.loads(line) for line in out.replace(f"{folder}/", "").splitlines()]


def test_an_answer_is_what_the_command_writes(service, distilled, cli, tmp_path):
    answer = service.tag(*FEED).json()["documents"]
    assert answer == tagged_by_command(cli, distilled.folder / "models/fast", FEED, tmp_path)
    assert [trigger["text"] for trigger in answer[0]["triggers"]] == ["murió"]
    assert service.tag().json() == {"documents": []}


def test_requests_that_arrive_together_get_what_each_would_alone(serve, trained, cli, tmp_path):
    records, service = trained.read("es.dev.jsonl"), serve(trained.model)
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda record: service.tag(record).json()["documents"][0], records))
    expected = tagged_by_command(cli, trained.model, records, tmp_path)
    if "liu2019" in (trained.model / "card.json").read_text():  # in torch, a batch can change a score's last digit
        for trigger in (trigger for document in answers + expected for trigger in document["triggers"]):
            del trigger["score"]
    assert answers == expected


def test_a_request_may_give_a_language_and_a_threshold(service):
    (document,) = service.tag("murió", lang="ES").json()["documents"]
    assert (document["lang"], len(document["triggers"])) == ("es", 1)
    assert service.tag("murió", lang="es", threshold=1).json()["documents"][0]["triggers"] == []


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b'{"documents": [', 400, "not JSON"),
        (b'{"documents": [{"text": "caf\xe9"}]}', 400, "not JSON in UTF-8"),
        (b'{"documents": [{"text": "\\ud83d"}]}', 400, "not JSON"),
        (b"[" * 100_000, 400, "nested too deeply"),
        (b"[]", 422, "The body"),
        (b'{"text": "a"}', 422, "documents: Field required"),
        (b'{"documents": [], "treshold": 0.5}', 422, "treshold"),
        (b'{"documents": [], "threshold": 50}', 422, "threshold"),
        (b'{"documents": [], "lang": "fr"}', 422, "knows only en, es"),
        (b'{"documents": ["a"]}', 422, "documents:1: a record is"),
        (b'{"documents": [{"text": 5}]}', 422, "documents:1: the text is 5"),
        (b'{"documents": [%b{}]}' % (b"{}," * limits.MAX_DOCUMENTS), 413, "10,000 documents"),
        (b" " * (limits.MAX_BODY + 1), 413, "4,194,304 bytes"),
        (iter([b" " * (1 << 20)] * 5), 413, "4,194,304 bytes"),
    ],
    ids=range(14),
)
def test_a_bad_request_is_refused_with_its_cause(service, body, status, message):
    answer = service.client.post("/tag", content=body)
    assert answer.status_code == status
    assert message in answer.json()["detail"]
    assert service.tag("José murió.").status_code == 200


def test_metrics_count_and_neither_they_nor_the_log_hold_text(service):
    service.tag("Zanzíbar murió.", {"text": ["Zanzíbar"]}, lang="es")
    service.client.get("/Zanzíbar?text=Zanzíbar")
    metrics = service.client.get("/metrics").text
    assert 'polyevent_events_total{type="Life:Die"}' in metrics
    assert 'polyevent_request_seconds_count{path="other",status="404"} 1.0' in metrics
    assert service.client.get("/health").json()["model"] in metrics
    assert "Zanz" not in metrics + service.log.read_text()


def test_without_a_token_only_loopback_is_served(service, cli, monkeypatch):
    assert service.client.get("/metrics", headers={"Host": "rebound.example"}).status_code == 403
    monkeypatch.delenv("POLYEVENT_TOKEN", raising=False)
    status, _, error = cli("serve", "--model", "unread", "--host", "0.0.0.0")
    assert (status, "needs a token" in error) == (1, True)
    monkeypatch.setenv("POLYEVENT_TOKEN", "short")
    assert "under 16 characters" in cli("serve", "--model", "unread")[2]


def test_a_port_that_is_taken_is_reported(service, cli):
    status, _, error = cli("serve", "--model", "unread", "--port", httpx.URL(service.url).port)
    assert (status, "Change --host or --port" in error) == (1, True)


def test_a_token_guards_all_but_health(serve, distilled):
    client = serve(distilled.folder / "models/fast", TOKEN).client
    assert client.get("/health").status_code == 200
    for path in ("/", "/docs", "/openapi.json", "/metrics", "/tag", "/predict"):
        assert client.get(path).status_code == client.post(path, auth=("user", TOKEN[:-1])).status_code == 401
    assert client.get("/metrics", headers={"Authorization": b"Basic \xff"}).status_code == 401
    assert client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert client.get("/metrics", auth=("anyone", TOKEN)).status_code == 200


def test_it_follows_a_published_folder_without_failing_a_request(serve, distilled, tmp_path):
    source, published = shutil.copytree(distilled.folder / "models/fast", tmp_path / "fast"), tmp_path / "published"

    def publish(name, content):
        (source / name).write_bytes(content)
        add_version(published, {"fast": source}, {}, lambda: None)

    publish("note.txt", b"first")
    service, stop, names = serve(published / "current/fast"), threading.Event(), []

    def ask():
        while not stop.wait(0.01):
            names.append(service.tag("José murió.").raise_for_status().json()["documents"][0]["polyevent_model"])

    with ThreadPoolExecutor() as pool:
        first, asking = service.client.get("/health").json()["model"], pool.submit(ask)
        try:
            publish("note.txt", b"second")
            second = service.wait_for(r"Now serving (\S+)\.")[1]
            publish("student.safetensors", b"damaged")
            service.wait_for(f"Still serving {second}")
        finally:
            stop.set()
        asking.result()
    assert list(dict.fromkeys(names)) == [first, second]
    assert "polyevent_failed_loads_total 1.0" in service.client.get("/metrics").text


def test_sigterm_lets_a_request_finish(serve, distilled):
    service, body = serve(distilled.folder / "models/fast"), json.dumps({"documents": FEED[:1]}).encode()
    with socket.create_connection(("127.0.0.1", httpx.URL(service.url).port)) as connection:
        connection.sendall(b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(body))
        while "polyevent_requests_in_progress 2.0" not in service.client.get("/metrics").text:
            pass
        service.process.terminate()
        with pytest.raises(httpx.TransportError):  # it has stopped listening
            while not threading.Event().wait(0.05):
                service.client.get("/health")
        connection.sendall(body)
        assert b"Life:Die" in connection.makefile("rb").read()
    assert service.process.wait(30) == 0


def test_the_page_and_the_docs_work_offline(service, chromium):
    page, urls = chromium.new_page(), []

    def only_the_service(route):
        urls.append(route.request.url)
        route.continue_() if route.request.url.startswith(f"{service.url}/") else route.abort()

    page.route("**/*", only_the_service)
    page.goto(service.url)
    page.fill("textarea", text := "\nJosé murió hoy. </textarea><b>Ella</b> durmió.")
    page.fill("#lang", "es")
    page.click("button")
    assert page.locator("mark").all_inner_texts() == ["murió"]
    assert "<b>Ella</b>" in page.inner_text("section")
    assert page.input_value("textarea") == text
    page.fill("#lang", "fr")
    page.click("button")
    assert "knows only en, es" in page.inner_text("[role=alert]")
    page.click("text=The API")
    page.click("[data-path='/tag']")
    page.wait_for_selector("text=El ministro")
    assert [url for url in urls if not url.startswith(f"{service.url}/")] == []
    page.close()
