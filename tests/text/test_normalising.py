import random
import re
import textwrap
import time

import pytest

from polyevent.text.normalising import cleaned, normalised, original_spans
from polyevent.text.rewritten import Rewritten
from polyevent.text.segment import segment

PROSE = (
    "El alcalde de Soria renunció el lunes tras una larga disputa con el Consejo. La policía detuvo después a "
    "Marta Ruiz y a otros dos concejales, según dijo el Sr. Vega a la prensa local."
)


def seen(text, lang="es"):
    return normalised(cleaned(text), lang)


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        (PROSE, "es"),
        ("La OTAN, la UE y EE.UU. firmaron el informe.pdf a las 10:30.", "es"),
        ("He met John Smith.", "en"),
        ("Queen Mary Tudor met King Philip in Winchester", "en"),
        ("Staff of the FAO, WHO, UNHCR, UNICEF and others were evacuated.", "en"),
        ("AT&T said a <b or c> 3 &notice; <died>", "en"),
        ("Der Mann ist im Haus der Stadt Bonn bei Bürger:innen", "de"),
        ("Hän asuu EU:ssa.", "fi"),
        ("او می\u200cرود.", "fa"),
        ("ဝန်ကြီး ၁၀ ယောက် သေဆုံးခဲ့သည်။", "my"),
        ("ၵူၼ်းမိူင်းတႆး ယူႇလီယူႇႁႃႉ", "shn"),
        ("ශ්\u200dරී ලංකා", "si"),
        ("NATO和UNHCR的代表昨天在北京举行了会谈。" * 9, "zh"),
    ],
)
def test_ordinary_text_is_unchanged(text, lang):
    assert seen(text, lang).text == text


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("MUERE EL REY. Lo dijo la ONU.", "es", "Muere el rey. Lo dijo la ONU."),
        ("İZMİR'DE SALDIRI: İKİ KİŞİ ÖLDÜ", "tr", "İzmir'de saldırı: İki kişi öldü"),
        ("ATTACK IN İZMİR", "en", "Attack in izmir"),
        ("MANN AUF DER STRAßE GETÖTET", "de", "Mann auf der straße getötet"),
        ("Man Killed in NATO Attack", "en", "Man killed in NATO attack"),
        (
            "They said POLICE ARREST TWO MEN and then left town",
            "en",
            "They said police arrest two men and then left town",
        ),
        ("\ufeffmu\u200bri\u2060ó y ca\xad\nyó\u200d", "es", "murió y cayó"),
        ("\x1b[1;32mMurió\x1b[0m ayer", "es", "Murió ayer"),
        ("ตำรวจ\u200bจับกุม", "th", "ตำรวจ จับกุม"),
        ("ｄｉｅｄ in a ﬁght, murio\u0301, ﾃﾞﾓ", "en", "died in a fight, murió, デモ"),
        ("el aten-\r\ntado de Castilla-\nLa Mancha", "es", "el atentado de Castilla-La Mancha"),
        ("Cayó ayer.El rey:murió", "es", "Cayó ayer. El rey: murió"),
        ("ver www.a.es/muere, b.org/ataque o muere@c.es.", "es", "ver ,  o ."),
        ("after the attack.Net losses rose", "en", "after the attack. Net losses rose"),
        ('<p>Muri&oacute; <a href="/x">ayer</a></p><p>Cay&amp;#243;', "es", "\n\nMurió ayer\n\nCayó"),
        ("قـــتل \ufed7\ufe98\ufede", "ar", "قتل قتل"),
        ("die Ein-\nund Ausreise", "de", "die Ein- und Ausreise"),
        ("jo\tdied\nal\tfled\ned\twed", "en", "jo\tdied\n\nal\tfled\n\ned\twed"),
        ("Police arrest man\niPhone maker sued", "en", "Police arrest man\n\niPhone maker sued"),
        ("一名 13\n岁的男孩昨天在海边游泳时受伤。", "zh", "一名 13岁的男孩昨天在海边游泳时受伤。"),
        ("เมื่อวาน\nตำรวจจับกุมผู้ต้องสงสัยสองคนในกรุงเทพ\nและปล่อยตัว", "th", "เมื่อวานตำรวจจับกุมผู้ต้องสงสัยสองคนในกรุงเทพและปล่อยตัว"),
        ("见https://a.cn/x死亡", "zh", "见死亡"),
        ("a " + "x9" * 500 + " b", "es", "a  b"),
        ("三名工人受\n伤，公司关\n闭了工厂。", "zh", "三名工人受伤，公司关闭了工厂。"),
        (
            "Muere un actor\nDetenido el alcalde\nHuelga en el puerto",
            "es",
            "Muere un actor\n\nDetenido el alcalde\n\nHuelga en el puerto",
        ),
        ("工人罢工\n警方逮捕三名嫌疑人\n部长辞职", "zh", "工人罢工\n\n警方逮捕三名嫌疑人\n\n部长辞职"),
    ],
)
def test_untidy_text_becomes_ordinary(text, lang, expected):
    assert seen(text, lang).text == expected


