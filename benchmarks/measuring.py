"""A command's time and memory."""

import subprocess
import sys

# A small process starts the command, since a child inherits its parent's peak.
STARTER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
"""


def command(*words, text="", folder=None):
    """Seconds, and the peak megabytes of its largest process."""
    starter = [sys.executable, "-c", STARTER, *map(str, words)]
    done = subprocess.run(starter, input=text, text=True, capture_output=True, cwd=folder)
    if done.returncode:
        sys.exit(f"{' '.join(starter[3:])} failed:\n{done.stderr[-4000:]}")
    return tuple(map(float, done.stdout.split()))
