"""Declarations, their variants, and what is refused before anything is trained."""

import re

import pytest

from polyevent import PolyeventError, workspace
from polyevent.corpora.ingest.assemble import assemble
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.experiments.declaration import find
from polyevent.experiments.folds import Folds
from polyevent.experiments.planning import RunOptions, draft
from polyevent.params import Params, validated
from polyevent.workspace.scaffold import create

METHOD_A = ["candidates", "detectors", "dictionary-size", "directions", "lambda", "learning-curve", "transfer"]


@pytest.fixture
def sample(tmp_path, monkeypatch):
    create(tmp_path, "sample", [])
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def inside(toy, monkeypatch):
    made = toy()
    monkeypatch.chdir(made.folder)
    return made


def variants(folder, text, ranking=None, **options):
    (folder / "mine.yaml").write_text(text, encoding="utf-8")
    return {variant.name: variant for variant in draft("mine.yaml", RunOptions(**options), ranking).variants}


def test_with_no_name_they_are_listed(sample, cli):
    with (sample / "params.yaml").open("a") as stream:
        stream.write("experiments: {mine: {title: My own, variants: {a: }}}\n")
    status, out, _ = cli("experiment")
    assert status == 0
    assert {*METHOD_A, "mine"} <= {line.split()[0] for line in out.splitlines()}
    assert re.search(r"^mine +My own$", out, re.MULTILINE)


@pytest.mark.parametrize("name", METHOD_A)
def test_each_built_in_one_suits_any_languages_and_is_small(sample, name):
    plan = draft(name, RunOptions(settings=("targets=[es]",)))
    assert {variant.params.method for variant in plan.variants} == {"liu2019"}
    assert 3 <= len(plan.variants) <= 60 / plan.declaration.seeds
    assert any(variant.baseline for variant in plan.variants)


def test_directions_go_both_ways_for_each_target(sample):
    found = {variant.name: variant for variant in draft("directions", RunOptions()).variants}
    assert len(found) == 12
    back = found["zh to en, co-training"]
    assert (back.params.source, back.params.targets, back.baseline) == ("zh", ["en"], "zh to en, monolingual")


def test_a_grid_is_compared_point_by_point(sample):
    found = {variant.name: variant for variant in draft("learning-curve", RunOptions()).variants}
    point = found["ours: 30"]
    assert (point.group, point.x, point.baseline) == ("ours", 30, "projected vectors: 30")
    assert (found["ours: 0"].paper, point.paper, found["projected vectors: 30"].baseline) == (27.0, None, None)


def test_set_wins_over_the_shared_params_but_not_a_variants_own(sample, caplog):
    found = variants(sample, "set: {seed: 1}\nvariants: {a: , b: {set: {seed: 3}}}", settings=("seed=2",))
    assert [variant.params.seed for variant in found.values()] == [2, 3]
    assert "--set seed does not reach" in caplog.text


def test_a_key_repeats_for_each_target(sample):
    found = variants(sample, "variants: {a: {set: {align.dictionaries.$source-$target: [$target.tsv]}}}")
    assert found["a"].content["align"]["dictionaries"] == {"en-zh": ["zh.tsv"], "en-es": ["es.tsv"]}


