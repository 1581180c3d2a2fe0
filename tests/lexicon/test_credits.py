import pytest

from polyevent.lexicon.credits import with_credits
from polyevent.lexicon.settings import AlignSettings, EmbedSettings
from polyevent.params import load_params
from polyevent.workspace.scaffold import create

WIKTIONARY = "align.dictionaries={default: [wiktionary]}"


def card_data(folder, *settings):
    create(folder, "custom", ["targets=[ar]", *settings])
    params = load_params(folder / "params.yaml")
    (leg,) = params.section("align", AlignSettings).legs("en", "ar")
    encoders = [params.section("embed", EmbedSettings).source_for("ar").name, params.train["encoder"]["name"]]
    return with_credits([*(entry.credit() for entry in leg.lists), *({"name": name} for name in encoders)], params)


@pytest.mark.parametrize(
    ("settings", "restricted"),
    [
        ([WIKTIONARY], set()),
        ([], {"muse/en-ar.txt.gz"}),
        ([WIKTIONARY, "parser.ar=stanza"], {"stanza"}),
        ([WIKTIONARY, "targets=[ar,la]"], {"simplemma"}),
    ],
)
def test_everything_has_terms_and_the_non_commercial_say_so(tmp_path, settings, restricted):
    data = card_data(tmp_path, *settings)
    assert {credit["name"] for credit in data if "non-commercial" in credit["terms"]} == restricted
    assert {"wordfreq", "simplemma"} <= {credit["name"] for credit in data}


def test_what_is_turned_off_is_not_credited(tmp_path):
    data = card_data(tmp_path, "embed.frequent_words=0", "index.inflection_bonus=0")
    assert not {"wordfreq", "simplemma"} & {credit["name"] for credit in data}
