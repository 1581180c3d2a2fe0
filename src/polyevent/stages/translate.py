"""The `translate` stage: the source corpus, with each word's candidates, label and arc.

For a target in `translate.sentences`, the table holds the translated sentences instead. The stage also makes
the glossaries of languages that the encoder hardly knows.
"""

import functools
import logging
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.detectors.examples import Candidates, Divider, Example, Parsed, examples_of, training_examples
from polyevent.detectors.neural.glossary_folder import GlossaryWriter
from polyevent.detectors.neural.projection import project
from polyevent.detectors.neural.translated import candidates_by_word, share_of, translate
from polyevent.detectors.neural.trigger_rates import TriggerRates
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.files import read_json, write_json
from polyevent.io.tables import read_table, write_table
from polyevent.lexicon.candidate_table import CANDIDATES
from polyevent.lexicon.dictionaries.merging import load_dictionary
from polyevent.lexicon.dictionaries.ranking import rank
from polyevent.lexicon.paths import table_path
from polyevent.lexicon.settings import AlignSettings
from polyevent.lexicon.translation.cache import using_cache
from polyevent.lexicon.translation.sentences import Translator
from polyevent.lexicon.translation.settings import SentenceSource, TranslateSettings
from polyevent.methods import METHODS
from polyevent.params import Params
from polyevent.parsing import load_parser
from polyevent.parsing.table import read_parses
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, between, not_null, unique
from polyevent.stages.harness.model_labelled import model_labelled
from polyevent.stages.harness.outputs import output_folder
from polyevent.stages.harness.start_model import train_settings
from polyevent.text.spelling import word_key

if TYPE_CHECKING:
    from polyevent.detectors.neural.context_priors import ContextPriors

log = logging.getLogger(__name__)


def run(params: Params) -> None:
    source, parses = params.source, read_parses(layout.PARSED)
    parsed = [(d, parses.get((source, d.id), ())) for d in read_documents(layout.TRAIN) if d.lang == source]
    divider = Divider.learn(parsed)
    parsed += [(document, document.sentences or ()) for document in model_labelled()]
    documents = [(document.id, training_examples(document, trees, source, divider)) for document, trees in parsed]
    gate, settings = Gate("translate"), params.section("translate", TranslateSettings)
    context = _context_priors(params, documents, settings.context_bonus) if settings.context_bonus else None
    with output_folder(layout.TRANSLATED) as folder:
        for number, lang in enumerate(params.targets):
            if sentences := settings.sentences.get(lang):
                table = _machine_translated(params, lang, sentences, parsed, gate)
            else:
                candidates = read_table(table_path(layout.CANDIDATES, lang), CANDIDATES)
                table = translate(
                    share_of(documents, number, len(params.targets), settings.targets_per_document),
                    candidates_by_word(candidates),
                    functools.partial(context.rescored, target=lang) if context else None,
                )
            frame = table.select(["doc_id", "sentence", "position", "word", "head"]).to_pandas()
            for column in ("candidates", "types"):
                frame[column] = pc.list_value_length(table[column]).to_numpy()
            name, triggers = str(table_path(layout.TRANSLATED, lang)), frame[frame["types"] > 0]
            gate.check(
                name,
                frame,
                not_null(*frame.columns),
                unique("doc_id", "sentence", "position", problem="a word is listed twice."),
                between("head", 0, None, "an arc is broken. Run the parse stage again."),
            )
            if not triggers["candidates"].any():
                gate.warn(lang, "no trigger word has a translation. Add a glossary to align.dictionaries.")
            gate.skipped[f"trigger words with no {lang} candidate, kept in {source}"] = int(
                (triggers["candidates"] == 0).sum()
            )
            write_table(table, table_path(folder, lang))
            log.info("%s: %s words, %s of them in triggers", lang, f"{len(frame):,}", f"{len(triggers):,}")
        gate.record()
        _write_glossaries(params, (example for _, group in documents for example in group))


def _context_priors(params: Params, documents: list[tuple[str, list[Example]]], bonus: float) -> "ContextPriors":
    from polyevent.compute.devices import choose_device
    from polyevent.detectors.neural.context_priors import ContextPriors
    from polyevent.lexicon.alignment.space import SharedSpace

    space = SharedSpace(layout.VECTORS, layout.ALIGNMENT, params.source, choose_device(params.device))
    return ContextPriors([example for _, examples in documents for example in examples], params.source, space, bonus)


def _write_glossaries(params: Params, examples: Iterable[Example]) -> None:
    """In a folder of their own, which training does not read."""
    writer = GlossaryWriter(
        params,
        train_settings(params).encoder.name,
        read_json(layout.ALIGNMENT_CARD)["trust"],
        lambda: TriggerRates(examples, params.source, read_json(layout.CORPUS_CARD)["types"]),
    )
    with output_folder(layout.GLOSSARIES) as folder:
        entries = writer.write(folder) if METHODS[params.method].reads_any_language else {}
        write_json(entries, folder / layout.GLOSSARY_CARD.name)


def _machine_translated(
    params: Params, lang: str, source: SentenceSource, parsed: Sequence[Parsed], gate: Gate
) -> pa.Table:
    """One sentence for each of the source's. Each word is its own only candidate."""
    originals = [
        (document, tree, example)
        for document, trees in parsed
        for tree, example in zip(trees, examples_of(document, trees, params.source, Divider()), strict=True)
    ]
    sentences = [document.text[tree[0].start : tree[-1].end] for document, tree, _ in originals]
    with tempfile.TemporaryDirectory() as scratch, using_cache():
        translator = Translator(source, params.source, lang, Path(scratch, lang), params.device)
        translator.gather()
        made = translator.translate(sentences, sentences)
    gate.skipped[f"sentences with an empty {lang} translation, kept in {params.source}"] = made.count("")
    texts = [Document(str(n), translation or sentences[n], lang) for n, translation in enumerate(made)]
    parses = load_parser(params.parser_for(lang), lang, params.device).parse(texts)
    dictionary = rank(load_dictionary(params.section("align", AlignSettings).legs(params.source, lang)), lang)

    counts, documents = Counter[str](), dict[str, list[Example]]()
    for (document, tree, example), text, parse in zip(originals, texts, parses, strict=True):
        projected = project(example, [token.lemma for token in tree], text.text, parse, lang, dictionary, counts)
        documents.setdefault(document.id, []).append(projected)
    if not counts["carried"]:
        raise PolyeventError(
            f"params.yaml: no trigger's translation occurs in the sentences from translate.sentences.{lang}. "
            f"Check that they are in {lang}, and that align.dictionaries covers the triggers."
        )
    gate.skipped[f"triggers that could not be carried into the {lang} translation"] = counts["lost"]
    log.info("%s: %s of %s triggers were carried over", lang, f"{counts['carried']:,}", f"{counts.total():,}")
    keys = {word_key(word, lang) for examples in documents.values() for example in examples for word in example.words}
    return translate(documents.items(), {key: Candidates((key,), (1.0,)) for key in keys})