def test_lists_accumulate_in_the_order_of_the_ranking(sample):
    each = variants(sample, "variants: {none: , one: {grid: {targets: [[es], [tr], [zh]]}}}")
    ranking = {"each": [each[name] for name in ("one: zh", "none", "one: es", "one: tr")]}
    found = variants(sample, "variants: {best: {cumulative: {key: targets, order: each}}}", ranking)
    assert [(variant.x, variant.params.targets) for variant in found.values()] == [
        (1, ["zh"]),
        (2, ["zh", "es"]),
        (3, ["zh", "es", "tr"]),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "mine.yaml: holds None"),
        ("variant: {a: }", "mine.yaml: variant is not a setting. Did you mean variants?"),
        ("variants: {a: {train.lambda: 0}}", "train.lambda is a param. Put it under `set`"),
        ("variants: {a: {set: {train.lamda: 0}}}", "in the variant 'a', train.lamda is not a setting"),
        ("variants: {a: {grid: {seed: [1, 1]}}}", "two variants are named 'a: 1'"),
        ("variants: {a: {grid: {seed: [1], parser: [none]}}}", "a grid has one param"),
        ("baseline: b\nvariants: {a: }", "the baseline 'b' is not a variant"),
        ("cases: {between: [a, b]}\nvariants: {a: }", "cases.between names 'b'"),
        ("variants: {a: {set: {source: $target}}}", "needs one target"),
        ("variants: {a: {cumulative: {key: targets, order: mine.yaml}}}", "takes its order from itself"),
        ("variants: {a: {cumulative: {key: targets, order: lambda}}}", "no variant of lambda gives targets a list"),
        ("set: {method: wei2017}\nvariants: {a: }", "needs the method wei2017"),
    ],
)
def test_a_mistake_in_a_declaration_is_named(sample, text, message):
    with pytest.raises(PolyeventError, match=re.escape(message)):
        variants(sample, text)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["detector"], "Did you mean detectors?"),
        (["detectors", "--folds", "2"], "--folds is 2. Give 3 to 100."),
        (["detectors", "--folds", "3", "--split", "dev"], "--split does not go with folds"),
        (["a.cases.yaml"], "cannot name an experiment's table"),
    ],
)
def test_a_mistake_in_the_command_is_named(sample, cli, words, message):
    status, _, error = cli("experiment", *words)
    assert (status, message in error) == (1, True)


def test_a_file_as_windows_saves_it_is_read(sample):
    (sample / "Mine.YML").write_bytes("\ufeffsplit: Test\r\n\r\nvariants:\r\n  1:\r\n".encode())
    name, declaration = find("Mine.YML", None)
    assert (name, declaration.split, list(declaration.variants)) == ("Mine", "test", ["1"])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("lambda", {"settings": ["ingest.target_labels=999"]}, "999 labelled es documents, and the workspace has 140"),
        ("lambda", {"settings": ["ingest.corpora.es={dev: data/raw/es.dev.jsonl}"]}, "the workspace has none"),
        ("detectors", {"split": "test"}, "no test data for es"),
        ("detectors", {"settings": ["train.lambda=0"]}, "train.lambda is 0"),
        ("detectors", {"settings": ["embed.vectors.es.path=gone.vec"]}, "gone.vec: not found"),
        ("directions", {}, "'es to en, monolingual' cannot run here: there is no dev data for en"),
    ],
)
def test_what_the_workspace_cannot_support_is_refused_at_the_start(inside, name, options, message):
    with pytest.raises(PolyeventError, match=re.escape(message)):
        next(workspace.experiments(name, **options))


def test_transfer_is_refused_without_apertium(inside, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: None)
    with pytest.raises(PolyeventError, match=r"'machine-translated' cannot run here: .* eng-spa is not installed"):
        next(workspace.experiments("transfer"))


def test_folds_score_each_labelled_document_once_and_never_train_on_it(inside):
    same_ids = [record | {"id": str(number)} for number, record in enumerate(inside.read("es.dev.jsonl"))]
    inside.write("es.dev.jsonl", same_ids)
    content = draft("directions", RunOptions()).variants[0].content
    scored = []
    for fold in Folds(3, inside.folder / "folds").of(content):
        corpus = assemble("en", ["es"], validated(Params, fold).section("ingest", IngestSettings))
        texts = [document.text for document in corpus.gold["test"]]
        learnt = {document.text for document in corpus.train if document.lang == "es"}
        assert learnt and texts and learnt.isdisjoint(texts)
        scored += texts
    assert sorted(scored) == sorted(record["text"] for record in inside.read("es.train.jsonl") + same_ids)
