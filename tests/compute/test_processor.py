import os
import subprocess
import sys

import pytest

from polyevent import PolyeventError
from polyevent.compute import devices, processor


@pytest.mark.parametrize(("stated", "threads"), [("3", 3), ("0", 5), ("4,2", 5), ("", 5)])
def test_threads_follow_the_environment_or_the_cores_allowed(monkeypatch, stated, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", stated)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: set(range(5)), raising=False)
    assert processor.default_threads() == threads


def test_torch_chooses_only_where_there_is_a_gpus_driver_or_a_device_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(processor, "CUDA_DRIVER", str(tmp_path / "libcuda.so.1"))
    monkeypatch.setattr(processor, "ROCM_DRIVER", tmp_path / "kfd")
    monkeypatch.setattr(devices, "_default_device", lambda: devices.torch.device("cuda"))
    assert processor.stays_on_cpu(None)
    (tmp_path / "kfd").touch()
    assert [processor.stays_on_cpu(name) for name in (None, "cpu", "cpu:0", "meta")] == [False, True, True, False]
    with pytest.raises(PolyeventError, match="device 'abacus' cannot be used"):
        processor.stays_on_cpu("abacus")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux builds of torch use libgomp")
@pytest.mark.parametrize(
    ("stated", "spins"), [({}, processor.SPINS), ({"GOMP_SPINCOUNT": "7"}, 7), ({"OMP_WAIT_POLICY": "passive"}, 0)]
)
def test_torchs_threads_spin_briefly_unless_the_user_has_chosen(stated, spins):
    variables = {key: value for key, value in os.environ.items() if "OMP_" not in key} | {"OMP_DISPLAY_ENV": "verbose"}
    code = "from polyevent.compute import processor; processor.spin_briefly(); import torch"
    done = subprocess.run([sys.executable, "-c", code], env=variables | stated, capture_output=True, text=True)
    assert f"GOMP_SPINCOUNT = '{spins}'" in done.stderr
