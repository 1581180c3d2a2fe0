import numpy as np

from polyevent.detectors.examples import Candidates, Example, Label
from polyevent.detectors.neural.mixture import Mixture
from polyevent.detectors.neural.rewriting import rewritten_with
from polyevent.detectors.neural.settings import AMPLE_SENTENCES, EncoderSettings

DIE = Label(("Life:Die",))


def sentences(count, lang, target=None):
    return [Example(lang, ["x"], [0], [DIE], target=target)] * count


def test_the_last_epoch_has_translated_text_only_for_targets_with_few_labels():
    translated = [sentences(10, "en", "es"), sentences(10, "en", "tr")]
    mixture = Mixture(translated, sentences(AMPLE_SENTENCES, "es") + sentences(5, "tr"))

    def kinds(epoch):
        batches = mixture.epoch(EncoderSettings(min_updates=0), epoch, np.random.default_rng(0))
        return {(example.lang, example.target) for batch in batches for example in batch}

    assert kinds(2) == {("en", "es"), ("en", "tr"), ("es", None), ("tr", None)}
    assert kinds(3) == kinds(2) - {("en", "es")}


def test_the_threshold_rises_with_a_targets_labels_only_where_that_is_set():
    settings = EncoderSettings(threshold=0.4, ample_threshold=0.7)
    assert [settings.threshold_with(count) for count in (0, 250, 1000, 9000)] == [0.4, 0.55, 0.7, 0.7]
    assert EncoderSettings(threshold=0.3).threshold_with(9000) == 0.3


def test_an_ending_is_cut_from_a_trigger_only_in_a_script_without_spaces():
    def labelled(target, translation, ending):
        example = Example("en", ["killed"], [0], [DIE], [], target, [Candidates((translation,), (1.0,))])
        (written,), _ = rewritten_with([example], [1], {target: frozenset([ending])})
        return [(word, bool(label.types)) for word, label in zip(written.words, written.labels, strict=True)]

    assert labelled("zh", "杀害了", "了") == [("杀害", True), ("了", False)]
    assert labelled("pl", "urodził się", "się") == [("urodził", True), ("się", True)]
