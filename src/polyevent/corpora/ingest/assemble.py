"""From the `ingest` settings to the documents that a run trains on and is scored on. Nothing is written."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from polyevent.corpora.checking import merge_repeats
from polyevent.corpora.ingest import splits
from polyevent.corpora.ingest.reviewed import ROLE as REVIEWED
from polyevent.corpora.ingest.reviewed import read_reviewed, with_reviewed
from polyevent.corpora.ingest.roles import Part, read_roles, report_skipped
from polyevent.corpora.ingest.scarcity import not_covering_unlabelled
from polyevent.corpora.ingest.settings import CorpusSettings, IngestSettings, Inherited, TypeRules, with_params_hints
from polyevent.corpora.schemas import Spellings, TypeMap, found_schema, load_schema, type_key
from polyevent.corpora.set_aside import set_aside, with_set_aside
from polyevent.corpora.supervision import Supervision, with_supervision
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError

logger = logging.getLogger(__name__)

GOLD_ROLES = ("dev", "test")


@dataclass(frozen=True)
class Corpus:
    types: tuple[str, ...]
    text: list[Document]  # all that training may see, without triggers or fields
    train: list[Document]
    heldout: list[Document]
    gold: dict[str, list[Document]]  # by split
    card: dict[str, Any]
    gold_card: dict[str, Any]
    skipped: Counter[str]


def assemble(
    source: str, targets: Sequence[str], settings: IngestSettings, inherited: Inherited | None = None
) -> Corpus:
    """Read, split and map every language's data. Training documents' ids begin with their role, as `train:4020`."""
    skipped: Counter[str] = Counter()
    types, inherited = load_schema(settings.event_schema), inherited or Inherited()
    languages = settings.languages(source, targets)
    reviewed = read_reviewed(settings.reviewed, languages, skipped)
    needs_labels = not (inherited.types or any(part.lang == source for part in reviewed))
    corpora = {lang: settings.corpus_for(lang, lang == source, needs_labels) for lang in languages}
    corpora |= {part.lang: CorpusSettings() for part in reviewed if part.lang not in corpora}
    seen: list[Part] = []
    gold: list[Part] = []
    without_data = []
    for lang, corpus in corpora.items():
        try:
            parts = read_roles(corpus, lang, skipped, corpora)
        except PolyeventError as error:
            raise type(error)(with_params_hints(str(error))) from error
        parts = with_reviewed(parts, [part for part in reviewed if part.lang == lang], skipped)
        if not parts:
            without_data.append(lang)
        seen += _training_side(parts, skipped)
        gold += _gold_side(parts, skipped)
    if without_data:
        logger.warning(
            "No text and no gold data for %s. Name any that you have in ingest.corpora.", ", ".join(without_data)
        )

    learnt = _labelled_parts([part for part in seen if part.role != REVIEWED], source, targets, settings, skipped)
    learnt += [part for part in seen if part.role == REVIEWED]
    if types is None:
        renaming = _TypeMapper(None, settings, corpora, Counter())
        types = found_schema(t.type for part in learnt for d in renaming.documents(part) for t in d.triggers or ())
        types += found_schema(name for name in settings.types if not Spellings(types).find(name))
    types = (*inherited.types, *(name for name in types if not Spellings(inherited.types).find(name)))
    mapper = _TypeMapper(types, settings, corpora, skipped, inherited)
    labelled = [document for part in learnt for document in mapper.training_documents(part)]
    labelled = not_covering_unlabelled(labelled, types, settings.hints_for(types).keys() - inherited.types)
    train, heldout = splits.hold_out([document for document in labelled if document.lang == source], settings.heldout)
    train += [document for document in labelled if document.lang != source]
    # With no types there is nothing to match gold labels to, and the lack of training labels is the error to show.
    scored = {
        role: [document for part in gold if part.role == role and types for document in mapper.documents(part)]
        for role in GOLD_ROLES
    }
    gold_card = {
        lang: {"note": corpus.note, "types": mapper.scored(lang, gold)}
        for lang, corpus in corpora.items()
        if any(document.lang == lang for documents in scored.values() for document in documents)
    }
    mapper.report_unused_rules()
    text = [replace(document, triggers=None, fields={}) for part in seen for document in part.documents]
    card = {"types": list(types), "data": _data_card(seen, train, heldout)}
    return Corpus(types, text, train, heldout, scored, card, gold_card, skipped)


def _training_side(parts: list[Part], skipped: Counter[str]) -> list[Part]:
    """One language's train and unlabelled parts, less the texts that it is scored on, under ids of their corpus."""
    gold = {splits.text_key(d.text) for part in parts if part.role in GOLD_ROLES for d in part.documents}
    kept = []
    for role in ("train", REVIEWED, "unlabelled"):
        for number, part in enumerate((part for part in parts if part.role == role), 1):
            worded = [document for document in part.documents if document.text.strip()]
            unseen = [document for document in worded if splits.text_key(document.text) not in gold]
            report_skipped(
                skipped, "training documents with no text", len(part.documents) - len(worded), part.input.path
            )
            report_skipped(skipped, "training copies of a dev or test text", len(worded) - len(unseen), part.input.path)
            prefix = role if number == 1 else f"{role}{number}"
            kept.append(replace(part, documents=[replace(d, id=f"{prefix}:{d.id}") for d in unseen]))
    return kept


