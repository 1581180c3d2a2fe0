import sys

import pytest


def stopped(log):
    return {line.split()[1] for line in log.read_text().splitlines() if line.startswith("stopped")}


def test_after_its_downloads_nothing_asks_the_hub_or_goes_beyond_loopback(shell, hub, transfer, maxent, copy, tmp_path):
    assert {"encoder", "entities"} <= {path.split("/")[2] for path in hub.asked if "/resolve/" in path}
    asked, folder = len(hub.asked), copy(transfer)
    # The stages that open a model by its name on the hub. The others ran under the same watch, to make the workspaces.
    shell(folder, "dvc repro --force --single-item train")
    shell(maxent, "polyevent stage features")

    # Not forks, but the commands themselves.
    (folder / "reports/index.html").unlink()
    assert "polyevent stage report" in shell(folder, f"{shell.scripts / 'polyevent'} run")
    (tmp_path / "text.txt").write_text("Ella murió hoy.", encoding="utf-8")
    for model in ("accurate", "fast"):
        line = f"{shell.scripts / 'polyevent'} tag --model models/{model} {tmp_path / 'text.txt'}"
        assert '"triggers"' in shell(folder, line)
    assert hub.asked[asked:] == []
    assert stopped(shell.log) == set()


@pytest.mark.parametrize(
    "code",
    [
        "import requests; requests.get('http://127.0.0.1:{port}/toy/encoder')",
        "import socket; socket.socket().connect(('127.0.0.1', {port}))",
        "import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'', ('127.0.0.1', {port}))",
    ],
)
def test_the_watch_notices_and_stops_a_grandchild_that_hides_its_failure(shell, hub, tmp_path, code):
    """With loopback itself disallowed, so that only our own server is aimed at."""
    asked, log = len(hub.asked), tmp_path / "hosts"
    child = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {code.format(port=hub.server_port)!r}])"
    said = shell(tmp_path, [sys.executable, "-c", child], ALLOWED_HOSTS="", HOSTS_LOG=str(log))
    assert "127.0.0.1 is not allowed here" in said
    assert stopped(log) == {"127.0.0.1"}
    assert hub.asked[asked:] == []
