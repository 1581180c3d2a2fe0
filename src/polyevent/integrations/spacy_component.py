"""The spaCy component `polyevent`.

spaCy imports this module whenever it makes a pipeline, even one without the component, so it imports little at the top.
All that it knows of a `Doc` is kept in span groups, which `DocBin` stores even without user data.
"""

import functools
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import minibatch

import polyevent
from polyevent import Argument, Document, PolyeventError, Trigger

if TYPE_CHECKING:
    from polyevent.detectors.tagger import Tagger

MULTILINGUAL = ("xx", "mul")  # spaCy's codes for a pipeline of no one language
SAVED_MODEL = "model"
ARGUMENTS = "_arguments"  # after the key of the events' group


class EventComponent:
    def __init__(self, location: str | None, spans_key: str, lang: str | None, **load_options: Any) -> None:
        self.location = location if not location or "://" in location else str(Path(location).absolute())
        self.spans_key, self.lang, self._load_options = spans_key, lang, load_options

    @functools.cached_property
    def tagger(self) -> "Tagger":
        """Opened at first use, since `spacy.load` makes the component before it says where the saved model is.

        It is not named `model`, which spaCy's checks for a trainable component would read too early.
        """
        return polyevent.load(self._checked_location(), **self._load_options)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            documents = [Document(text=doc.text, lang=None if self.lang else _language(doc)) for doc in batch]
            for doc, tagged in zip(batch, self.tagger.tag(documents, self.lang), strict=True):
                self._annotate(doc, tagged)
                yield doc

    def _annotate(self, doc: Doc, tagged: Document) -> None:
        from polyevent.corpora.feed import UNTAGGED
        from polyevent.corpora.trigger_codec import encode

        key, triggers = self.spans_key, tagged.triggers or ()
        by_id = {f"{key}:{number}": trigger for number, trigger in enumerate(triggers)}
        events = [_covering(doc, trigger, trigger.type, span_id) for span_id, trigger in by_id.items()]
        arguments = [_covering(doc, a, a.role, span_id) for span_id, t in by_id.items() for a in t.arguments or ()]
        attrs = {"scores": [t.score for t in triggers], "lang": tagged.lang, "untagged": tagged.fields.get(UNTAGGED)}
        doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=events)
        # The whole triggers are kept here, since a group loses its attrs when a user filters it into a list.
        stored = {"triggers": {span_id: encode(trigger) for span_id, trigger in by_id.items()}}
        doc.spans[key + ARGUMENTS] = SpanGroup(doc, name=key + ARGUMENTS, attrs=stored, spans=arguments)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Copies the model in, so that the saved pipeline can be moved or packaged."""
        from polyevent.detectors.card import CARD, Card, read_card
        from polyevent.detectors.loading import local_folder
        from polyevent.io.files import atomic_output

        target = (Path(path) / SAVED_MODEL).resolve()
        with local_folder(self._checked_location()) as folder:
            read_card(folder, Card)
            if target == (folder := folder.resolve()):
                return
            is_nested = folder in target.parents or target in folder.parents
            if is_nested or (target.exists() and not (target / CARD).is_file()):
                raise PolyeventError(f"{target}: is in the model's folder, or holds other files. Name a new folder.")
            with atomic_output(target) as scratch:
                shutil.copytree(folder, scratch)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.location = str((Path(path) / SAVED_MODEL).absolute())
        self.__dict__.pop("tagger", None)
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Each process of `nlp.pipe(n_process=...)` opens the model for itself."""
        return {name: value for name, value in self.__dict__.items() if name != "tagger"}

    def _checked_location(self) -> str:
        if not self.location:
            raise PolyeventError('the spaCy component has no model. Add it with config={"model": "models/fast"}.')
        return self.location


@Language.factory(
    "polyevent",
    default_config={"spans_key": "events"} | dict.fromkeys(["model", "lang", "threshold", "device", "threads"]),
    assigns=["doc.spans"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    spans_key: str,
    lang: str | None,
    threshold: float | None,
    device: str | None,
    threads: int | None,
) -> EventComponent:
    """There is no `trust_code`, since a saved pipeline's config could then run a model's code."""
    return EventComponent(model, spans_key, lang, threshold=threshold, device=device, threads=threads)


def _language(doc: Doc) -> str | None:
    return None if doc.lang_ in MULTILINGUAL else doc.lang_ or None


def _covering(doc: Doc, words: Trigger | Argument, label: str, span_id: str) -> Span:
    """The tokens that the words touch."""
    return doc.char_span(words.start, words.end, label, alignment_mode="expand", span_id=span_id)


def _trigger(span: Span) -> Trigger | None:
    """By the span's id, so that it is still found when the group is sorted or filtered."""
    from polyevent.corpora.trigger_codec import decode

    group = span.doc.spans.get(span.id_.rpartition(":")[0] + ARGUMENTS)
    item = None if group is None else group.attrs.get("triggers", {}).get(span.id_)
    return decode(item) if item else None


def _arguments(span: Span) -> list[Span]:
    arguments = trigger.arguments if (trigger := _trigger(span)) else None
    return [_covering(span.doc, argument, argument.role, span.id_) for argument in arguments or ()]


Span.set_extension("polyevent", getter=_trigger, force=True)
Span.set_extension("polyevent_arguments", getter=_arguments, force=True)
