"""The `index` stage: each source word's translation candidates."""

from polyevent.io.files import read_json
from polyevent.io.tables import write_table
from polyevent.lexicon.alignment.csls import CslsIndex
from polyevent.lexicon.alignment.procrustes import load_map
from polyevent.lexicon.candidates import rank_candidates
from polyevent.lexicon.dictionaries.merging import added_pairs, load_dictionary
from polyevent.lexicon.listed_candidates import listed_candidates
from polyevent.lexicon.paths import crowding_path, map_path, table_path
from polyevent.lexicon.settings import AlignSettings, IndexSettings
from polyevent.lexicon.vectors.table import WordVectors
from polyevent.params import Params
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, between, not_empty, not_null, unique
from polyevent.stages.harness.outputs import output_folder
from polyevent.text.spelling import has_letters


def run(params: Params) -> None:
    settings, alignment = params.section("index", IndexSettings), params.section("align", AlignSettings)
    source = WordVectors.load(table_path(layout.VECTORS, params.source))
    rows = [row for row, word in enumerate(source.words) if source.counts[row] and has_letters(word)]
    gate, trusts = Gate("index"), read_json(layout.ALIGNMENT_CARD)["trust"]
    with output_folder(layout.CANDIDATES) as folder:
        for lang in params.targets:
            target = WordVectors.load(table_path(layout.VECTORS, lang))
            legs, crowding = alignment.legs(params.source, lang), crowding_path(layout.ALIGNMENT, lang)
            dictionary, added = load_dictionary(legs), added_pairs(legs)
            # With no dictionary bonus, the ranking is the paper's, however weak the alignment.
            trust = trusts[lang] if settings.dictionary_bonus else float(crowding.exists())
            if trust:
                matrix, limit = load_map(map_path(layout.ALIGNMENT, lang)), alignment.search_words
                mapped = source.matrix[:limit] @ matrix.T
                table = rank_candidates(
                    source,
                    rows,
                    matrix,
                    target,
                    CslsIndex.load(mapped, target.matrix, crowding, alignment.neighbours, limit),
                    settings.candidates,
                    dictionary,
                    settings.dictionary_bonus,
                    settings.attested_bonus,
                    settings.inflection_bonus,
                    added,
                    trust,
                    settings.frequency_bonus,
                )
            else:
                words = (source.keys[row] for row in rows)
                table = listed_candidates(words, params.source, target, dictionary, added, settings)
            gate.skipped[f"words with no {lang} candidate"] = len(rows) - len(table["word"].unique())
            gate.check(
                str(table_path(layout.CANDIDATES, lang)),
                table.to_pandas(),
                [not_empty("Check that the source's vectors cover its text.")] if trust else [],
                not_null(*table.column_names),
                unique("word", "candidate", problem="a word has one candidate twice."),
                between("csls", -4.01, 4.01, "a score is out of range. Check the vectors."),
            )
            write_table(table, table_path(folder, lang))
        gate.record()
