from dataclasses import replace

import pytest

from polyevent import Document, PolyeventError, Trigger
from polyevent.corpora import with_set_aside
from polyevent.scoring import score

DIED = (Trigger(3, 7, "died", "Die"),)


def document(id_, lang=None, triggers=DIED, text="He died."):
    return Document(id_, text, lang, triggers)


def test_an_id_may_repeat_across_languages():
    gold = [document("1", "es"), document("1", "tr", ())]
    assert score(gold, reversed(gold)).f1 == 100


@pytest.mark.parametrize("languages", [("es", None), (None, "es")])
def test_a_side_with_no_languages_joins_on_id(languages):
    assert score(*([document("1", lang)] for lang in languages)).f1 == 100


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ([document("1", "es"), document("1", "tr")], [document("1")], "both es and tr"),
        ([document("1", "es")], [document("1", "tr")], r'no predictions: "1" \(es\); .*gold data: "1" \(tr\)'),
        ([document("1")], [document("1"), document("1")], '"1" is in the predictions twice'),
        ([document(str(n)) for n in range(6)], [document("0")], '"1", "2", "3" and 2 more.*--allow-missing'),
        ([document("1")], [document("1"), document("2")], 'not in the gold data: "2"'),
        ([document("1", triggers=None)], [document("1")], "gold documents that are not labelled"),
        ([document("1")], [document("1", triggers=None)], "predicted documents that are not labelled"),
        ([document("1")], [document("1", text="He  died.")], "offset 3.*'died.'.*' died.'"),
        ([document("1")], [document("1", triggers=(), text="")], "offset 0"),
        ([], [], "nothing to score"),
    ],
)
def test_sides_that_do_not_belong_together_are_refused(gold, predicted, message):
    with pytest.raises(PolyeventError, match=message):
        score(gold, predicted)


def test_allow_missing_counts_misses_and_says_so(caplog):
    gold = [document("both"), document("absent"), document("untagged"), document("raw", triggers=None)]
    predicted = [document("both"), document("untagged", triggers=None), document("raw"), document("extra")]
    scores = score(gold, predicted, allow_missing=True)
    assert scores.counts() == (1, 1, 3)
    assert "missing:allowed" in scores.signature()
    assert all(f'"{name}"' in caplog.text for name in ("absent", "untagged", "raw", "extra"))


def test_allow_missing_does_not_excuse_other_text():
    with pytest.raises(PolyeventError, match="offsets cannot be compared"):
        score([document("1")], [document("1", text="We died.")], allow_missing=True)


def test_set_aside_gold_is_missed_even_if_a_tagger_passes_it_through():
    gold = with_set_aside(document("1"), [Trigger(0, 3, "shot", "Attack")])
    assert score([gold], [replace(gold, triggers=DIED)]).counts() == (1, 1, 2)
    assert score([document("1")], [gold]).counts() == (1, 2, 1)
