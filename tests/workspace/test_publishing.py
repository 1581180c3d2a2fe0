import json
import shutil
from pathlib import Path

import pytest

import polyevent
from polyevent import PolyeventError, workspace
from polyevent.detectors.model_hash import model_name

PUBLISHED = Path("models/published")
CURRENT = PUBLISHED / "current"


def scored(stand_in, scores, split="dev"):
    """The `score` stage will report these F1s."""
    full = {model: {lang: {"f1": f1} for lang, f1 in f1s.items()} for model, f1s in scores.items()}
    stand_in.hook(
        "score",
        f"echo '{json.dumps(full)}' > reports/scores.json; echo '{json.dumps({'split': split})}' > reports/summary.json"
        "; exit",
    )


def publish(min_f1, **options):
    return workspace.publication(str(PUBLISHED), min_f1, **options).publish()


def versions():
    return sorted(path.name for path in PUBLISHED.glob("*") if path.name != ".lock")


def test_versions_are_whole_numbered_and_not_repeated(stand_in, distilled, monkeypatch):
    with workspace.opened():
        workspace.reproduce("score")
        assert "`new`" in publish(50)
        assert "`unchanged`" in publish(50)
        assert versions() == ["current", "v0001"]
        assert not list(PUBLISHED.rglob("choices.parquet"))
        release = json.loads((CURRENT / "release.json").read_text())
        assert release["models"] == {kind: model_name(Path("models", kind)) for kind in ("accurate", "fast")}
        assert release["scores"][0]["f1"] == distilled.report("scores")["accurate"]["es"]["f1"]
        for kind in release["models"]:
            (document,) = polyevent.load(CURRENT / kind).tag(["Ella murió hoy."], lang="es")
            assert [trigger.text for trigger in document.triggers] == ["murió"]

        (PUBLISHED / "v0001/fast/seed").write_text("damaged")
        publish(50)
        assert CURRENT.readlink() == Path("v0002")

        stand_in.edit("params.yaml", "seed: 13", "seed: 14")
        workspace.reproduce("train")
        with pytest.raises(PolyeventError, match="changed after scoring"):
            publish(50)
        workspace.reproduce("score")
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(shutil, "copyfile", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
            publish(50)
        assert (versions(), CURRENT.readlink()) == (["current", "v0001", "v0002"], Path("v0002"))
        publish(50, models="fast")
        assert sorted(path.name for path in CURRENT.iterdir()) == ["fast", "release.json"]
        assert (CURRENT / "fast/seed").read_text() == "seed: 14\n"

        with pytest.raises(PolyeventError, match="stage train would delete it"):
            workspace.publication("models/fast/versions", 50).publish()


def test_every_model_must_reach_the_score_in_every_judged_language(stand_in):
    stand_in.edit("params.yaml", "targets: [es]", "targets: [es, ar]")
    scored(stand_in, {"accurate": {"es": 60}, "fast": {"es": 54.99}})
    with workspace.opened():
        workspace.reproduce("score")
        with pytest.raises(PolyeventError, match="ar has no dev labels"):
            publish(10)
        with pytest.raises(PolyeventError, match=r"min_f1: the fast model has 54\.99 in es, not 55\.$"):
            publish({"es": 55})
        assert not PUBLISHED.exists()
        assert "| `accurate` | `es` | 60.00 | 60 |" in publish({"es": 60}, models=["accurate"])
        heldout = json.loads(Path("models/fast/card.json").read_text())["training"]["heldout_f1"]
        assert f"| `fast` | `en` | {heldout:.2f} | 50 |" in publish(50, measure="heldout")


def test_test_scores_choose_nothing(stand_in):
    scored(stand_in, {"accurate": {"es": 99}, "fast": {"es": 99}}, split="test")
    with workspace.opened(), pytest.raises(PolyeventError, match="test data must not choose"):
        workspace.reproduce("score")
        publish(50)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--publish-to out", "needs min_f1"),
        ("--min-f1 50", "Name a folder in publish_to"),
        ("--publish-to out --min-f1 0.55", "such as 55, and not 0.55"),
        ("--publish-to out --min-f1 high", "min_f1 is 'high'"),
        ("--publish-to out --min-f1 .nan", "min_f1 is nan"),
        ("--publish-to out --min-f1 {fr:\t50}", "min_f1 names 'fr'. Choose from: es, default"),
        ("--publish-to out --min-f1 50 --measure test", "Give dev or heldout"),
        ("--publish-to out --min-f1 50 --models quick", "Choose from: accurate, fast"),
        ("--publish-to out --min-f1 50 --set score.split=test", "test data must not choose"),
        ("--publish-to params.yaml/out --min-f1 50", "there is a file"),
        ("--publish-to memory://out --min-f1 50", "Name a local folder"),
    ],
)
def test_a_mistake_shows_before_anything_runs(stand_in, cli, monkeypatch, options, message):
    monkeypatch.setattr("polyevent.cli.run.launch", None)
    status, _, error = cli("run", *(word.replace("\t", " ") for word in options.split(" ")))
    assert (status, message in error) == (1, True), error