@pytest.mark.parametrize("width", range(30, 100, 7))
def test_wrapped_lines_are_joined_under_their_headline(width):
    assert seen("Dimite\n" + textwrap.fill(PROSE, width)).text == "Dimite\n\n" + PROSE


@pytest.mark.parametrize("seed", range(200))
def test_offsets_lead_back_through_any_replacements(seed):
    chance = random.Random(seed)
    text, origins = Rewritten("x" * 30), [(n, n + 1) for n in range(30)]  # each character's span, tracked one by one
    for _ in range(3):
        cuts = sorted(chance.sample(range(len(origins) + 1), min(6, len(origins)) // 2 * 2))
        replacements = [(a, b, "y" * chance.randrange(4)) for a, b in zip(cuts[::2], cuts[1::2], strict=True)]
        text = text.replace(replacements)
        for start, end, new in reversed(replacements):
            origins[start:end] = [(origins[start][0], origins[end - 1][1])] * len(new)
    assert [text.original_span(n, n + 1) for n in range(len(text.text))] == origins


@pytest.mark.parametrize("seed", range(100))
def test_each_word_is_found_again_in_spoilt_text(seed):
    chance = random.Random(seed)
    words = chance.choices(["fin", "murió", "ataque", "oficial", "huelga"], k=12)
    spoilers = [
        str,
        lambda word: word.replace("fi", "ﬁ").replace("a", "ａ").replace("ó", "o\u0301"),
        lambda word: word.replace("ó", "&oacute;").replace("ta", "<b>t</b>&#97;"),
        lambda word: word[:2] + chance.choice(["\xad", "\u200b\u2060", "-\n", "-\r\n"]) + word[2:],
    ]
    spoilt = [chance.choice(spoilers)(word) for word in words]
    text = "".join(word + chance.choice([" ", "\u200e ", "\n", "\r\n\r\n", " http://a.b/c ", ":"]) for word in spoilt)
    result = seen(text)
    found = list(re.finditer(r"\w+", result.text))
    assert [match[0] for match in found] == words
    assert [text[a:b] for match in found for a, b in original_spans(result, *match.span(), text)] == spoilt


def test_zawgyi_becomes_unicode_and_each_word_is_found_again():
    words = {"၀န္ႀကီး": "ဝန်ကြီး", "၁-၀": "၁-၀", "ေသဆုံး": "သေဆုံး", "တိုက္ခိုက္မႈ": "တိုက်ခိုက်မှု", "သေဘၤာ": "သင်္ဘော"}
    unicode = "ဝန်ကြီး သေဆုံးခဲ့သည်။"
    text = f"{' '.join(words)}\n\n{unicode}"
    result = seen(text, "my")
    assert result.text == f"{' '.join(words.values())}\n\n{unicode}"
    spans = [re.search(word, result.text).span() for word in [*words.values(), "ခိုက်"]]
    assert [text[slice(*result.original_span(*span))] for span in spans] == [*words, "ခိုက္"]


def test_a_trigger_never_covers_a_link():
    text = "stepped http://a.org/x down"
    result = seen(text)
    assert original_spans(result, 0, len(result.text), text) == [(0, 7), (23, 27)]


@pytest.mark.parametrize("unit", ["a", "a.", "A ", "Aa ", "a@", " ", "a\n", "http://", "\xad", "中.a", "ေ", "က္"])
def test_repetitive_text_takes_linear_time(unit):
    started = time.process_time()
    seen("a\n" + unit * 50_000 + "b")
    assert time.process_time() - started < 3


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("Bakan 2. kez istifa etti. Sonra gitti.", "tr"),
        ("Dedesi 2. Dünya Savaşı'nda öldü. Sonra gitti.", "tr"),
        ("कल डॉ. शर्मा का निधन हुआ। वे बीमार थे।", "hi"),
    ],
)
def test_ordinals_and_titles_end_no_sentence(text, lang):
    assert len(list(segment(text, lang))) == 2
