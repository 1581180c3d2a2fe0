"""From `polyevent review` through a real Label Studio, and back to a better model."""

import contextlib
import shutil

import pytest

import polyevent
from polyevent import PolyeventError, corpora
from polyevent.corpora.formats.tabular.parquet import read_documents

ACCEPTED = "🔥👩‍👩‍👧 Soldados hoy:\r\nella murió allí."
ADDED = "🎤 Muy tarde,\r\n𝐉𝐨𝐬é cantó nuevamente."
REMOVED, SKIPPED, UNTOUCHED = "Obreros, rebeldes: él bombardeó.", "Allí temprano murió josé.", "Nuevamente durmió él."
DISPUTED = "Temprano, muy temprano, ella cantó."
SAMPLE = "Tarde, muy tarde, ella cantó."


def span(text, word, label):
    start = text.index(word)
    value = {"start": start, "end": start + len(word), "text": word, "labels": [label]}
    return {"id": f"new{start}", "from_name": "label", "to_name": "text", "type": "labels", "value": value}


def labels(documents):
    return {
        d.text: [(d.text[t.start : t.end], t.type) for t in d.triggers] for d in documents if d.triggers is not None
    }


def test_the_round_trip(label_studio, toy, distilled, cli, caplog):
    workspace = toy("ingest.reviewed=data/raw/reviewed", "ingest.corpora.es={}")
    shutil.copytree(distilled.model, workspace.model)
    texts = [ACCEPTED, ADDED, REMOVED, SKIPPED, UNTOUCHED, DISPUTED]
    workspace.write("pool.jsonl", ({"text": text, "lang": "es"} for text in texts))
    workspace.write("more.jsonl", [{"text": SAMPLE, "lang": "es"}])
    first, second = label_studio("first@example.org"), label_studio("second@example.org")
    with contextlib.chdir(workspace.folder):
        review = ("review", "--model", "models/accurate")
        assert cli(*review, "data/raw/pool.jsonl", "-o", "review/1.json")[0] == 0
        assert cli(*review, "data/raw/more.jsonl", "-n", 0, "--sample", 1, "-o", "review/2.json")[0] == 0
        project = first.create_project("review/1.labelling.xml")
        first.upload(project, "review/1.json")
        first.upload(project, "review/2.sample.json")
        tasks = {task["data"]["text"]: task for task in first.tasks(project)}
        assert tasks.keys() == {*texts, SAMPLE} and not tasks[SAMPLE]["predictions"]
        suggested = {text: tasks[text]["predictions"][0]["result"] for text in texts}
        assert suggested[REMOVED] and suggested[SKIPPED] and not suggested[ADDED]

        first.submit(tasks[ACCEPTED], suggested[ACCEPTED])
        first.submit(tasks[ADDED], [span(ADDED, "cantó", "Contact:Meet")])
        first.submit(tasks[REMOVED], [])
        first.submit(tasks[SKIPPED], suggested[SKIPPED], was_cancelled=True)
        first.submit(tasks[SAMPLE], [span(SAMPLE, "cantó", "Contact:Meet")])
        first.submit(tasks[DISPUTED], [span(DISPUTED, "cantó", "Life:Marry")])
        better = second.submit(tasks[DISPUTED], [span(DISPUTED, "cantó", "Contact:Meet")])
        export = "data/raw/reviewed/round1.json"
        first.export(project, export)
        with pytest.raises(PolyeventError, match=r"round1\.json.* disagree on task .* ground truth"):
            workspace.run("ingest")

        first.api("PATCH", f"annotations/{better['id']}/", json={"ground_truth": True})
        first.export(project, export)
        meeting = [("cantó", "Contact:Meet")]
        accepted = labels(polyevent.load(workspace.model).tag(ACCEPTED, "es"))
        assert ("murió", "Life:Die") in accepted[ACCEPTED]
        corrected = accepted | {ADDED: meeting, REMOVED: [], DISPUTED: meeting}
        assert labels(corpora.read(export)) == corrected | {SAMPLE: meeting}

    workspace.run()
    learnt = [d for d in read_documents(workspace.folder / "data/corpus/train.parquet") if d.lang == "es"]
    assert sorted(labels(learnt).values()) == sorted(corrected.values())
    (tagged,) = polyevent.load(workspace.model).tag(DISPUTED, "es")
    assert labels([tagged]) == {DISPUTED: meeting}
    gain = workspace.report("summary")["gain"]["languages"]["es"]
    assert gain["documents"] == 1 and gain["before"] == 0 < gain["after"]