def _gold_side(parts: list[Part], skipped: Counter[str]) -> list[Part]:
    """One language's dev and test parts, with their labelled documents."""
    kept = []
    texts: dict[str, set[str]] = {role: set() for role in GOLD_ROLES}
    places: dict[tuple[str, str], Part] = {}
    for part in (part for part in parts if part.role in GOLD_ROLES):
        labelled = [document for document in part.documents if document.triggers is not None]
        report_skipped(
            skipped, "gold documents that are not labelled", len(part.documents) - len(labelled), part.input.path
        )
        for document in labelled:
            first = places.setdefault((part.role, document.id), part)
            if first is not part:
                raise PolyeventError(
                    f"{part.input.path}: the id {document.id!r} is also in {first.input.path}, and both are "
                    f"{part.lang} {part.role} data. Scoring joins on ids: give each document its corpus."
                )
            texts[part.role].add(splits.text_key(document.text))
        kept.append(replace(part, documents=labelled))
    if shared := texts["dev"] & texts["test"] - {""}:
        logger.warning("%s: texts in both dev and test: %s. Both keep them.", kept[0].lang, f"{len(shared):,}")
    return kept


def _labelled_parts(
    seen: list[Part], source: str, targets: Sequence[str], settings: IngestSettings, skipped: Counter[str]
) -> list[Part]:
    """The parts cut down to the documents whose labels are learnt from. Other labels are reported."""
    learnt = []
    for lang in settings.languages(source, targets):
        wanted = "all" if lang in settings.labelled_languages else settings.target_labels
        parts = [part for part in seen if part.lang == lang]
        pool = [d for part in parts if part.role == "train" for d in part.documents if d.triggers is not None]
        if lang != source and wanted != "all":
            if wanted > len(pool):
                raise PolyeventError(
                    f"params.yaml: ingest.target_labels is {wanted}, but {lang} has {len(pool):,} labelled training "
                    f"documents. Lower it, write all, or name more in ingest.corpora.{lang}.train."
                )
            pool = splits.subset(pool, wanted)
        elif lang in settings.labelled_languages and not pool:
            raise PolyeventError(
                f"params.yaml: ingest.labelled_languages has {lang}, which has no labelled training documents. "
                f"Name them in ingest.corpora.{lang}.train, or remove it."
            )
        elif lang != source and not pool:
            logger.warning("%s has no labelled training documents, though ingest.target_labels is all.", lang)
        chosen = {document.id for document in pool}
        for part in parts:
            learnt.append(replace(part, documents=[d for d in part.documents if d.id in chosen]))
            others = [document for document in part.documents if document.id not in chosen]
            unused = sum(document.triggers is not None for document in others)
            remedy = "Raise ingest.target_labels" if part.role == "train" else "List it under train"
            report_skipped(
                skipped, "labels of documents used as text only", unused, part.input.path, f"{remedy} to learn them."
            )
            if part.role == "train" and len(others) > unused:
                count = f"{len(others) - unused:,}"
                logger.warning("%s: documents that are not labelled, used as text only: %s.", part.input.path, count)
    return learnt


