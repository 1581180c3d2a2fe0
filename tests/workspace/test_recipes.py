import pytest

from polyevent.params import load_params


@pytest.mark.parametrize(
    ("settings", "corpora", "said"),
    [
        ([], {"en": {"train": "data/raw/en"}, "es": {"unlabelled": "data/raw/es"}}, "at data/raw/en, data/raw/es."),
        (["targets=[ar]"], {"en": {"train": "data/raw/en"}}, "Name some in ingest.corpora.ar.unlabelled"),
        (["source=fr", "targets=[ar]"], {"fr": {"train": "data/raw/fr"}}, "at data/raw/fr."),
        (["ingest.corpora={}"], {}, "the source, en, has no labels"),
    ],
)
def test_the_custom_recipe_follows_the_languages_and_says_what_it_lacks(cli, tmp_path, settings, corpora, said):
    status, _, err = cli("init", tmp_path, "--recipe", "custom", *(f"--set={setting}" for setting in settings))
    assert (status, load_params(tmp_path / "params.yaml").ingest["corpora"]) == (0, corpora)
    assert said in err


def test_targets_without_text_share_one_line(cli, tmp_path):
    _, _, err = cli(
        "init", tmp_path, "--set=targets=[es,sw,yo]", "--set=ingest.corpora.sw={}", "--set=ingest.corpora.yo={}"
    )
    assert err.count("no text to teach") == 1
    assert "sw, yo have no text to teach the fast model" in err


def test_an_added_key_stands_with_its_section(cli, tmp_path):
    cli("init", tmp_path, "--set", "index.inflection_bonus=0.35")
    assert "0.05\n  inflection_bonus: 0.35\n\ntrain:\n" in (tmp_path / "params.yaml").read_text()
