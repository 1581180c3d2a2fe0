"""A saved model names no rare word of the user's text, and no path of their machine."""

import pyarrow.parquet as pq
import pytest

import polyevent
from polyevent.detectors.card import without_paths

SECRETS = ("zyxquor", "90210777", "ella-murió")
SOURCES = {"file": "", "skipgram": "{from: skipgram, dimensions: 16}", "encoder": "{from: encoder, name: FOLDER}"}


@pytest.mark.parametrize("kind", SOURCES)
def test_a_model_is_safe_to_hand_over(toy, tiny_encoder, kind):
    source = SOURCES[kind].replace("FOLDER", str(tiny_encoder))
    vectors = [f"embed.vectors={{default: {source}}}"] if source else []
    workspace = toy(*vectors, "train.liu2019.min_updates=100", "distil.epochs=1")
    texts = [{"id": f"x{n}", "text": f"Zyxquor 90210777 ella-murió {'muy ' * n}tarde."} for n in range(3)]
    workspace.write("es.train.jsonl", [*workspace.read("es.train.jsonl"), *texts])
    workspace.run("ingest", "parse", "embed", "align", "index", "translate", "train", "distil")
    if kind != "file":
        assert "zyxquor" in pq.read_table(workspace.folder / "data/vectors/es.parquet")["word"].to_pylist()
    files = [path for name in ("accurate", "fast") for path in (workspace.folder / "models" / name).rglob("*.*")]
    assert len(files) > 6
    for path in files:
        content = path.read_bytes().decode(errors="ignore")
        if path.suffix == ".parquet":
            content = str([(table := pq.read_table(path)).schema.metadata, table.to_pylist()])
        assert not any(secret in content.lower() for secret in (*SECRETS, str(tiny_encoder).lower())), path
    table = pq.read_table(workspace.model / "vectors/es.parquet").to_pydict()
    assert (table["word"], set(table["count"])) == (sorted(table["word"]), {0})
    assert "murió" in table["word"]
    assert [d.text for d in polyevent.load(workspace.model).tag("Zyxquor murió.")] == ["Zyxquor murió."]


def test_a_card_keeps_names_and_terms_but_no_location():
    names = ["/home/ana/a.csv", "~/a.csv", "../ana/a.csv", "s3://ana/a.csv?key=1", "org/model"]
    credits = without_paths([{"name": name, "terms": "https://example.org/terms"} for name in names])
    assert [credit["name"] for credit in credits] == [*["a.csv"] * 4, "org/model"]
    assert {credit["terms"] for credit in credits} == {"https://example.org/terms"}
