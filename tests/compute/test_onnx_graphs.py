import os
import subprocess
import sys

import numpy as np

from polyevent.compute.onnx_graphs import Graph


def test_constants_and_each_kind_of_attribute_reach_the_runtime():
    graph, weight = Graph(), np.arange(600, dtype=np.float32).reshape(2, 300)
    leaked = graph.add("LeakyRelu", graph.linear(*graph.inputs, weight, np.float32([-1, -45_000])), alpha=0.25)
    doubled = graph.add("Concat", leaked, leaked, axis=-1)
    padded = graph.add("Pad", doubled, np.int64([0, 0, 0, 1]), mode="edge")
    found = graph.function(padded)(np.eye(300, dtype=np.float32)[[0, 299]])
    assert found.tolist() == [[-0.25, -11_175, -0.25, -11_175, -11_175], [298, -11_100.25, 298, -11_100.25, -11_100.25]]


def test_the_runtime_starts_no_telemetry(tmp_path):
    """With telemetry, it writes a device identifier and a queue of events into the user's cache."""
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path))
    code = "import polyevent.compute.onnx_graphs as g, numpy; w = numpy.ones((1, 1), 'f'); g.linear_function(w, w)(w)"
    subprocess.run([sys.executable, "-c", code], env=os.environ | folders | {"ORT_DISABLE_TELEMETRY": "0"}, check=True)
    assert not list(tmp_path.iterdir())
