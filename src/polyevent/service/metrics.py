"""What /metrics gives to Prometheus. No label's value comes from a request."""

from collections.abc import Iterator, Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector

from polyevent.document import Document
from polyevent.service.following import FollowedModel

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
BATCH_SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256)


class Metrics(Collector):
    def __init__(self, model: FollowedModel) -> None:
        self._model, self.registry = model, CollectorRegistry()
        registry = self.registry
        registry.register(self)
        ProcessCollector(registry=registry)
        self.request_seconds = Histogram(
            "polyevent_request_seconds", "Time to answer", ["path", "status"], buckets=SECONDS, registry=registry
        )
        self.in_progress = Gauge("polyevent_requests_in_progress", "Requests being answered", registry=registry)
        self.batch_requests = Histogram(
            "polyevent_batch_requests", "Requests tagged together", buckets=BATCH_SIZES, registry=registry
        )
        self._documents = Counter("polyevent_documents", "Documents answered", ["tagged"], registry=registry)
        self._events = Counter("polyevent_events", "Events found", ["type"], registry=registry)

    def count_tagged(self, documents: Sequence[Document]) -> None:
        for document in documents:
            self._documents.labels("false" if document.triggers is None else "true").inc()
            for trigger in document.triggers or ():
                self._events.labels(trigger.type).inc()

    def collect(self) -> Iterator[Metric]:
        yield InfoMetricFamily("polyevent_model", "The model that is served", {"name": self._model.current.name})
        yield CounterMetricFamily("polyevent_failed_loads", "New models that did not load", self._model.failed_loads)
