"""Finished workspaces, made by the real DVC under a watch on the network, with models from a hub on loopback."""

import contextlib
import hashlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from polyevent.workspace.scaffold import create

HERE = Path(__file__).parent
COMMIT = "c0" * 20
APART = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}


class Hub(BaseHTTPRequestHandler):
    """Serves the folders in `server.models` as Hugging Face does. Files in `server.cut` stop half way."""

    def do_GET(self):
        self.server.asked.append(self.path)
        owner, name, *rest = self.path.partition("?")[0].removeprefix("/api/models").strip("/").split("/")
        folder, status = self.server.models.get(f"{owner}/{name}"), self.server.status
        if folder is None or status != 200:
            status, body = status if folder else 404, b"{}"
        elif rest[:1] == ["resolve"]:
            body = (folder / rest[-1]).read_bytes()
        elif rest[:1] == ["tree"]:
            files = [{"type": "file", "path": p.name, "size": p.stat().st_size, "oid": "0"} for p in folder.iterdir()]
            body = json.dumps(files).encode()
        else:
            body = json.dumps({"id": f"{owner}/{name}", "sha": COMMIT}).encode()
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if self.server.cut.intersection(rest) else body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def hub(tiny_encoder, tmp_path_factory):
    import torch
    from transformers import AutoModelForTokenClassification

    entities = shutil.copytree(tiny_encoder, tmp_path_factory.mktemp("hub") / "entities")
    torch.manual_seed(0)
    tagger = AutoModelForTokenClassification.from_pretrained(tiny_encoder, id2label={0: "O", 1: "B-PER"})
    tagger.save_pretrained(entities)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.models = {"toy/encoder": tiny_encoder, "toy/entities": entities}
        server.asked, server.cut, server.status = [], set(), 200
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class Shell:
    """Runs commands with nothing in their environment that turns off analytics or the network."""

    def __init__(self, folder, hub):
        self.home, self.log, self.scripts = folder, folder / "hosts", Path(sysconfig.get_path("scripts"))
        self.log.touch()
        (folder / "polyevent").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{HERE / "forking.py"}" "$@"\n')
        (folder / "polyevent").chmod(0o755)
        self.variables = {
            "PATH": os.pathsep.join([str(folder), str(self.scripts), os.environ["PATH"]]),
            "PYTHONPATH": os.pathsep.join(filter(None, [str(HERE / "site"), os.environ.get("PYTHONPATH")])),
            "HOME": str(folder),
            "DVC_SITE_CACHE_DIR": str(folder / "dvc"),
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HOSTS_LOG": str(self.log),
            "FORKING_SERVER": str(folder / "socket"),
            "OMP_NUM_THREADS": "1",
        }

    def __call__(self, folder, line, status=0, fault=None, **variables):
        """Its output and messages."""
        variables = self.variables | {"FAULT": json.dumps(fault or {})} | variables
        done = subprocess.run(line.split() if isinstance(line, str) else line, cwd=folder, env=variables, **APART)
        assert done.returncode == status, done.stdout
        return done.stdout

    def stale(self, folder):
        return set(json.loads(self(folder, "dvc status --json").splitlines()[-1]))


@pytest.fixture(scope="session")
def shell(hub):
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        shell = Shell(Path(folder), hub)
        command = [sys.executable, HERE / "forking.py", "serve"]
        with subprocess.Popen(command, env=shell.variables, **APART) as server:
            try:
                said = list(itertools.takewhile(lambda line: line != "ready\n", server.stdout))
                assert "Traceback" not in "".join(said), said
                yield shell
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(server.pid, signal.SIGKILL)


@pytest.fixture(scope="session")
def transfer(toy, shell):
    folder = toy("method=encoder", "train.encoder.name=toy/encoder", "train.encoder.min_updates=60").folder
    shell(folder, "dvc repro")
    return folder


@pytest.fixture(scope="session")
def maxent(transfer, shell, tmp_path_factory):
    folder = tmp_path_factory.mktemp("maxent")
    shutil.copytree(transfer / "data" / "raw", folder / "data" / "raw")
    lexicon = "lexicon={resources: [], languages: [es], dictionaries: {en-es: data/raw/en-es.tsv}, encoder: none}"
    settings = ["parser=none", "ingest.corpora.en.all=data/raw/en", "features.entities=toy/entities", lexicon]
    create(folder, "sample", ["method=wei2017", "maxent.groups=[base, trans]", *settings])
    shell(folder, "dvc repro")
    return folder


@pytest.fixture
def copy(tmp_path):
    return lambda folder: shutil.copytree(folder, tmp_path / "copy", symlinks=True)


@pytest.fixture(scope="session")
def contents():
    """The hash of each file at or under a path, less scratch folders."""

    def hashes(path):
        files = (file for file in [path, *path.rglob("*")] if file.is_file() and ".partial" not in str(file))
        return {str(file.relative_to(path)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}

    return hashes
