"""What the routes share: the model, and the way to have documents tagged."""

from starlette.requests import Request

from polyevent.document import Document
from polyevent.service import limits
from polyevent.service.batching import Batcher
from polyevent.service.following import FollowedModel
from polyevent.service.metrics import Metrics


class Tagging:
    def __init__(self, model: FollowedModel) -> None:
        self.model, self.metrics = model, Metrics(model)
        self._short, self._long = Batcher(model, self.metrics), Batcher(model, self.metrics)

    async def tag(self, request: Request, documents: list[Document], threshold: float | None = None) -> list[Document]:
        batcher = self._long if len(request.state.body) > limits.SHORT_BODY else self._short
        return await batcher.tag(documents, threshold)
