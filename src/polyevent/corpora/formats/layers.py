"""Which of a corpus's annotation layers holds the events, and which feature of it holds their types."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from polyevent.corpora.offsets import from_utf16
from polyevent.corpora.records import Mark, Reading, Record, shown
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

logger = logging.getLogger(__name__)

_EVENTS = re.compile(r"(.*[\W_])?(events?|triggers?|event.?(trigger|mention|nugget|type|tag|label)s?)", re.IGNORECASE)
_TYPE = re.compile(r".*(type|kind|class|category|label)s?|value|tag|event|trigger", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"polarity|modality|realis|tense|aspect|negat|factual|comment|note|identifier", re.IGNORECASE)
_REMARK = re.compile(r"comments?|notes?|identifier", re.IGNORECASE)
_BUILT_IN = re.compile(r"^uima\.|\.api\.(segmentation|lexmorph|syntax|metadata|coref|transform|pdf|xml|structure)\.")
UNTYPED = "none"


class Annotation(NamedTuple):
    """A span of a UIMA document, in UTF-16 units."""

    layer: str  # with its package: webanno.custom.Event
    start: int
    end: int
    features: dict[str, list[str]]
    place: str
    fault: str | None = None
    slots: dict[str, list[Mark]] | None = None  # the features that are links, each with its arguments


class Annotated(NamedTuple):
    text: str
    annotations: list[Annotation]
    lang: str | None = None
    declared: Collection[str] = ()  # layers that may have no annotation


def names_events(name: str) -> bool:
    return bool(_EVENTS.fullmatch(name))


def choose(names: Collection[str], wanted: str | None, place: str, what: str) -> list[str]:
    """The names that `wanted` lists with commas, or else the only name, or the only one that plainly means events."""
    if wanted:
        by_key = {name.casefold(): name for name in names}
        keys = [key.strip().casefold() for key in wanted.split(",")]
        if all(key in by_key for key in keys):
            return [by_key[key] for key in keys]
        remedy = f"Choose from: {', '.join(names)}." if names else "It has none: leave the option out."
        raise PolyeventError(f"{place}: --label-column {shown(wanted)} is not among its {what}. {remedy}")
    likely = [name for name in names if names_events(name)] or list(names)
    if len(likely) > 1:
        raise PolyeventError(
            f"{place}: which of its {what} holds the events: {', '.join(names)}? "
            "Name it with --label-column, or several with commas between them."
        )
    return likely


def records(source: Source, reading: Reading, parse: Callable[[Source], Annotated | None]) -> Iterator[Record]:
    """The record of a file from INCEpTION or WebAnno."""
    if source.name not in reading.survey(_documents):
        reading.skipped["files of other annotators"] += 1
        return
    if (document := parse(source)) is None:
        return
    marks = None
    if reading.options.labels:
        if len(reading.sources) > 1:  # a file omits the layers that it does not use
            type_features = reading.survey(_corpus_type_features, parse)
        else:
            type_features = _type_features([document], source.name, reading.options.label_column)
        marks = list(_marks(document, type_features)) if type_features else None
    yield Record(source.name, reading.file_id(source), document.text, marks, document.lang, derived=True, trim=True)


def _documents(reading: Reading) -> set[str]:
    """The files to read. A project's export has `annotation/DOCUMENT/USER.tsv`, beside an unannotated INITIAL_CAS."""
    names, versions = set(), defaultdict(list)
    for source in reading.sources:
        if source.path.parent.parent.name not in ("annotation", "curation") or not source.path.parent.suffix:
            names.add(source.name)
        elif source.stem != "INITIAL_CAS":
            versions[source.path.parent.name].append(source)
    wanted = reading.options.annotator
    users = sorted({source.stem for sources in versions.values() for source in sources})
    for sources in versions.values():
        chosen = [source for source in sources if source.stem == (wanted or "CURATION_USER")]
        if wanted not in users if wanted else len(chosen or sources) > 1:
            raise PolyeventError(
                f"{sources[0].name}: choose whose labels to read with --annotator: {', '.join(users)}."
            )
        names.update(source.name for source in (chosen if wanted else chosen or sources))
    return names


