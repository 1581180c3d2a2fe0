from hypothesis import given
from hypothesis import strategies as st

from polyevent.detectors.examples import NO_EVENT, Divider, Example, Label, examples_of
from polyevent.document import Document, Token, Trigger
from polyevent.encoders.subwords import windows


def sentence(*spans):
    return tuple(Token(start, end, None, None, head, None) for head, (start, end) in enumerate(spans))


def test_a_trigger_of_several_words_and_a_span_of_two_types():
    triggers = (Trigger(4, 16, "stepped down", "End"), Trigger(0, 3, "She", "B"), Trigger(0, 3, "She", "A"))
    document = Document("1", "She stepped down.", triggers=triggers)
    (example,) = examples_of(document, [sentence((0, 3), (4, 11), (12, 16), (16, 17))], "en", Divider())
    assert example.labels == [Label(("A", "B")), Label(("End",)), Label(("End",), True), NO_EVENT]


def test_words_are_divided_where_training_triggers_cut_them():
    document = Document("1", "打死死亡", "zh", triggers=(Trigger(0, 1, "打", "Attack"), Trigger(1, 2, "死", "Die")))
    sentences = [sentence((0, 2), (2, 4))]
    divider = Divider.learn([(document, sentences)])
    (example,) = examples_of(document, sentences, "zh", divider)
    assert (example.words, example.heads) == (["打", "死", "死亡"], [0, 1, 1])
    assert example.labels == [Label(("Attack",)), Label(("Die",)), NO_EVENT]
    assert divider.parts("炸死") == ["炸", "死"]


def test_a_rare_name_is_not_listed_among_the_whole_words():
    document = Document("1", "打死死亡王死甫", "zh", (Trigger(1, 2, "死", "Die"),))
    assert Divider.learn([(document, [sentence((0, 2), (2, 4), (4, 7))])]).whole == {"死亡"}


def test_one_word_translated_as_several_keeps_its_label_and_arcs():
    born = Label(("Born",))
    divided = Example("en", ["born", "here"], [2, 0], [born, NO_EVENT]).divided([["urodził", "się"], ["tu"]])
    assert (divided.heads, divided.labels) == ([3, 1, 0], [born, Label(("Born",), True), NO_EVENT])


@given(st.integers(1, 300), st.integers(1, 40))
def test_windows_keep_each_position_once_and_inside_its_window(length, size):
    found = windows(length, size)
    assert [position for _, first, stop in found for position in range(first, stop)] == list(range(length))
    assert all(start <= first and stop <= start + size for start, first, stop in found)
