import numpy as np

from polyevent.corpora.supervision import supervision_of
from polyevent.document import Trigger
from polyevent.expansion import drafts
from polyevent.expansion.drafts import Draft


def draft(text, doubted=(), **types):
    triggers = [Trigger(text.index(word), text.index(word) + len(word), word, name) for word, name in types.items()]
    return Draft(text, None, triggers, frozenset(doubted))


def marked(each):
    return each.text, [(each.text[trigger.start : trigger.end], trigger.type) for trigger in each.triggers]


def test_a_keyword_that_the_text_lacks_takes_a_triggers_place_or_stands_alone():
    found = [draft("The flood killed two.", flood="Flood", killed="Die")] * drafts.KEYWORD_SENTENCES
    made = list(map(marked, drafts.with_keywords(found, {"Flood": ["flood", "crecida del río"], "Fire": ["blaze"]})))
    assert made == [
        *[("The crecida del río killed two.", [("crecida del río", "Flood"), ("killed", "Die")])] * len(found),
        *[("blaze", [("blaze", "Fire")])] * len(found),
    ]


def test_a_trigger_word_is_also_shown_as_a_surname_that_is_no_trigger():
    found = [draft("A flood came.", flood="Flood"), Draft("So Ann Smith said.", None, surname=(7, 12))]
    made = drafts.with_surnames(found, np.random.default_rng(0))
    assert list(map(marked, made)) == [("So Ann Flood said.", [])] * drafts.NAME_SENTENCES


def test_a_frequent_word_does_not_drown_a_rare_one():
    kept = drafts.chosen([draft("She was born.", born="Born")] * 1000 + [draft("They divorced.", divorced="Divorce")])
    assert len(kept) == drafts.SENTENCES_PER_WORD + 1
    assert kept[0].weight < kept[-1].weight == 1


def test_a_sentence_teaches_nothing_against_a_doubted_type_or_an_ample_one():
    found = [draft("Calm."), draft("Damp.", ["Flood"]), draft("Odd.", ["Flood", "Fire"])]

    def covers(types):
        return [supervision_of(d).covers for d in drafts.documents_of(found, "en", types, ["Flood", "Fire"])]

    assert covers(["Flood", "Fire"]) == [None, ("Fire",)]
    assert covers(["Flood", "Fire", "Die"]) == [("Flood", "Fire"), ("Fire",)]


def test_more_text_does_not_lengthen_a_pass():
    documents = drafts.documents_of([draft("one two flood four", flood="Flood")] * 6000, "en", ["Flood"], ["Flood"])
    assert sum(4 * supervision_of(document).weight for document in documents) == drafts.PASS_WORDS
