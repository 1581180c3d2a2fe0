import pytest
import torch

from polyevent.detectors.neural.dropout import Dropout


@pytest.mark.parametrize("rate", [0.1, 0.4, 0.9])
def test_the_rate_is_dropped_in_every_column_and_the_mean_is_kept(rate):
    torch.manual_seed(0)
    dropped = Dropout(rate)(torch.ones(40_001, 8))
    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([rate] * 8, abs=0.015)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


def test_nothing_is_dropped_outside_training():
    assert Dropout(0.5).eval()(torch.ones(9)).tolist() == [1] * 9
