"""Keeps faiss and torch out of one process. Each brings its own OpenMP, and the two crash together on macOS."""

import importlib.machinery
import importlib.util
import sys

import numpy as np


def guard():
    """From now on, loading one of the two beside the other is an error."""

    def watch(event, args):
        other = event == "import" and {"faiss": "torch", "torch": "faiss"}.get(args[0].partition(".")[0])
        if other and hasattr(sys.modules.get(other), "__path__"):  # the stand-in is no package
            raise RuntimeError(f"{args[0]} was imported beside {other}, which crashes on macOS")

    sys.addaudithook(watch)


def stand_in():
    """For a process that runs several stages. The exact search of a small vocabulary needs only `kmax`."""

    def kmax(scores, count):
        columns = np.argpartition(-scores, count - 1, axis=1)[:, :count]
        columns = np.take_along_axis(columns, np.lexsort((columns, -np.take_along_axis(scores, columns, 1))), 1)
        return np.take_along_axis(scores, columns, 1), columns

    sys.modules["faiss"] = importlib.util.module_from_spec(importlib.machinery.ModuleSpec("faiss", None))
    sys.modules["faiss"].kmax = kmax
