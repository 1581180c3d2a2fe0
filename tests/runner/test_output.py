import sys

from polyevent.runner.dvc_commands import execute
from polyevent.workspace import output_to

BARS = """
import logging, sys
from tqdm import tqdm

print("before [00:01, as text]\\r")
for number in tqdm(range(3), desc="tag es", unit="doc", mininterval=0, disable=False):
    for _ in tqdm(iter(range(2)), leave=False, mininterval=0, disable=False):
        pass
    if number == 1:
        logging.warning("amid [the] bars")
print("\\x1b[31m  murió\\x1b[0m")
print("x" * 120_000, end="")
"""


def test_lines_are_kept_whole_and_progress_bars_are_dropped():
    lines = []
    with output_to(lines.append):
        execute([sys.executable, "-X", "utf8", "-c", BARS], "it")
    assert lines[:3] == ["before [00:01, as text]", "WARNING:root:amid [the] bars", "  murió"]
    assert "".join(lines[3:]) == "x" * 120_000
