import subprocess
import sys

import pytest

from polyevent.io.locks import hold_lock

HOLDER = """
import sys
from polyevent.io.locks import hold_lock
with hold_lock(sys.argv[1], sys.exit):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_a_lock_is_waited_for_and_freed_when_its_holder_is_killed(tmp_path):
    path = tmp_path / "new" / "lock"
    with subprocess.Popen([sys.executable, "-c", HOLDER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline() == b"held\n"
        with pytest.raises(ZeroDivisionError), hold_lock(path, lambda: 1 / 0):
            pass
        with hold_lock(path, other.kill):
            assert other.wait() == -9
    with hold_lock(path, lambda: pytest.fail("the lock was not released")):
        pass
