import contextlib
import os
import re
import subprocess
import sys
import time

import httpx
import pytest


class Service:
    """`polyevent serve` in a process of its own, on a free loopback port."""

    def __init__(self, model, log, token=None):
        command = [sys.executable, "-m", "polyevent", "serve", "--model", model, "--port", "0"]
        self.log = log
        with log.open("wb") as stream:
            variables = os.environ | {"POLYEVENT_TOKEN": token or ""}
            self.process = subprocess.Popen(command, env=variables, stdout=stream, stderr=stream)
        self.url = self.wait_for(r"at (http://\S+)\n")[1]
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def wait_for(self, pattern):
        deadline = time.monotonic() + 120
        while not (found := re.search(pattern, self.log.read_text())):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)
        return found

    def tag(self, *texts, **options):
        documents = [{"text": text} if isinstance(text, str) else text for text in texts]
        return self.client.post("/tag", json={"documents": documents, **options})

    def close(self):
        self.client.close()
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    with contextlib.ExitStack() as stack:

        def start(model, token=None):
            log = tmp_path_factory.mktemp("service") / "log"
            return stack.enter_context(contextlib.closing(Service(model, log, token)))

        yield start


@pytest.fixture(scope="module")
def service(serve, distilled):
    return serve(distilled.folder / "models" / "fast")
