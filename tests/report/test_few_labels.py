from polyevent.document import Document, Trigger
from polyevent.report.few_labels import few_labels_advice


def labelled(count, name="Flood"):
    return [Document(str(n), "Floods.", "en", (Trigger(0, 6, "Floods", name),) if name else ()) for n in range(count)]


def advice(train, heldout, card=None, unmeasured=("es",)):
    return " ".join(few_labels_advice(train, heldout, card or {}, 80.0, unmeasured))


def test_a_score_on_five_triggers_is_given_its_range_and_the_next_step():
    said = advice(labelled(43), labelled(5))
    assert "48 triggers of 1 type." in said and "100% of your examples have an event" in said
    assert "from about 38 to 96" in said  # Wilson's 95% interval for 4 of 5 is 0.376 to 0.964
    assert "polyevent review" in said and "--sample" in said


def test_gold_data_and_examples_without_events_need_no_advice_to_get_them():
    said = advice(labelled(43) + labelled(50, None), labelled(5), unmeasured=())
    assert "Go by the scores on gold data" in said and "--sample" not in said and "have an event" not in said


def test_ample_labels_get_advice_only_on_a_type_that_has_none():
    assert advice(labelled(200), labelled(20)) == ""
    said = advice(labelled(200), labelled(20), {"scarce_types": ["Fire"]})
    assert said.startswith("These types rest on their keywords") and "Labels are few" not in said


def test_a_start_models_types_are_not_few():
    assert advice(labelled(4), labelled(1), {"kept_types": ["Flood"]}) == ""
