"""The application in this process, with a model that waits until it is told to go on."""

import asyncio
import threading

import httpx
import pytest

from polyevent.detectors.card import Card
from polyevent.detectors.tagger import Tagger
from polyevent.service import limits
from polyevent.service.app import create_app
from polyevent.service.following import FollowedModel

LONG = "wait " * (limits.SHORT_BODY // 4)


class Waiting(Tagger):
    def __init__(self):
        super().__init__(Card(method="encoder", source="en", targets=[], types=["Die"]))
        self.batches, self.busy, self.go = [], threading.Event(), threading.Event()

    def find(self, passages, lang):
        self.batches.append(texts := [passage.text for passage in passages])
        if texts[0].startswith("wait"):
            self.busy.set()
            assert self.go.wait(30)
        if "secret" in texts:
            raise ValueError(texts)
        return [[] for _ in passages]


@pytest.fixture
def model():
    return Waiting()


@pytest.fixture
def while_busy(model, tmp_path):
    """Gives the statuses of requests that are sent, in turn, while the model works on `first`."""
    transport = httpx.ASGITransport(create_app(FollowedModel(str(tmp_path), lambda: model)))

    async def send(first, texts, answered_early):
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:

            def post(text):
                return asyncio.create_task(client.post("/tag", json={"documents": [{"text": text}], "lang": "en"}))

            requests = [post(first)]
            await asyncio.to_thread(model.busy.wait)
            for text in texts:
                requests.append(post(text))
                await asyncio.sleep(0.05)
            await asyncio.wait_for(asyncio.gather(*(requests[number] for number in answered_early)), 20)
            model.go.set()
            answers = [*await asyncio.gather(*requests), await post(first)]
            return [answer.status_code for answer in answers]

    return lambda first, *texts, answered_early=(): asyncio.run(send(first, texts, answered_early))


def test_requests_that_waited_are_one_batch(while_busy, model):
    assert while_busy("wait", "a", "b", "c") == [200] * 5
    assert ["a", "b", "c"] in model.batches


def test_a_request_that_fails_spares_its_batch_and_is_not_quoted(while_busy, caplog):
    assert while_busy("wait", "a", "secret", "c") == [200, 200, 500, 200, 200]
    assert "ValueError" in caplog.text
    assert "secret" not in caplog.text


def test_a_short_request_does_not_wait_for_a_long_one(while_busy):
    assert while_busy(LONG, "a", answered_early=[1]) == [200] * 3


@pytest.mark.parametrize(
    ("limit", "value", "text"),
    [("MAX_REQUESTS", 2, "wait"), ("MAX_WAIT", 0.01, "wait"), ("MAX_LONG_BODIES", 2.5 * len(LONG), LONG)],
    ids=["requests", "wait", "bytes"],
)
def test_overload_is_refused_at_once_and_passes(while_busy, monkeypatch, limit, value, text):
    monkeypatch.setattr(limits, limit, value)
    assert while_busy(text, text, text, answered_early=[2]) == [200, 200, 503, 200]
