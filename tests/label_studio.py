"""A real Label Studio on loopback, for the fixture `label_studio`. It has an environment of its own."""

import contextlib
import os
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

VARIABLE, DEFAULT = "POLYEVENT_LABEL_STUDIO", "~/.cache/label-studio-venv"
PASSWORD = "only-for-this-test"
START_SECONDS = 600  # it first makes its database
SETTINGS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}


class User:
    """A new account, signed in as in a browser. All users are in one organisation."""

    def __init__(self, url, email):
        self.email, self.client = email, httpx.Client(base_url=url, timeout=60, trust_env=False)
        token = self.client.get("/user/signup/").cookies["csrftoken"]
        form = {"email": email, "password": PASSWORD, "csrfmiddlewaretoken": token, "how_find_us": "Other"}
        assert self.client.post("/user/signup/", data=form).status_code == 302
        self.id = self.api("GET", "current-user/whoami").json()["id"]

    def api(self, method, path, **request):
        headers = {"X-CSRFToken": self.client.cookies["csrftoken"]}
        response = self.client.request(method, f"/api/{path}", headers=headers, **request)
        assert response.is_success, response.text
        return response

    def create_project(self, config, **settings):
        described = {"title": "Events", "label_config": Path(config).read_text(encoding="utf-8"), **settings}
        return self.api("POST", "projects/", json=described).json()["id"]

    def upload(self, project, path):
        self.api("POST", f"projects/{project}/import", files={"file": (Path(path).name, Path(path).read_bytes())})

    def tasks(self, project):
        """Each with its predictions, as the editor gets it."""
        listed = self.api("GET", "tasks/", params={"project": project}).json()["tasks"]
        return [self.api("GET", f"tasks/{task['id']}/").json() for task in listed]

    def submit(self, task, result, **fields):
        return self.api("POST", f"tasks/{task['id']}/annotations/", json={"result": result, **fields}).json()

    def export(self, project, path, kind="JSON"):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(self.api("GET", f"projects/{project}/export", params={"exportType": kind}).content)


@contextlib.contextmanager
def running(folder, **settings):
    """Yields a function that signs up a user by e-mail address. `settings` are further ones of Label Studio's."""
    environment = Path(os.environ.get(VARIABLE) or DEFAULT).expanduser()
    if not (program := environment / "bin" / "label-studio").exists():
        pytest.skip(f"needs Label Studio: install it in a virtual environment at {DEFAULT}, or at {VARIABLE}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    variables = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    variables |= {f"LABEL_STUDIO_{name}": value for name, value in (SETTINGS | settings).items()}
    command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    url, log = f"http://127.0.0.1:{port}", folder / "server.log"
    with log.open("wb") as stream:
        server = subprocess.Popen(
            [*command, "--data-dir", folder], cwd=folder, env=variables, stdout=stream, stderr=stream
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers(url):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
            time.sleep(0.5)
        yield lambda email: User(url, email)
    finally:
        server.kill()
        server.wait()


def _answers(url):
    with contextlib.suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False, follow_redirects=True).is_success
    return False
