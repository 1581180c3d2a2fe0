import random
import re
import shutil

import pytest

from polyevent.detectors.model_hash import content_hash, model_name


@pytest.fixture
def model(tmp_path):
    (folder := tmp_path / "fast").mkdir()
    (folder / "card.json").write_text("{}")
    (folder / "student.safetensors").write_bytes(random.Random(0).randbytes(4 << 20))
    return folder


def test_a_shared_copy_and_a_link_have_the_same_name(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "v0001" / "fast")
    (model / "choices.parquet").write_text("the training text")
    (model / ".DS_Store").write_text("clutter")
    (tmp_path / "current").symlink_to(copy)
    assert re.fullmatch("fast@[0-9a-f]{12}", model_name(model))
    assert (model_name(tmp_path / "current"), content_hash(copy)) == (model_name(model), content_hash(model))


@pytest.mark.parametrize("start", [0, 5000, 1_234_567, (4 << 20) - 1])
def test_one_damaged_byte_changes_the_name(model, start):
    before, weights = model_name(model), bytearray((model / "student.safetensors").read_bytes())
    weights[start] ^= 1
    (model / "student.safetensors").write_bytes(weights)
    assert model_name(model) != before