def _corpus_type_features(reading: Reading, parse: Callable[[Source], Annotated | None]) -> dict[str, str | None]:
    sources = [source for source in reading.sources if source.name in reading.survey(_documents)]
    return _type_features(filter(None, map(parse, sources)), sources[0].name, reading.options.label_column)


def _short(layer: str) -> str:
    return layer.rpartition(".")[2]


def _type_features(documents: Iterable[Annotated], place: str, wanted: str | None) -> dict[str, str | None]:
    """Each layer of events, and the feature that holds its types. None: the layer's name is the type."""
    layers: dict[str, dict[str, Counter[str]]] = {}
    for document in documents:
        for layer in filter(names_events, map(_short, document.declared)):
            layers.setdefault(layer, defaultdict(Counter))
        for annotation in document.annotations:
            if annotation.end and not _BUILT_IN.search(annotation.layer):
                features = layers.setdefault(_short(annotation.layer), defaultdict(Counter))
                for feature, values in annotation.features.items():
                    for value in values:
                        features[feature][_value_kind(value)] += 1
    choices: dict[str, tuple[str, str | None]] = {}
    for layer, features in layers.items():
        choices |= {f"{layer}.{name}": (layer, name) for name in features} | {f"{layer}.{UNTYPED}": (layer, None)}
    if wanted and len(features_named := [key for key, (_, name) in choices.items() if name == wanted]) == 1:
        wanted = wanted if wanted in layers else features_named[0]
    names = choose([*layers, *choices] if wanted else layers, wanted, place, "layers")
    if names and not wanted and not names_events(names[0]):
        logger.warning("%s: the only layer is %s, so its spans are read as triggers.", place, names[0])
    return dict(choices.get(name) or (name, _type_feature(name, layers[name], place)) for name in names)


def _value_kind(value: str) -> str:
    if value.upper() == "N/A":
        return "inapplicable"
    return "flag or number" if re.fullmatch(r"true|false|[-\d. ]+", value) else "word"


def _type_feature(layer: str, features: dict[str, Counter[str]], place: str) -> str | None:
    likely = [name for name in features if _TYPE.fullmatch(name) and not _ATTRIBUTE.search(name)]
    likely = likely or [name for name, kinds in features.items() if kinds["word"] and not _ATTRIBUTE.search(name)]
    # As in THYME and E3C, whose `eventType` marks only a few special events.
    likely = [name for name in likely if 2 * features[name]["inapplicable"] <= features[name].total()]
    if len(likely) > 1:
        raise PolyeventError(
            f"{place}: which feature holds the event types: {', '.join(f'{layer}.{name}' for name in features)}? "
            f"Name it with --label-column, or {layer}.{UNTYPED} if the events have no types."
        )
    return likely[0] if likely else None


def _marks(document: Annotated, type_features: dict[str, str | None]) -> Iterator[Mark]:
    code_point = from_utf16(document.text).offset
    events = [annotation for annotation in document.annotations if _short(annotation.layer) in type_features]
    has_arguments = any(any(event.slots.values()) for event in events if event.slots)
    for event in events:
        layer, slots = _short(event.layer), event.slots or {}
        start, end, feature = code_point(event.start), code_point(event.end), type_features[layer]
        arguments = [
            mark._replace(start=code_point(mark.start), end=code_point(mark.end)) for mark in chain(*slots.values())
        ]
        attributes = {
            name: ", ".join(values)
            for name, values in event.features.items()
            if not (name == feature or name in slots or _REMARK.fullmatch(name) or values == ["N/A"])
        }
        mark = Mark(start, end, None, None, place=event.place, fault=event.fault, attributes=attributes)
        for kind in event.features.get(feature) or [""] if feature else [layer]:
            yield mark._replace(type=kind, arguments=arguments if has_arguments else None)