class _TypeMapper:
    """Gives each language's triggers the schema's types, under the rules in `params.yaml`."""

    def __init__(
        self,
        types: Sequence[str] | None,
        settings: IngestSettings,
        corpora: dict[str, CorpusSettings],
        skipped: Counter[str],
        inherited: Inherited | None = None,
    ) -> None:
        self._settings, self._corpora, self._skipped = settings, corpora, skipped
        self._types, self._inherited = types, inherited or Inherited()
        self._found: dict[int, set[str]] = {}  # the types in each part that was mapped
        self._maps: list[TypeMap] = []
        self._roles_met: set[str] = set()

    def _type_map(self, levels: Sequence[TypeRules]) -> TypeMap:
        """An input's rules win over its language's, and those over the ones for all languages."""
        renames = {label: name for rules in levels for label, name in rules.map.items()}
        dropped = [label for rules in levels for label in rules.drop]
        self._maps.append(TypeMap(self._types, renames, dropped, any(rules.drop_unknown for rules in levels)))
        return self._maps[-1]

    def _looked_for(self, parts: Sequence[Part]) -> tuple[str, ...] | None:
        """None for all types. A kept type, or one that a review did not offer, counts only if the parts have it."""
        types, covered = self._types or (), set[str | None]()
        for part in parts:
            covered |= self._found[id(part)]
            if part.offered is None:
                covered.update(name for name in types if name not in self._inherited.types)
            else:
                covered.update(map(Spellings(types).find, part.offered or types))
        return None if covered.issuperset(types) else tuple(name for name in types if name in covered) or None

    def scored(self, lang: str, gold: Sequence[Part]) -> Sequence[str] | None:
        if names := self._corpora[lang].scored:
            return [TypeMap(self._types).require(name, f"ingest.corpora.{lang}.scored") for name in names]
        return self._looked_for([part for part in gold if part.lang == lang])

    def training_documents(self, part: Part) -> list[Document]:
        entry, place = part.input, f"ingest.corpora.{part.lang}, covers of {part.input.path}"
        covers = tuple(TypeMap(self._types).require(name, place) for name in entry.covers) if entry.covers else None
        documents = self.documents(part)
        covers = covers or self._looked_for([part])
        triggers = [trigger for document in documents for trigger in document.triggers or ()]
        roles = tuple(sorted({argument.role for trigger in triggers for argument in trigger.arguments or ()}))
        attributes = tuple(sorted({name for trigger in triggers for name in trigger.all_attributes}))
        supervision = Supervision(covers, entry.exhaustive, entry.weight, roles, attributes, entry.heads_only)
        return [with_supervision(document, supervision) for document in documents]

    def documents(self, part: Part) -> list[Document]:
        levels = (self._settings, self._corpora[part.lang], part.input)
        type_map = self._type_map(levels)
        types: dict[str, str | None] = {}
        counts: Counter[str] = Counter()
        roles: dict[str, str | None] = {type_key(role): role for role in self._inherited.roles}  # None: dropped
        for rules in levels:
            roles |= {type_key(role): name for role, name in rules.map_roles.items()}
            roles |= dict.fromkeys(map(type_key, rules.drop_roles))

        def with_roles(trigger: Trigger) -> Trigger:
            if not (roles and trigger.arguments):
                return trigger
            self._roles_met.update(type_key(argument.role) for argument in trigger.arguments)
            kept = [replace(a, role=name) for a in trigger.arguments if (name := roles.get(type_key(a.role), a.role))]
            counts["arguments of a dropped role"] += len(trigger.arguments) - len(kept)
            return merge_repeats([replace(trigger, arguments=tuple(kept))], counts)

        def mapped(triggers: Iterable[Trigger], document: Document) -> tuple[Trigger, ...]:
            kept: dict[object, Trigger] = {}
            for trigger in triggers:
                if trigger.type not in types:
                    place = f"{part.input.path}: document {document.id!r}, trigger {trigger.text!r}"
                    types[trigger.type] = type_map(trigger.type, place)
                if (name := types[trigger.type]) is None:
                    counts["triggers of a dropped type"] += 1
                elif (key := (trigger.spans, name, trigger.realis)) in kept:
                    counts["triggers listed twice"] += 1
                    kept[key] = merge_repeats([kept[key], with_roles(trigger)], counts)
                else:
                    kept[key] = replace(with_roles(trigger), type=name)
            return tuple(kept.values())

        documents = [
            replace(with_set_aside(d, mapped(set_aside(d), d)), triggers=mapped(d.triggers or (), d))
            for d in part.documents
        ]
        self._found[id(part)] = {name for name in types.values() if name}
        for reason, count in counts.items():
            report_skipped(self._skipped, reason, count, f"{part.input.path} ({part.role})")
        return documents

    def report_unused_rules(self) -> None:
        """A rule that meets no label is likely misspelt."""
        used = {rule for type_map in self._maps for rule in type_map.used}
        written = [
            self._settings,
            *(corpus for lang, corpus in self._settings.corpora.items() if lang in self._corpora),
        ]
        if unused := [rule for rules in written for rule in (*rules.map, *rules.drop) if rule not in used]:
            logger.warning("params.yaml: map or drop names types that no label in use has: %s.", ", ".join(unused))
        roles = [role for rules in written for role in (*rules.map_roles, *rules.drop_roles)]
        if unused := [role for role in roles if type_key(role) not in self._roles_met]:
            logger.warning(
                "params.yaml: map_roles or drop_roles names roles that no argument has: %s.", ", ".join(unused)
            )


def _data_card(seen: list[Part], train: list[Document], heldout: list[Document]) -> list[dict[str, Any]]:
    uses = {(d.lang, d.id): role for role, documents in (("train", train), ("heldout", heldout)) for d in documents}
    rows = []
    for part in seen:
        counts = Counter(uses.get((document.lang, document.id), "unlabelled") for document in part.documents)
        rows += [
            {"name": part.name, "lang": part.lang, "role": role, "documents": counts[role], "terms": part.licence}
            for role in ("train", "heldout", "unlabelled")
            if counts[role]
        ]
    return rows
