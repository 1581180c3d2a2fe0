"""The model that is served, which is replaced when its folder comes to hold another."""

import asyncio
import gc
import logging
from collections.abc import Callable
from pathlib import Path

from polyevent.detectors.tagger import Tagger
from polyevent.errors import PolyeventError
from polyevent.io.remote import is_url

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0
WARM_UP_TEXT = "This sentence has no stated language, so that the identifier is loaded before the first request."


class FollowedModel:
    def __init__(self, location: str, load: Callable[[], Tagger]) -> None:
        self._location, self._load = location, load
        self._seen = self._tried = self._stamp()
        self.current = self._loaded()
        self.failed_loads = 0

    async def follow(self) -> None:
        while not is_url(self._location):
            await asyncio.sleep(POLL_SECONDS)
            await asyncio.to_thread(self.check)

    def check(self) -> None:
        """Files that changed are loaded once they have stayed the same for one more check, as a copy takes time."""
        before, self._seen = self._seen, self._stamp()
        if not self._seen or self._seen != before or self._seen == self._tried:
            return
        self._tried = self._seen
        try:
            self.current = self._loaded()
        except Exception as error:  # whatever is wrong with the new model, the old one goes on serving
            self.failed_loads += 1
            log.error("Still serving %s, since the new model did not load: %s", self.current.name, error)
        else:
            log.info("Now serving %s.", self.current.name)
        gc.collect()  # a model has reference cycles

    def _loaded(self) -> Tagger:
        model = self._load()
        try:
            list(model.tag(WARM_UP_TEXT, warn=False))
        except PolyeventError as error:  # such as a model that needs each document's trees
            log.warning("%s cannot tag plain text: %s", model.name, error)
        return model

    def _stamp(self) -> list[tuple[Path, int, int]]:
        """Empty while the folder is missing or being replaced."""
        try:
            paths = sorted(Path(self._location).resolve().rglob("*"))
            return [(path, (status := path.stat()).st_size, status.st_mtime_ns) for path in paths]
        except (OSError, RuntimeError):  # the second is for a loop of links
            return []
