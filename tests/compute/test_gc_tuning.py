import gc

import pytest

from polyevent.compute.gc_tuning import YOUNG_OBJECTS, collecting_seldom


@pytest.mark.parametrize(("threshold", "inside"), [(700, YOUNG_OBJECTS), (0, 0), (10**7, 10**7)])
def test_a_programs_own_threshold_comes_back_after_a_failure(threshold, inside):
    usual = gc.get_threshold()
    gc.set_threshold(threshold, 11, 12)
    try:
        with pytest.raises(KeyError), collecting_seldom():
            assert gc.get_threshold()[0] == inside
            raise KeyError
        assert gc.get_threshold() == (threshold, 11, 12)
    finally:
        gc.set_threshold(*usual)
