import os
import pickle
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin

import polyevent
import polyevent.integrations.spacy_component

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def pipeline_of(model, lang="en", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("polyevent", config=config).tagger = model
    return nlp


def test_events_are_spans_that_survive_storing(model):
    doc = pipeline_of(model)("She died, then he died.")
    (expected,) = model.tag(doc.text, "en")
    (unpacked,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.Vocab())
    for copy in (doc, doc.copy(), Doc(spacy.Vocab()).from_bytes(doc.to_bytes()), unpacked):
        group = copy.spans["events"]
        assert [(span.start, span.text, span.label_) for span in group] == [(1, "died", "Die"), (5, "died", "Die")]
        assert group.attrs["scores"] == [0.9, 0.9]
        assert tuple(span._.polyevent for span in group) == expected.triggers
        assert [(span.text, span.label_) for span in group[0]._.polyevent_arguments] == [("She", "Victim")]
    assert [(span.text, span._.polyevent.start) for span in doc.spans["events_arguments"]] == [("She", 4), ("She", 18)]
    doc.spans["events"] = list(doc.spans["events"])[1:]
    assert doc.spans["events"][0]._.polyevent == expected.triggers[1]
    assert doc[:1]._.polyevent is None


def test_triggers_inside_one_token_are_all_kept_with_their_offsets(model):
    doc = pipeline_of(model, "xx", spans_key="sc")("他死了她也死了")
    assert len(doc) == 1
    assert [(span.text, span._.polyevent.start) for span in doc.spans["sc"]] == [(doc.text, 1), (doc.text, 5)]
    assert doc.spans["sc"].attrs["lang"] == "zh"


def test_pipe_tags_in_batches_and_marks_what_it_cannot_read(model):
    docs = list(pipeline_of(model).pipe(["He died", "", "He sang"] * 2, batch_size=4))
    assert [len(doc.spans["events"]) for doc in docs] == [1, 0, 0] * 2
    assert model.batch_sizes == [4, 2]
    assert docs[0].spans["events"].attrs["untagged"] is None
    unread = pipeline_of(model, "ru")("Вчера вечером в городе прошёл сильный дождь.")
    assert "the model knows only en, zh" in unread.spans["events"].attrs["untagged"]


def test_a_component_without_a_model_says_so():
    nlp = spacy.blank("en")
    nlp.add_pipe("polyevent")
    with pytest.raises(polyevent.PolyeventError, match="has no model"):
        list(nlp.pipe(["He died"]))


@pytest.mark.parametrize("name", ["model", "is_trainable", "listeners", "listener_map", "listening_components"])
def test_spacys_checks_for_a_trainable_component_open_no_model(name):
    """It asks for these in an order that changes with the hash seed."""
    assert not hasattr(spacy.blank("en").add_pipe("polyevent", config={"model": "moved-away"}), name)


def test_a_saved_pipeline_holds_its_model_and_loads_with_no_import_and_no_torch(distilled, tmp_path):
    folder = shutil.copytree(distilled.folder / "models" / "fast", tmp_path / "fast")
    nlp = spacy.blank("en")
    component = nlp.add_pipe("polyevent", config={"model": str(folder)})
    assert len(nlp("She died today.").spans["events"]) == 1
    assert pickle.loads(pickle.dumps(component)).tagger.name == component.tagger.name
    with pytest.raises(polyevent.PolyeventError, match="is in the model's folder"):
        component.to_disk(folder)
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(folder)
    (tmp_path / "saved").rename(tmp_path / "moved")
    spacy.load(tmp_path / "moved").to_disk(tmp_path / "moved")

    # The entry point as pyproject.toml has it now, whenever the package was installed.
    (installed := tmp_path / "site" / "entry-0.dist-info").mkdir(parents=True)
    (installed / "METADATA").write_text("Name: entry\nVersion: 0\n")
    entry = PROJECT["entry-points"]["spacy_factories"]["polyevent"]
    (installed / "entry_points.txt").write_text(f"[spacy_factories]\npolyevent = {entry}\n")
    script = (
        f"import sys; sys.modules['torch'] = None; sys.path.append({os.fspath(installed.parent)!r}); import spacy; "
        "doc = spacy.load('moved')('She died today.'); print([(s.text, s.label_) for s in doc.spans['events']])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "[('died', 'Life:Die')]\n", done.stderr
