import random
import string

import pytest

from polyevent import Document, PolyeventError, Trigger, review

NEWS = "The mayor of the small northern town died on Tuesday after a long illness, his family said."


def texts_with(word, count):
    """Unrelated texts of one length."""
    letters = random.Random(word)
    return [f"{''.join(letters.choices(string.ascii_lowercase, k=50 - len(word)))} {word}" for _ in range(count)]


def chosen(model, texts, n, **options):
    return [passage.text for passage in review.choose(model, texts, n, lang="en", **options).passages]


def last_words(texts):
    return [text.split()[-1] for text in texts]


def test_doubt_comes_before_certainty_and_a_faint_trigger_is_not_suggested(model):
    texts = texts_with("slept", 5) + texts_with("died", 1) + texts_with("faded", 1) + texts_with("perished", 1)
    passages = review.choose(model, texts, 3, lang="en").passages
    assert last_words(passage.text for passage in passages) == ["perished", "faded", "died"]
    assert [len(passage.triggers) for passage in passages] == [1, 0, 1]


def test_another_word_comes_before_the_same_word_again(model):
    assert last_words(chosen(model, texts_with("perished", 9) + texts_with("expired", 1), 2)) == ["perished", "expired"]


def test_a_rare_type_comes_first(model):
    texts = [text for word in ("perished", "expired", "faded", "died", "wed") for text in texts_with(word, 2)]
    assert last_words(chosen(model, texts, 1)) == ["wed"]


def test_a_common_word_comes_first_unless_it_has_labels(model):
    texts = texts_with("perished", 1) + texts_with("expired", 3)
    assert last_words(chosen(model, texts, 1)) == ["expired"]
    labelled = Document("a", "Expired.", "en", (Trigger(0, 7, "Expired", "Life:Die"),))
    assert last_words(chosen(model, texts, 1, exclude=[labelled])) == ["perished"]


def test_a_tenth_is_drawn_at_random(model):
    assert last_words(chosen(model, texts_with("slept", 500) + texts_with("perished", 30), 20)).count("slept") == 2


@pytest.mark.parametrize(
    "copy", [NEWS, NEWS.upper(), f"RT @desk: {NEWS} 🔥", NEWS.replace("Tuesday", "Friday"), NEWS.replace(" ", "\r\n")]
)
def test_near_copies_are_chosen_once_and_not_at_all_if_labelled(model, copy, caplog):
    other = "The mayor of a large city died in a fire that began in the cellar of his house."
    assert len(chosen(model, [NEWS, copy, other], 3)) == 2
    assert "Only 2 of the 3" in caplog.text
    assert chosen(model, [copy, other], 3, exclude=[NEWS]) == [other]


def test_near_copies_without_spaces(model):
    text = "市長は火曜日に長い闘病の末に亡くなったと家族が明らかにした。"
    assert chosen(model, [text.replace("家族", "秘書"), NEWS], 2, exclude=text) == [NEWS]


def test_parts_of_a_labelled_document_are_left_out(model):
    labelled = Document("a", f"Mayor died\n\n{NEWS} He was old.")
    assert chosen(model, [NEWS, "Mayor died", "Mayor wed"], 3, exclude=[labelled]) == ["Mayor wed"]


def test_stock_phrases_of_several_texts_make_no_repeat_but_their_whole_sentences_do(model):
    labelled = [
        "The mayor of the small northern town resigned.",
        "A poet was buried after a long illness, his family said.",
    ]
    assert chosen(model, [NEWS, " ".join(labelled)], 2, exclude=labelled) == [NEWS]


def test_long_documents_are_cut_and_each_passage_says_where_it_was(model):
    text = " Title\r\n\r\n" + " ".join(f"{each.capitalize()}." for each in texts_with("died", 40))
    passages = review.choose(model, [Document("a", text, "en")], 50).passages
    assert sorted(word for passage in passages for word in passage.text.split()) == sorted(text.split())
    for passage in passages:
        assert len(passage.text) <= 600 and text.startswith(passage.text, passage.fields["source_start"])


def test_the_order_of_the_pool_does_not_matter(model):
    texts = texts_with("perished", 1500) + texts_with("slept", 1500)
    assert chosen(model, texts, 20) == chosen(model, reversed(texts), 20)


def test_a_slow_model_reads_only_a_shortlist_which_the_screen_fills(model, keywords):
    slow, texts = keywords("encoder"), texts_with("slept", 6000) + texts_with("wed", 5)
    assert last_words(chosen(slow, texts, 5, screen=model)) == ["wed"] * 5
    assert len(slow.read) <= 4000


def test_the_sample_does_not_depend_on_the_model_and_is_apart_from_the_batch(model, keywords):
    texts = texts_with("slept", 1000) + texts_with("perished", 1000)
    batch = review.choose(model, texts, 50, lang="en", sample=200)
    assert batch.sample == review.choose(keywords("encoder"), texts, 0, lang="en", sample=200).sample
    assert {passage.triggers for passage in batch.sample} == {None}
    assert 80 < last_words(passage.text for passage in batch.sample).count("slept") < 120
    assert len({passage.text for passage in batch.sample + batch.passages}) == 250


@pytest.mark.parametrize(
    ("texts", "n", "message"),
    [([NEWS], 0, "-n 100"), ([], 1, "has no text"), (["12:30", Document("a", NEWS, "fr")], 1, "did not learn: 1")],
)
def test_nothing_to_choose(model, texts, n, message):
    with pytest.raises(PolyeventError, match=message):
        review.choose(model, texts, n)
