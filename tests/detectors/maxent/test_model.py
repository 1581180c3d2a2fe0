"""The method from `init` to `tag`, on a toy world in which "slew" is never seen in training."""

import contextlib
import itertools
import json
import shutil
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

import polyevent
from polyevent.cli import main
from polyevent.methods import METHODS
from polyevent.runner.processes import environment

KILLING = ["killed", "murdered", "executed", "shot"]
DEEDS = dict.fromkeys(KILLING, "mató") | {"slept": "durmió", "sang": "cantó", "stepped down": "dimitió"}
EVENTS = dict.fromkeys(KILLING, "Life:Die") | {"stepped down": "Personnel:End-Position"}
PAIRS = [*(f"{word}\tmatar" for word in (*KILLING, "slew", "downed")), "slept\tdormir", "downed\tbeber"]
FROM_FILE = "translate.sentences.es={from: file, path: es.csv}"


def lay(folder, *settings):
    records, rows = [], ["text,translation"]
    for who, deed, when in itertools.product(["Jose", "She", "He", "They"], DEEDS, ["today", "again", "there", "late"]):
        span = {"start": len(who) + 1, "end": len(f"{who} {deed}")}
        triggers = [span | {"type": EVENTS[deed]}] if deed in EVENTS else []
        records.append(json.dumps({"text": f"{who} {deed} {when}.", "triggers": triggers}))
        rows.append(f"{who} {deed} {when}.,{DEEDS[deed]}")
    for name, lines in {"en.jsonl": records, "es.csv": rows, "es.tsv": PAIRS}.items():
        (folder / name).write_text("\n".join(lines), encoding="utf-8")
    base = [
        "method=wei2017",
        "parser=none",
        "ingest.corpora.en.all=en.jsonl",
        "lexicon={resources: [], languages: [es], dictionaries: {en-es: es.tsv}, encoder: none}",
        "features.entities=none",
        "maxent={groups: [base, trans], variance: 100}",
    ]
    assert main(["init", str(folder), *(f"--set={setting}" for setting in (*base, *settings))]) == 0
    return folder


def run(folder, stages=METHODS["wei2017"].stages[:6]):
    with contextlib.chdir(folder):
        return all(main(["stage", stage]) == 0 for stage in stages)


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POLYEVENT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def model(tmp_path_factory, entity_model, cache):
    """Moved away from all that it was made from."""
    entities = shutil.copytree(entity_model, tmp_path_factory.mktemp("copy") / "entities")
    folder = lay(tmp_path_factory.mktemp("wei"), f"features.entities={entities}")
    assert run(folder)
    moved = (folder / "models/accurate").rename(tmp_path_factory.mktemp("moved") / "model")
    for original in (folder, entities):
        shutil.rmtree(original)
    return moved


def found(documents):
    return [[(t.start, t.end, t.type) for t in document.triggers] for document in documents]


def test_a_moved_model_finds_an_unseen_trigger_by_its_translation(model):
    texts = [
        "",
        " \n",
        "Jose slew today.",
        "She stepped down again.",
        "Calm.\r\n\ud800 He killed there.",
        "He sang late.",
    ]
    expected = [[], [], [(5, 9, "Life:Die")], [(4, 16, EVENTS["stepped down"])], [(12, 18, "Life:Die")], []]
    loaded = polyevent.load(model)
    assert found(loaded.tag(texts)) == expected
    assert found(loaded.tag([""])) == [[]]
    assert loaded.card.training["note"].endswith("dictionary word) for es")
    assert str(model.parents[1]) not in (model / "card.json").read_text()


def test_a_score_is_what_the_threshold_applies_to(model):
    loaded = polyevent.load(model)
    [trigger] = next(loaded.tag("Jose slew today.")).triggers
    assert next(loaded.tag("Jose slew today.", threshold=trigger.score)).triggers == (trigger,)
    assert next(loaded.explain("Jose slew today.", threshold=trigger.score + 0.001)).triggers == ()


def test_a_model_holds_no_sentence_rare_neighbour_or_path(tmp_path):
    lay(tmp_path, f"translate.sentences.es={{from: file, path: {tmp_path / 'es.csv'}}}")
    for number in range(3):
        record = {"text": f"Zyxquor{number} killed today.", "triggers": [{"start": 9, "end": 15, "type": "Life:Die"}]}
        for name, line in (("en.jsonl", json.dumps(record)), ("es.csv", f"{record['text']},mató")):
            (tmp_path / name).write_text(f"{(tmp_path / name).read_text('utf-8')}\n{line}", encoding="utf-8")
    assert run(tmp_path, METHODS["wei2017"].stages[:7])
    assert json.loads((tmp_path / "reports/scores.json").read_text())["accurate"]["en"]["f1"] == 100
    tables = "".join(str(pq.read_table(path).to_pylist()) for path in (tmp_path / "models").rglob("*.parquet")).lower()
    assert "previous and own lemma=she killed" in tables
    assert "zyxquor" not in tables
    assert "shekilled" not in tables
    assert str(tmp_path) not in (tmp_path / "models/accurate/card.json").read_text()


