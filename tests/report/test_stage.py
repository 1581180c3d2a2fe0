import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from polyevent import PolyeventError
from polyevent.corpora.formats.tabular.parquet import read_documents, write_documents
from polyevent.io.tables import write_table
from polyevent.report import translation
from polyevent.report.charts import Point, chart
from polyevent.report.experiment_tables import RESULTS
from polyevent.report.experiments import read_experiment

SVG = "{http://www.w3.org/2000/svg}"


def embedded(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text(encoding="utf-8"))[1])


def sections(page):
    return re.findall(r'<section id="(\w+)"', page.read_text(encoding="utf-8"))


def test_the_stages_real_outputs_give_the_same_bytes_in_any_process(toy, monkeypatch):
    workspace = toy("train.liu2019.min_updates=20").run()
    outputs = []
    for seed in "12":
        command = [sys.executable, "-m", "polyevent", "stage", "report"]
        subprocess.run(command, cwd=workspace.folder, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
        outputs.append({p: p.read_bytes() for p in (workspace.folder / "reports").rglob("*") if p.is_file()})
    assert outputs[0] == outputs[1]
    page = workspace.folder / "reports" / "index.html"
    assert f"<b>{workspace.report('scores')['accurate']['es']['f1']:.1f}</b> F1" in page.read_text(encoding="utf-8")

    gates = [workspace.report(f"gates/{stage}")["checks"] for stage in ("train", "score")]
    losses = [row["loss"] for row in workspace.report("training")]
    assert (gates[0][1]["expected"], gates[0][1]["observed"]) == (
        "0 to 1,000,000",
        f"{min(losses):.4g} to {max(losses):.4g} in {len(losses)} rows",
    )
    assert all(f">{check['observed']}<" in page.read_text(encoding="utf-8") for check in gates[0] + gates[1])

    # More sentences than the page holds: each type has its turn.
    monkeypatch.setattr(translation, "SENTENCES", 4)
    view = embedded(workspace.run("report").folder / "reports" / "index.html")["translation"]
    assert len({kind for sentence in view["sentences"] for types in sentence["types"] for kind in types}) == 4
    assert len(view["targets"]["es"]["examples"]) == 4 < view["targets"]["es"]["with_triggers"]


def test_targets_with_different_shares_of_the_corpus_each_have_examples(finished):
    workspace = finished()
    folder = workspace.folder / "data"

    def moved(table, where):
        return table.set_column(table.column_names.index("doc_id"), "doc_id", pc.if_else(where, "t", table["doc_id"]))

    (document,) = read_documents(folder / "corpus/train.parquet")
    write_documents([document, replace(document, id="t")], folder / "corpus/train.parquet")
    tokens, choices = (pq.read_table(folder / name) for name in ("parsed/tokens.parquet", "choices.parquet"))
    write_table(pa.concat_tables([tokens, moved(tokens, True).cast(tokens.schema)]), folder / "parsed/tokens.parquet")
    write_table(moved(choices, pc.equal(choices["lang"], "ar")), folder / "choices.parquet")
    write_table(moved(pq.read_table(folder / "translated/ar.parquet"), True), folder / "translated/ar.parquet")
    view = embedded(workspace.run().page)["translation"]
    examples = [example for target in view["targets"].values() for example in target["examples"]]
    assert [(view["sentences"][e["sentence"]]["id"], e["translation"][1]) for e in examples] == [
        ("s", "轰炸"),
        ("t", "قصفوا"),
    ]


@pytest.mark.parametrize(
    ("f1s", "losses", "saved", "remark"),
    [
        ([60, 71, 69], [3, 2, 1], 69, None),
        ([0, 0, 55], [3, 2, 1], 55, None),
        ([60, 71, 0], [3, 2, 1], 0, "fell from 71.0 at epoch 2 to 0.0 at epoch 3. Lower <code>train.liu2019.learn"),
        ([60, 71, 0], [3, 2, 1], 71, "The saved model is from an earlier epoch, and scores 71.0."),
        ([0, 1, 0], [3, 2, 1], 0, "never passed 1.0"),
        ([0, 0, 0], [3, 2, 1], None, None),  # nothing was held out
        ([0, 0, 0], [1, 2, 3], None, "loss rose, from 1 to 3"),
    ],
)
def test_a_curve_that_went_wrong_draws_a_remark(finished, f1s, losses, saved, remark):
    workspace = finished(source="zh", targets=())
    rows = [{"epoch": n + 1, "loss": losses[n], "heldout_f1": f1s[n]} for n in range(3)]
    workspace.write("reports/training", rows)
    workspace.write("reports/summary", {"split": "dev", "heldout_source_f1": saved})
    page = workspace.run().page.read_text(encoding="utf-8")
    assert remark in page if remark else 'class="remark"' not in page


def test_tagged_documents_share_the_page(finished, monkeypatch):
    monkeypatch.setattr("polyevent.report.page.PAGE_DOCUMENTS", 4)
    page = finished(gold=False).run().page
    assert [len(documents) for *_, documents in embedded(page)["tagged"]] == [1, 1, 1, 1]
    assert "at most 1 for each language and model" in page.read_text(encoding="utf-8")


def test_scores_that_the_predictions_do_not_bear_out_are_refused(finished):
    workspace = finished()
    scores = json.loads((workspace.folder / "reports/scores.json").read_text(encoding="utf-8"))
    scores["accurate"]["zh"]["f1"] = 99
    workspace.write("reports/scores", scores)
    with pytest.raises(PolyeventError, match=r"accurate model in zh has f1 99.00, but .* score 44.44"):
        workspace.run()
    assert not workspace.page.exists()


def test_the_page_shows_trust_and_the_gates_warnings(finished):
    workspace = finished()
    workspace.write("reports/gates/align", {"checks": [], "skipped": {}, "warnings": ["es, zh: weak <b>."]})
    workspace.run()
    page = workspace.page.read_text(encoding="utf-8")
    assert "<td>0.35</td><td>52.6</td>" in page
    assert "Warning</strong> for <bdi>es, zh: weak &lt;b&gt;.</bdi>" in page


def test_only_the_gold_datas_types_are_scored(finished):
    workspace = finished(source="en", targets=(), cases=[("a", "en", "x y", [("x", "A")], [("x", "A"), ("y", "B")])])
    figures = {"precision": 100, "recall": 100, "f1": 100, "documents": 1, "interval": {"low": 100, "high": 100}}
    workspace.write("reports/scores", {"accurate": {"en": figures | {"signature": "metric:exact"}}})
    workspace.write("data/corpus/gold", {"en": {"types": ["A"]}})
    assert embedded(workspace.run().page)["errors"] == [["en", "accurate", []]]


def test_one_language_needs_no_translation_or_training_curve(finished):
    workspace = finished(source="zh", targets=()).run()
    assert sections(workspace.page) == ["scores", "types", "errors", "experiments", "checks"]
    workspace.write("reports/thresholds", [{"threshold": 0.05, "precision": 100 / 3, "recall": 100.0, "f1": 50.0}])
    assert "<td>0.05</td><td>50</td><td>33.33</td><td>100</td>" in workspace.run().page.read_text(encoding="utf-8")


@pytest.mark.parametrize(("whole", "shown"), [(["ar"], ["zh"]), (["zh", "ar"], [])])
def test_machine_translated_targets_are_left_out_of_the_word_by_word_views(finished, whole, shown):
    workspace = finished()
    sentences = {lang: {"from": "apertium"} for lang in whole}
    workspace.params = workspace.params.model_copy(update={"translate": {"sentences": sentences}})
    view = embedded(workspace.run().page)["translation"]
    assert list(view["targets"] if view else []) == shown
    assert workspace.page.read_text(encoding="utf-8").count("learnt from machine-translated sentences") == len(whole)


def test_a_divided_word_keeps_its_relation_on_its_first_part():
    words = [{"word": word, "types": [], "head": 0} for word in ("他", "打", "死", "了")]
    parse = [{"form": form, "deprel": form, "start": 0, "end": 4} for form in ("他", "打死", "了")]
    sentence = translation._sentence(words, parse, translation.Document("a", "他打死了"))
    assert sentence["relations"] == ["他", "打死", None, "了"]


def test_an_experiments_tables(full, markup):
    experiment = read_experiment(full.folder / "reports/experiments", "bars")
    ((_, columns),), (by_type,) = experiment.tables, experiment.type_tables
    assert {column.name: column.cells for column in columns} == {
        "Variant": ["plain", f"[a]_b {markup}"],
        "F1": ["40.0 ± 1.5", "38.0 ± 1.5"],
        "Gain": ["", "−2.0"],
        "p": ["", "< 0.001"],
        "Precision": ["55.0 ± 1.5", ""],
        "Paper's F1": ["22.6", ""],
        "Note": ["", "\\input{x} & ~"],
    }
    assert by_type.rows == [("Life:Die", "plain", "1,200", "30", "61.0 ± 1.5")]


def test_an_empty_or_incomplete_experiment(finished):
    workspace = finished()
    write_table(RESULTS.empty_table(), workspace.folder / "reports/experiments/none.parquet")
    row = {"variant": "a", "language": "zh", "measure": "F1", "mean": float("nan")}
    write_table(pa.Table.from_pylist([row], RESULTS), workspace.folder / "reports/experiments/nan.parquet")
    assert "Its table is empty" in workspace.run().page.read_text(encoding="utf-8")
    write_table(RESULTS.empty_table().drop_columns("mean"), workspace.folder / "reports/experiments/none.parquet")
    with pytest.raises(PolyeventError, match=r"none\.parquet: has no column mean"):
        workspace.run()


def test_latex_is_escaped(full):
    latex = (full.folder / "reports/figures/bars.tex").read_text(encoding="utf-8")
    assert r"\caption{50\% of \$x\_1\$ \textless{}/script\textgreater{}" in latex
    assert "\n{[}a{]}\\_b " in latex
    assert (
        r"38.0 $\pm$ 1.5 & $-$2.0 & \textless{} 0.001 &  &  & \textbackslash{}input\{x\} \& \textasciitilde{} \\"
        in latex
    )


def test_svg_files_are_well_formed_and_bars_are_to_scale(full, markup):
    pictures = {path.stem: ElementTree.parse(path) for path in (full.folder / "reports/figures").rglob("*.svg")}
    assert pictures.keys() == {"bars", "line", "scores", "training"}
    assert f"[a]_b {markup}" in [text.text for text in pictures["bars"].iter(f"{SVG}text")]
    first, second = (float(bar.get("width")) for bar in pictures["bars"].iterfind(f".//{SVG}g/{SVG}rect"))
    assert second / first == pytest.approx(38 / 40, abs=1e-3)


def test_a_wide_grid_has_a_logarithmic_axis_and_a_variant_off_it_is_level(full):
    (drawn,) = read_experiment(full.folder / "reports/experiments", "line").charts
    small, middle, large = drawn.series["ours"]
    assert middle.place - small.place == pytest.approx(large.place - middle.place)
    assert (drawn.x_label, drawn.levels) == ("pairs (log scale)", {"plain"})
    assert drawn.series["plain"][0].at == pytest.approx((small.at + large.at) / 2)


@pytest.mark.parametrize("values", [[0], [100, 100], [1e-5, 3e-5], [0.3, 77.1], [-3, 2]])
def test_ticks_enclose_the_values(values):
    ticks = [float(label) for _, label in chart("", {"": [Point(*each) for each in enumerate(values)]}).value_ticks]
    assert ticks[0] <= min(values) and max(values) <= ticks[-1] and 2 <= len(set(ticks)) == len(ticks) <= 8
