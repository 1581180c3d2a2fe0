"""One step after training, in a process of its own and in the scratch workspace: `MODULE ARGUMENT...`."""

import importlib
import sys

from polyevent.compute.gc_tuning import collect_seldom
from polyevent.errors import PolyeventError
from polyevent.params import load_params

if __name__ == "__main__":
    collect_seldom()
    try:
        importlib.import_module(f"polyevent.experiments.{sys.argv[1]}").run(load_params(), *sys.argv[2:])
    except (PolyeventError, OSError) as error:
        sys.exit(f"polyevent: error: {error}")
