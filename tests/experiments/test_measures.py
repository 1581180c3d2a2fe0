import pytest
import torch

from polyevent.detectors.neural.selector import Selector
from polyevent.detectors.neural.torch_storage import save_selector
from polyevent.experiments import alignment, pud
from polyevent.io.files import read_json
from polyevent.io.tables import write_table
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.lexicon.candidate_table import CANDIDATES
from polyevent.lexicon.settings import AlignSettings
from polyevent.params import load_params
from polyevent.stages.harness import layout


@pytest.fixture(scope="module")
def aligned(toy):
    return toy("align.seed_pairs=14").run("ingest", "parse", "embed", "align")


def treebank(*words):
    line = "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n"
    rows = (line.format(n, form, tag, n - 1, "dep" if n > 1 else "root") for n, (form, tag) in enumerate(words, 1))
    return "".join(rows) + "\n"


def test_the_choice_is_counted_against_the_first_candidate_and_any(aligned, tmp_path, monkeypatch):
    monkeypatch.chdir(aligned.folder)
    english = [("He", "PRON"), ("died", "VERB"), ("late", "ADV"), ("today", "ADV"), ("there", "ADV"), ("sadly", "ADV")]
    spanish = [("Él", "PRON"), ("Murió", "VERB"), ("muy", "ADV"), ("tarde", "ADV"), ("hoy", "ADV")]
    monkeypatch.setattr(pud, "fetch", lambda name: tmp_path / name[3:5])
    (tmp_path / "en").write_text(treebank(*english), encoding="utf-8")
    (tmp_path / "es").write_text(treebank(*spanish), encoding="utf-8")
    # The selector follows the priors, which here do not follow the ranks.
    listed = {
        "he": [("él", 1)],
        "died": [("murió", 1), ("cantó", 0)],
        "late": [("temprano", 0), ("muy tarde", 1)],
        "today": [("ayer", 1), ("hoy", 0)],
        "there": [("allí", 1)],
    }
    rows = [
        {"word": word, "rank": rank, "candidate": other, "prior": prior}
        for word, translations in listed.items()
        for rank, (other, prior) in enumerate(translations, 1)
    ]
    write_table(CANDIDATES.empty_table().from_pylist(rows, CANDIDATES), layout.CANDIDATES / "es.parquet")
    save_selector(Selector(12), tmp_path)
    pud.run(load_params(), str(tmp_path / "out.json"))
    figures = read_json(tmp_path / "out.json")
    assert [(value, words) for _, _, value, words, _ in figures] == [(50, 4), (25, 4), (75, 4)]
    assert "1 more are left out" in figures[0][4]


def test_a_pair_without_the_data_is_told_so(aligned):
    space = SharedSpace(layout.VECTORS, layout.ALIGNMENT, "en", torch.device("cpu"))
    [figure] = pud._measure("en", "vi", Selector(12), space)
    assert (figure.value, "No PUD treebank for vi" in figure.note) == (None, True)
    figure = alignment._independent("en", "vi", AlignSettings(dictionaries={}))
    assert (figure.value, figure.note) == (None, "No independently trained vectors for en-vi")


def test_seed_pairs_limit_the_alignment_but_not_its_test_words(aligned):
    figures = aligned.report("alignment")["es"]
    assert (figures["seed_pairs"], figures["test_words"], figures["pairs_with_vectors"]) == (14, 1, 20)


def test_more_seed_pairs_align_independent_vectors_better(public_data, monkeypatch):
    monkeypatch.setenv("POLYEVENT_MIRROR", str(public_data))
    few, many = (
        alignment._independent("en", "es", AlignSettings(dictionaries={"default": ["muse-seed"]}, seed_pairs=size))
        for size in (20, 1000)
    )
    assert few.words == many.words
    assert few.value + 20 < many.value
