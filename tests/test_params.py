from pathlib import Path

import pytest

from polyevent import PolyeventError
from polyevent.params import load_params

SAMPLE = Path(__file__).parents[1] / "params.yaml"


def load(tmp_path, text):
    (tmp_path / "params.yaml").write_bytes(text.encode())
    return load_params(tmp_path / "params.yaml")


def test_a_bom_crlf_and_letter_case_change_nothing(tmp_path):
    text = SAMPLE.read_text().replace("source: en", "source: EN").replace("\n", "\r\n\r\n")
    assert load(tmp_path, "\ufeff" + text) == load_params(SAMPLE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not `key: value` lines"),
        ("source: en\n\ttargets: [es]", r"params\.yaml:2: not YAML"),
        ("source: en\nsource: es", "duplicate key"),
        ("Source: en", "Did you mean source"),
        ("source: !!python/object/apply:os.getcwd []", "not YAML"),
        ("seed: !!bool maybe", "not YAML"),
        ("seed: 2027-13-45", "not YAML"),
        pytest.param("a: " + "[" * 5000, "not YAML", id="deep"),
        pytest.param("#" * 1_000_001, "over 1,000,000 characters", id="long"),
        pytest.param(
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "values, with its aliases",
            id="aliases",
        ),
    ],
)
def test_bad_files_get_one_clear_error(tmp_path, text, message):
    with pytest.raises(PolyeventError, match=message):
        load(tmp_path, text)
