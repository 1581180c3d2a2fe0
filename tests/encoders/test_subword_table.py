import numpy as np
import pytest
from safetensors.numpy import save_file

from polyevent import PolyeventError
from polyevent.encoders.subword_table import TENSOR, SubwordTable


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_rows_are_the_tensors_and_never_its_neighbours(tmp_path, dtype):
    matrix, path = np.arange(15, dtype=dtype).reshape(5, 3), tmp_path / "model.safetensors"
    save_file({"before": -matrix, TENSOR: matrix, "following": -matrix}, path)
    table = SubwordTable(path)
    assert table.rows([4, 0, 4]).tolist() == [[12, 13, 14], [0, 1, 2], [12, 13, 14]]
    with pytest.raises(PolyeventError, match="lacks subwords"):
        table.rows([5])
    path.write_bytes(b"")  # as when another model is copied over it
    with pytest.raises(PolyeventError, match="lacks subwords"):
        table.rows([0])
