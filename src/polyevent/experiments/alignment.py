"""The alignment's P@1: on the workspace's vectors, and on two sets that were trained apart."""

from pathlib import Path
from typing import Any

from polyevent.experiments.results import Figure
from polyevent.io.downloads import fetch, is_pinned
from polyevent.io.files import read_json, write_json
from polyevent.languages import base_language
from polyevent.lexicon.alignment.aligning import usable
from polyevent.lexicon.alignment.seeds import align_with_fewer
from polyevent.lexicon.dictionaries.merging import load_dictionary
from polyevent.lexicon.settings import AlignSettings
from polyevent.lexicon.vectors.table import WordVectors
from polyevent.lexicon.vectors.vector_files import read_vectors
from polyevent.params import Params
from polyevent.stages.harness import layout

WORKSPACE, INDEPENDENT = "P@1", "P@1, independent vectors"


def run(params: Params, output: str) -> None:
    settings, figures = params.section("align", AlignSettings), []
    for lang in params.targets:
        figures.append(_figure(lang, WORKSPACE, read_json(layout.REPORTS / "alignment.json")[lang], settings))
        figures.append(_independent(params.source, lang, settings))
    write_json(figures, Path(output))


def _figure(lang: str, measure: str, found: dict[str, Any], settings: AlignSettings) -> Figure:
    if found["p_at_1"] is None:
        return Figure(lang, measure, None, note=f"{measure}: too few dictionary words to hold any out")
    short = found["seed_pairs"] < (settings.seed_pairs or 0)
    note = f"{measure}: only {found['seed_pairs']:,} seed pairs have vectors" if short else None
    return Figure(lang, measure, found["p_at_1"], found["test_words"], note)


def _independent(source: str, target: str, settings: AlignSettings) -> Figure:
    codes = [base_language(source), base_language(target)]
    pair = "-".join(sorted(codes, key=lambda code: code == "en"))
    names = [f"vectors/ubilexat_{pair}.{code}.vec.gz" for code in codes]
    if not all(map(is_pinned, names)):
        return Figure(target, INDEPENDENT, None, note=f"No independently trained vectors for {source}-{target}")
    first, second = (
        WordVectors.from_raw(lang, *read_vectors(fetch(name), None))
        for lang, name in zip((source, target), names, strict=True)
    )
    dictionary = load_dictionary(settings.legs(source, target))
    if not usable(dictionary, first, second):
        return Figure(target, INDEPENDENT, None, note=f"{INDEPENDENT}: the dictionary has none of their words")
    found = align_with_fewer(
        first, second, dictionary, None, settings.seed_pairs, name=names[0], neighbours=settings.neighbours
    )
    return _figure(target, INDEPENDENT, found.figures, settings)
