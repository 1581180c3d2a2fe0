import pytest
import torch

from polyevent import PolyeventError
from polyevent.compute import devices


@pytest.fixture
def gpu(monkeypatch):
    def install(capability, built="sm_75 sm_80 sm_86 sm_90a sm_100 compute_120"):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "get_arch_list", built.split)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
        devices._default_device.cache_clear()

    yield install
    devices._default_device.cache_clear()


@pytest.mark.parametrize("capability", [(6, 1), (7, 0), (11, 0)])
def test_a_gpu_that_torch_has_no_kernels_for_is_not_used(gpu, capability):
    gpu(capability)
    assert devices.choose_device().type == "cpu"
    with pytest.raises(PolyeventError, match=f"compute capability {capability[0]}.{capability[1]}. Choose cpu"):
        devices.choose_device("cuda:0")


@pytest.mark.parametrize("card", [[(7, 5)], [(8, 9)], [(9, 0)], [(13, 0)], [(7, 0), "sm_70"], [(9, 4), "gfx942"]])
def test_any_other_gpu_is(gpu, card):
    gpu(*card)
    assert devices.choose_device().type == "cuda"
