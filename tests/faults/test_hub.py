"""Downloads from a hub on loopback that fails."""

import pytest


@pytest.fixture
def features(shell, hub, maxent, copy):
    """Runs the stage with a name that has not been downloaded yet, and gives its last line."""
    folder, name = copy(maxent), f"toy/new{len(hub.models)}"
    hub.models[name] = hub.models["toy/entities"]
    (folder / "params.yaml").write_text((folder / "params.yaml").read_text().replace("toy/entities", name))

    def run(status):
        said = shell(folder, "polyevent stage features", status)
        assert "Traceback" not in said
        return said.splitlines()[-1]

    run.folder, run.name = folder, name
    yield run
    hub.cut, hub.status = set(), 200


def test_a_model_that_lacks_a_file_is_not_taken_for_whole(features, shell, hub, maxent, contents):
    hub.cut = {"model.safetensors"}
    assert features(75).startswith("polyevent: error: model 'toy/new")
    hub.cut, hub.status = set(), 503
    features(75)
    hub.status = 200
    features(0)
    (tokenizer,) = shell.home.glob(f".cache/huggingface/hub/*{features.name.removeprefix('toy/')}/*/*/tokenizer.json")
    tokenizer.unlink()
    features(0)
    made, expected = (contents(folder / "data/features") for folder in (features.folder, maxent))
    assert made | {"features.json": None} == expected | {"features.json": None}  # which holds the name


def test_an_unknown_name_is_not_worth_a_second_try(features, hub):
    hub.status = 404
    assert "Hugging Face did not give it" in features(1)
