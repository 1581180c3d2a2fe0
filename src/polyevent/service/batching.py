"""Requests that arrive while the model is busy are tagged together. None waits for a batch to fill."""

import asyncio
import itertools
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from polyevent.detectors.model_hash import with_model_name
from polyevent.detectors.tagger import Tagger
from polyevent.document import Document
from polyevent.service import limits
from polyevent.service.following import FollowedModel
from polyevent.service.metrics import Metrics

BATCH_CHARACTERS = 20_000


class Job(NamedTuple):
    documents: list[Document]
    threshold: float | None
    arrived: float
    result: asyncio.Future[list[Document]]


def _outcomes(model: Tagger, jobs: list[Job]) -> list[list[Document] | Exception]:
    """If the batch fails, each job is tried alone, so that one request cannot fail another."""
    documents = [document for job in jobs for document in job.documents]
    try:
        tagged = with_model_name(model.tag(documents, threshold=jobs[0].threshold, warn=False), model.name)
        return [list(itertools.islice(tagged, len(job.documents))) for job in jobs]
    except Exception as error:
        return [error] if len(jobs) == 1 else [_outcomes(model, [job])[0] for job in jobs]


class Batcher:
    """A queue of jobs, and the thread that tags them."""

    def __init__(self, model: FollowedModel, metrics: Metrics) -> None:
        self._model, self._metrics = model, metrics
        self._waiting, self._thread = deque[Job](), ThreadPoolExecutor(1, "tag")
        self._working: asyncio.Task[None] | None = None

    async def tag(self, documents: list[Document], threshold: float | None = None) -> list[Document]:
        now = time.monotonic()
        if self._waiting and now - self._waiting[0].arrived > limits.MAX_WAIT:
            raise limits.overloaded()
        self._waiting.append(job := Job(documents, threshold, now, asyncio.get_running_loop().create_future()))
        if not self._working or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await job.result

    async def _work(self) -> None:
        while self._waiting:
            jobs = self._next_batch()
            self._metrics.batch_requests.observe(len(jobs))
            outcomes = await asyncio.wrap_future(self._thread.submit(_outcomes, self._model.current, jobs))
            for job, outcome in zip(jobs, outcomes, strict=True):
                if job.result.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    job.result.set_exception(outcome)
                else:
                    self._metrics.count_tagged(outcome)
                    job.result.set_result(outcome)

    def _next_batch(self) -> list[Job]:
        jobs, characters, threshold = [], 0, self._waiting[0].threshold
        while self._waiting and self._waiting[0].threshold == threshold and characters < BATCH_CHARACTERS:
            jobs.append(self._waiting.popleft())
            characters += sum(len(document.text) + 1 for document in jobs[-1].documents)
        return jobs
