"""Runs `flows/FLOW.py ARGUMENT...` so that a signal unwinds it, which stops its stages and its temporary server."""

import runpy
import signal
import sys

from polyevent.compute.gc_tuning import collect_seldom

if __name__ == "__main__":
    collect_seldom()
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        runpy.run_module(f"flows.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)
    except KeyboardInterrupt:
        sys.exit(130)