def test_explanations_keep_their_offsets_in_a_long_text(model, cli, tmp_path):
    (tmp_path / "a.jsonl").write_text(
        json.dumps({"text": "He sang late.\n\n" * 2000 + "Jose slew today.", "explanations": 1})
    )
    record = json.loads(cli("tag", "--model", model, "--explain", tmp_path / "a.jsonl")[1])
    [trigger], [explanation] = record["triggers"], record["explanations"]
    assert (trigger["start"], explanation["start"], explanation["text"]) == (30005, 30005, "slew")
    assert {reason["feature"] for reason in explanation["features"][:2]} == {"es word=matar", "es stem=mat"}
    assert record["input_explanations"] == 1


def test_other_models_refuse_to_explain(trained, cli, tmp_path):
    (tmp_path / "a.txt").write_text("Ella murió.", encoding="utf-8")
    status, _, err = cli("tag", "--model", trained.model, "--explain", tmp_path / "a.txt")
    assert (status, "--explain is only for wei2017" in err) == (1, True)


@pytest.mark.parametrize("part", ["weights.parquet", "lexicon/es.parquet", "entities/model.safetensors"])
def test_a_missing_part_is_an_error(model, tmp_path, part):
    (shutil.copytree(model, tmp_path / "model") / part).unlink()
    with pytest.raises(polyevent.PolyeventError, match=part.partition("/")[0]):
        list(polyevent.load(tmp_path / "model").tag(["Jose slew."]))


def test_a_model_trained_with_a_file_asks_for_new_translations_and_aligns_with_them(tmp_path, cli):
    assert run(lay(tmp_path, FROM_FILE))
    (tmp_path / "a.txt").write_text("He downed late.")
    command = ("tag", "--model", tmp_path / "models/accurate", tmp_path / "a.txt")
    assert "--translations es=FILE" in cli(*command)[2]
    for translation, count in (("Lo mató.", 1), ("Lo bebió.", 0)):
        (tmp_path / "new.csv").write_text(f"text,translation\nHe downed late.,{translation}", encoding="utf-8")
        assert len(json.loads(cli(*command, "--translations", f"es={tmp_path / 'new.csv'}")[1])["triggers"]) == count
    assert "Name one of es" in cli(*command, "--translations", "de=new.csv")[2]


def test_the_untranslated_sentences_are_listed_in_a_file_to_fill_in(tmp_path):
    (lay(tmp_path, FROM_FILE) / "es.csv").write_text("text,translation\nHello.,Hola.\n")
    assert not run(tmp_path)
    header, *rows = (tmp_path / "reports/untranslated.es.csv").read_text(encoding="utf-8-sig").splitlines()
    assert header.endswith("translation")
    (tmp_path / "es.csv").write_text("\n".join([header, *(f"{row}algo" for row in rows)]))
    assert run(tmp_path, ["features"])


@pytest.mark.slow
def test_dvc_runs_it_and_a_change_of_groups_reuses_the_features(tmp_path):
    def dvc(*words):
        command = [sys.executable, "-m", "dvc", *words]
        done = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    lay(tmp_path)
    dvc("repro")
    assert json.loads((tmp_path / "reports/scores.json").read_text())["accurate"]["en"]["f1"] == 100
    assert (tmp_path / "reports/index.html").exists()
    assert "WARNING" not in dvc("plots", "show").stderr
    params = tmp_path / "params.yaml"
    params.write_text(params.read_text().replace("[base, trans]", "[base]"))
    dvc("repro", "fingerprint")
    assert json.loads(dvc("status", "--json").stdout).keys() == {"fingerprint", "train", "package"}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("targets=[es]", "targets does not go with `method: wei2017`"),
        ("maxent.languages=[de]", "maxent.languages names de, which lexicon.languages lacks"),
        ("translate.sentences.de={from: apertium}", "translate.sentences names de"),
        ("lexicon.resources=[]", "maxent.groups has lex, but lexicon.resources is empty"),
        ("maxent.languages=[]", "no language is named"),
        ("source=es", "lexicon.resources are English"),
        ("maxent.groups=[lexical]", "it should be 'base', 'lex' or 'trans'"),
    ],
)
def test_a_feature_with_nothing_behind_it_is_refused(cli, tmp_path, setting, message):
    assert message in cli("init", tmp_path, "--recipe=minion-english", f"--set={setting}")[2]


@pytest.mark.parametrize(
    ("recipe", "old", "new"), [("minion-english", "wei2017", "encoder"), ("minion", "encoder", "wei2017")]
)
def test_the_method_must_fit_the_workspaces_stages(cli, tmp_path, monkeypatch, recipe, old, new):
    cli("init", tmp_path, "--recipe", recipe)
    monkeypatch.chdir(tmp_path)
    pipeline, params = (tmp_path / "dvc.yaml").read_text(), tmp_path / "params.yaml"
    (tmp_path / "dvc.yaml").unlink()
    assert cli("init", "--upgrade")[0] == 0
    assert (tmp_path / "dvc.yaml").read_text() == pipeline
    params.write_text(params.read_text().replace(f"method: {old}", f"method: {new}"))
    for command in (("stage", "fingerprint"), ("init", "--upgrade")):
        assert f"method is {new}, but dvc.yaml has the stages of another" in cli(*command)[2]
