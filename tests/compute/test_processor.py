import os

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
