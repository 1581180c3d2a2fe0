import pytest

from polyevent.io.files import write_json
from polyevent.report.summary import describe_scores
from polyevent.report.terminal import printable

SCORE = {"f1": 50.0, "precision": 50.0, "recall": 50.0, "interval": {"low": 40.0, "high": 60.0}}


@pytest.mark.parametrize("has_gold", [False, True])
def test_agreement_on_the_text_that_taught_the_fast_model_says_so(tmp_path, has_gold):
    about = {"agreement_f1": 100.0, "note": None, "triggers_per_10000_characters": None}
    summary = {"source": "en", "split": "dev", "heldout_source_f1": 80.0, "unlabelled_words": {"ar": 400}}
    write_json(summary | {"languages": {"ar": about}}, tmp_path / "summary.json")
    write_json({model: {"ar": SCORE} if has_gold else {} for model in ("accurate", "fast")}, tmp_path / "scores.json")
    assert ("on the text that taught it" in describe_scores(tmp_path)) != has_gold


def test_the_terminal_gets_a_words_joiners_but_no_controls():
    assert printable("می\u200cرود\x1b\u202e") == "می\u200cرود  "
