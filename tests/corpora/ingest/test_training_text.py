from collections import Counter

import pytest

from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.corpora.ingest.training_text import normalised_document
from polyevent.document import Argument, Document, Token, Trigger
from polyevent.lexicon.translation.sentences import read_translations

TEXT = "<p>ＴＷＯ SOL\xadDIERS STEPPED\u200b BACK DOWN.</p> See www.a.org/died, ﬁred:them"


def placed(words):
    return TEXT.index(words), TEXT.index(words) + len(words), words


def test_labels_follow_their_words():
    arguments = (Argument(*placed("ＴＷＯ SOL\xadDIERS"), "Person"), Argument(*placed("www.a.org"), "Entity"))
    parts = placed("STEPPED")[:2], placed("DOWN")[:2]
    triggers = (
        Trigger(parts[0][0], parts[1][1], "STEPPED DOWN", "End", fragments=parts, arguments=arguments),
        Trigger(*placed("died"), "Die"),
        Trigger(*placed("ﬁred:"), "Attack", realis="Actual"),
    )
    skipped = Counter()
    document = normalised_document(Document("1", TEXT, "en", triggers), skipped)
    assert document.text == "\n\nTwo soldiers stepped back down.\n\nSee , fired: them"
    soldiers = (Argument(2, 14, "Two soldiers", "Person"),)
    assert document.triggers == (
        Trigger(15, 32, "stepped down", "End", fragments=((15, 22), (28, 32)), arguments=soldiers),
        Trigger(41, 47, "fired:", "Attack", realis="Actual"),
    )
    assert skipped.total() == 2


@pytest.mark.parametrize("sentences", [None, ((Token(0, 13, None, None, 0, None),),)])
def test_a_text_with_trees_stays_as_it_does_in_tagging(sentences):
    document = normalised_document(Document("1", "HE DIED TODAY", "en", (), sentences), Counter())
    assert (document.text, document.triggers) == ("HE DIED TODAY" if sentences else "He died today", ())


def test_ingest_normalises_training_text_and_leaves_gold_text(toy):
    workspace = toy()
    for name in ("en/a.jsonl", "es.train.jsonl", "es.dev.jsonl"):
        workspace.write(name, [record | {"text": f"{record['text']} a\xadb"} for record in workspace.read(name)])
    folder = workspace.run("ingest").folder / "data/corpus"
    endings = {path.stem: {d.text.split()[-1] for d in read_documents(path)} for path in folder.glob("*.parquet")}
    assert endings == {"text": {"ab"}, "train": {"ab"}, "heldout": {"ab"}, "dev": {"a\xadb"}, "test": set()}


def test_a_file_of_translations_serves_the_normalised_sentence(tmp_path):
    (tmp_path / "es.csv").write_text("text,translation\nHE DIED TODAY,Murió hoy\n", encoding="utf-8")
    assert read_translations(tmp_path / "es.csv", "en") == {"HEDIEDTODAY": ["Murió hoy"], "Hediedtoday": ["Murió hoy"]}
