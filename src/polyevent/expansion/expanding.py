"""From labelled documents, keywords and unlabelled text to model-labelled sentences."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polyevent.corpora.ingest.scarcity import AMPLE_PER_TYPE
from polyevent.detectors.examples import Divider, Example, Parsed, examples_of
from polyevent.document import Document, Sentence, Trigger, sentence_alone
from polyevent.encoders.encoder import Encoder
from polyevent.expansion import drafts
from polyevent.expansion.drafts import Draft
from polyevent.expansion.guessing import Evidence, guess
from polyevent.expansion.keywords import plain_name, plain_subtype
from polyevent.expansion.term_vectors import TermVectors
from polyevent.expansion.terms import Lemmas, Terms, lemmas_of, trigger_lemmas
from polyevent.lexicon.vectors.table import Matrix
from polyevent.parsing.parsers import NeighbourParser

LABELLED, DOUBTED = 1.15, 1.0  # scores. Between them, a word is taught neither as a trigger nor as none
MAX_SENTENCE_WORDS = 80  # a longer one is more likely a list or a table


@dataclass
class ExpansionData:
    source: str
    types: list[str]
    scarce: list[str]  # the types to label
    labelled: list[Parsed]  # in any language
    heldout: list[Parsed]  # only so that no copy of one is labelled
    unlabelled: list[Parsed]  # in the source language
    keywords: Mapping[str, Sequence[str]]  # by type
    descriptions: Mapping[str, str]


class TextSentence(NamedTuple):
    text: str  # its document's
    tree: Sentence
    example: Example


class Guesses(NamedTuple):
    sentences: list[TextSentence]  # unlabelled, in random order. They are the first sentences of `terms`
    terms: Terms
    types: list[str]
    scores: Matrix  # terms × types


def expand(data: ExpansionData, encoder: Encoder, limit: int) -> list[Document]:
    """Each document is one sentence, with its tree. `limit` is the most words of unlabelled text to read."""
    random = np.random.default_rng(0)  # a change of the training seed need not run this again
    found = drafts.chosen(list(_drafts(guess_triggers(data, encoder, limit, random), data.scarce)))
    keywords = {name: words for name, words in data.keywords.items() if name in data.scarce}
    made = [*drafts.with_keywords(found, keywords), *drafts.with_surnames(found, random)]
    return drafts.documents_of(found + made, data.source, data.types, data.scarce)


def guess_triggers(data: ExpansionData, encoder: Encoder, limit: int, random: np.random.Generator) -> Guesses:
    divider = Divider.learn(parsed for parsed in data.labelled if parsed[0].lang == data.source)
    labelled = _sample_of_labelled([each.example for each in _sentences(data.labelled, divider)], random)
    keywords = [(name, _example(word, data.source)) for name, words in data.keywords.items() for word in words]
    keyword_lemmas = [lemmas_of(example.words, data.source) for _, example in keywords]
    phrases = {*keyword_lemmas, *itertools.chain.from_iterable(map(trigger_lemmas, labelled))}
    sentences = _sample_of_text(data, divider, phrases, limit, random)
    examples = [*(each.example for each in sentences), *labelled]
    examples += _absent([example for _, example in keywords], examples, phrases)
    terms = Terms.of(examples, phrases)

    evidence = {
        name: Evidence(plain_subtype(name), [plain_name(name), *filter(None, [data.descriptions.get(name)])])
        for name in data.types
    }
    is_labelled = (terms.sentence >= len(sentences)) & (terms.sentence < len(sentences) + len(labelled))
    others = is_labelled.copy()
    for row in np.flatnonzero(is_labelled).tolist():
        for name in examples[terms.sentence[row]].labels[terms.start[row]].types:
            evidence[name].triggers.append(row)
            others[row] = False
    for (name, _), lemmas in zip(keywords, keyword_lemmas, strict=True):
        evidence[name].keywords.append(rows := np.flatnonzero(terms.lemmas == " ".join(lemmas)))
        others[rows] = False  # the type may not have been looked for
    evidence = {name: known for name, known in evidence.items() if known.triggers or known.keywords}
    vectors = TermVectors(encoder, examples, terms, terms.sentence >= len(sentences))
    return Guesses(sentences, terms, list(evidence), guess(terms, vectors, list(evidence.values()), others, random))


def _sentences(parsed: Sequence[Parsed], divider: Divider) -> Iterator[TextSentence]:
    for document, trees in parsed:
        for tree, example in zip(trees, examples_of(document, trees, document.lang or "", divider), strict=True):
            yield TextSentence(document.text, tree, example)


def _example(keyword: str, lang: str) -> Example:
    document = Document("", keyword, lang)
    tokens = tuple(itertools.chain.from_iterable(NeighbourParser(lang).parse([document])[0]))
    return examples_of(document, [tokens], lang, Divider())[0]


def _absent(keywords: list[Example], examples: list[Example], phrases: set[Lemmas]) -> list[Example]:
    """The keywords that the examples have only in names, or not at all. Each must then be read as a sentence."""
    if not (keywords and examples):
        return keywords
    terms = Terms.of(examples, phrases)
    present = set(terms.lemmas[~terms.capitalised])
    return [each for each in keywords if " ".join(lemmas_of(each.words, each.lang)) not in present]


def _sample_of_labelled(examples: list[Example], random: np.random.Generator) -> list[Example]:
    """Sentences with triggers, but no more of a type than is ample, and as many with none."""
    counts, sample = Counter[str](), []
    for example in (examples[number] for number in random.permutation(len(examples))):
        names = [name for label in example.labels for name in label.types] or [""]
        if any(counts[name] < AMPLE_PER_TYPE * (2 if name else 8) for name in names):
            counts.update(names)
            sample.append(example)
    return sample


def _sample_of_text(
    data: ExpansionData, divider: Divider, phrases: set[Lemmas], limit: int, random: np.random.Generator
) -> list[TextSentence]:
    """Distinct sentences in random order. Half the limit is kept for those with known trigger words."""
    seen = {tuple(each.example.words) for each in _sentences(data.labelled + data.heldout, divider)}
    distinct = {tuple(each.example.words): each for each in _sentences(data.unlabelled, divider)}
    pool = [each for words, each in distinct.items() if words not in seen and len(words) <= MAX_SENTENCE_WORDS]
    pool = [pool[number] for number in random.permutation(len(pool))]
    openings, uses = {phrase[0] for phrase in phrases}, Counter[str]()

    def is_wanted(sentence: TextSentence) -> bool:
        uses.update(found := openings.intersection(lemmas_of(sentence.example.words, data.source)))
        return any(uses[lemma] <= drafts.SENTENCES_PER_WORD for lemma in found)

    lengths = np.array([len(sentence.example.words) for sentence in pool], dtype=int)
    wanted = np.array(list(map(is_wanted, pool)), dtype=bool)
    order = np.argsort(~(wanted & (np.cumsum(lengths * wanted) <= limit / 2)), kind="stable")
    taken = order[np.cumsum(lengths[order]) <= limit]
    return [pool[number] for number in np.sort(taken)]


def _drafts(guesses: Guesses, scarce: Sequence[str]) -> Iterator[Draft]:
    terms, best, score = guesses.terms, guesses.scores.argmax(axis=1), guesses.scores.max(axis=1)
    is_name = terms.capitalised & ~terms.usually_lower
    firsts = np.searchsorted(terms.sentence, np.arange(len(guesses.sentences) + 1)).tolist()
    for (text, tree, example), (first, stop) in zip(guesses.sentences, itertools.pairwise(firsts), strict=True):
        offset = tree[0].start
        draft = Draft(*sentence_alone(text, tree))
        for row in range(first, stop):
            start, end = example.spans[terms.start[row]][0] - offset, example.spans[terms.stop[row] - 1][1] - offset
            name = guesses.types[best[row]]
            if score[row] >= LABELLED and name in scarce:
                draft.triggers.append(Trigger(start, end, draft.text[start:end], name))
            elif score[row] >= DOUBTED:
                draft.doubted |= {name}
            elif row > first and is_name[row - 1] and is_name[row] and not is_name[row + 1 : stop][:1].any():
                draft.surname = (start, end)
        yield draft
