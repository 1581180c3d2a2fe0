import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def public_data():
    """The folder of public corpora: POLYEVENT_MIRROR, or `shared/data` beside the checkout."""
    folder = Path(os.environ.get("POLYEVENT_MIRROR") or ROOT.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("needs the public corpora: set POLYEVENT_MIRROR to a folder that holds them")
    return folder


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and give its exit status, standard output and standard error."""
    from polyevent.cli import main

    def run(*words):
        capsys.readouterr()
        status = main([str(word) for word in words])
        return (status, *capsys.readouterr())

    return run
