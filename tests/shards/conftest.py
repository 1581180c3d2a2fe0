"""A small corpus, and real servers on loopback: a Dask scheduler with two worker processes, and MinIO."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import pytest

import polyevent

DEADLINE_SECONDS = 300
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# Loaded by each Python process that these tests start.
LOOPBACK_ONLY = """
import sys

def watch(event, args):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(args[1], tuple)):
        if (args[0] if event == "socket.getaddrinfo" else args[1][0]) not in ("127.0.0.1", "localhost", "::1"):
            raise OSError("only loopback is allowed here")

sys.addaudithook(watch)
"""


def until(condition):
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Servers(contextlib.ExitStack):
    """Processes that run in an empty folder of their own, with the tests' S3 settings and no others."""

    until, free_port = staticmethod(until), staticmethod(free_port)

    def __init__(self, folder):
        super().__init__()
        self.folder, self.s3_port, self._logs = folder, free_port(), 0
        (folder / "site").mkdir()
        (folder / "site" / "sitecustomize.py").write_text(LOOPBACK_ONLY)
        self.s3_variables = {
            "AWS_ACCESS_KEY_ID": "dummy-user",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.s3_port}",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": "127.0.0.1",
        }
        path = os.pathsep.join(filter(None, [str(folder / "site"), os.environ.get("PYTHONPATH")]))
        self.variables = {key: value for key, value in os.environ.items() if not key.startswith(("AWS_", "PREFECT_"))}
        self.variables |= self.s3_variables | {"PYTHONPATH": path, "PREFECT_HOME": str(folder / "prefect")}
        self.variables |= {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}

    def start(self, *words, **variables):
        self._logs += 1
        with (self.folder / f"{self._logs}.log").open("w") as log:
            options = {"cwd": self.folder, "env": self.variables | variables, "stdout": log, "stderr": log}
            process = self.enter_context(subprocess.Popen(list(map(str, words)), **options))
        self.callback(process.kill)
        return process

    def wait_for(self, process, url):
        def answers():
            assert process.poll() is None, f"the server ended: see {self.folder}"
            with contextlib.suppress(OSError):
                return DIRECT.open(url, timeout=10).close() is None

        until(answers)


class Cluster:
    def __init__(self, servers):
        from distributed import Client

        self._servers, self.address, self.processes = servers, f"tcp://127.0.0.1:{free_port()}", {}
        self.scheduler = self._dask("scheduler", "--port", self.address.rpartition(":")[2])
        self.client = servers.enter_context(Client(self.address, timeout=DEADLINE_SECONDS, set_as_default=False))

    def _dask(self, *words, **variables):
        private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return self._servers.start(sys.executable, "-m", "dask", *words, *private, **variables)

    def add_workers(self, count, **variables):
        """They have no nanny, so a killed one stays dead."""
        new = [self._dask("worker", self.address, "--no-nanny", "--nthreads", 1, **variables) for _ in range(count)]
        self.processes |= {process.pid: process for process in new}
        self._settle()
        return new

    def remove(self, process):
        process.kill()
        process.wait()
        del self.processes[process.pid]
        self._settle()

    def _settle(self):
        until(lambda: len(self.client.nthreads()) == len(self.processes))


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with Servers(tmp_path_factory.mktemp("servers")) as started:
        yield started


@pytest.fixture(scope="module")
def scheduler(servers):
    return Cluster(servers)


@pytest.fixture
def cluster(scheduler):
    scheduler.add_workers(2 - len(scheduler.processes))
    return scheduler


@pytest.fixture(scope="module")
def minio(servers):
    if not shutil.which("minio"):
        pytest.skip("needs an S3 server: put `minio` (conda-forge's minio-server) on the path")
    settings = {"MINIO_ROOT_USER": "dummy-user", "MINIO_ROOT_PASSWORD": "dummy-secret", "MINIO_BROWSER": "off"}
    settings |= {"MINIO_UPDATE": "off", "MINIO_CALLHOME_ENABLE": "off", "HOME": str(servers.folder)}
    process = servers.start("minio", "server", "--quiet", "--address", f"127.0.0.1:{servers.s3_port}", "s3", **settings)
    servers.wait_for(process, f"http://127.0.0.1:{servers.s3_port}/minio/health/cluster")


@pytest.fixture
def s3(minio, servers, monkeypatch):
    """A client of that server, and the URL of a new bucket."""
    import s3fs

    for key in [key for key in os.environ if key.startswith("AWS_")]:
        monkeypatch.delenv(key)
    for key, value in servers.s3_variables.items():
        monkeypatch.setenv(key, value)
    s3fs.S3FileSystem.clear_instance_cache()
    client, bucket = s3fs.S3FileSystem(use_listings_cache=False), f"bucket-{os.urandom(4).hex()}"
    client.mkdir(bucket)
    yield client, f"s3://{bucket}"
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture(scope="session")
def fast(distilled):
    return distilled.folder / "models" / "fast"


class News:
    """A folder with a file for each day."""

    def __init__(self, folder, model, texts):
        self.folder, self._model, self._texts = folder, model, texts
        folder.mkdir()
        self.add("01")
        self.add("02")

    def add_unseen_forms(self):
        """The model is sure of every trigger that it was taught, so only these give a range of scores."""
        self.add("03", ["Ellos murieron hoy.", "Ella casar muy tarde.", "Obreros casaron.", "La bomba murmura."])

    def add(self, day, texts=()):
        rows = ({"id": f"{day}-{at}", "text": text, "desk": at % 3} for at, text in enumerate(texts or self._texts))
        (self.folder / f"{day}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    def expected(self):
        """What `rows` should give, from the model alone."""
        records = [
            json.loads(line) for path in sorted(self.folder.glob("*.jsonl")) for line in path.read_text().splitlines()
        ]
        tagged = polyevent.load(self._model).tag(record["text"] for record in records)
        found = [[(t.start, t.end, t.type, t.score) for t in document.triggers] for document in tagged]
        assert any(found)
        return [(record["id"], record["text"], triggers) for record, triggers in zip(records, found, strict=True)]

    @staticmethod
    def rows(output):
        import pandas as pd

        return [
            (row.id, row.text, [(t["start"], t["end"], t["type"], t["score"]) for t in row.triggers])
            for row in pd.read_parquet(output).itertuples()
        ]


@pytest.fixture
def news(tmp_path, fast, distilled):
    return News(tmp_path / "news", fast, [record["text"] for record in distilled.read("es.dev.jsonl")])
