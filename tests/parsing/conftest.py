import pytest

from polyevent.parsing import load_parser

# Each word is form/lemma/tag/head/relation. `token=word+word` is a multi-word token; `~` means no space before.
SPANISH = """
Salió/salir/VERB/0/root del=de/de/ADP/4/case+el/el/DET/4/det país/país/NOUN/1/obl para/para/ADP/6/mark \
casarse=casar/casar/VERB/1/advcl+se/él/PRON/6/obj ~././PUNCT/1/punct
José/José/PROPN/2/nsubj murió/morir/VERB/0/root ayer/ayer/ADV/2/advmod ~././PUNCT/2/punct
Los/el/DET/2/det rebeldes/rebelde/NOUN/3/nsubj atacaron/atacar/VERB/0/root la/el/DET/5/det \
ciudad/ciudad/NOUN/3/obj ~././PUNCT/3/punct
Ana/Ana/PROPN/2/nsubj volvió/volver/VERB/0/root del=de/de/ADP/5/case+el/el/DET/5/det norte/norte/NOUN/2/obl \
~././PUNCT/2/punct
La/el/DET/2/det policía/policía/NOUN/3/nsubj detuvo/detener/VERB/0/root al=a/a/ADP/6/case+el/el/DET/6/det \
ladrón/ladrón/NOUN/3/obj ~././PUNCT/3/punct
Quiere/querer/VERB/0/root casarse=casar/casar/VERB/1/xcomp+se/él/PRON/2/obj pronto/pronto/ADV/2/advmod \
~././PUNCT/1/punct
Ayer/ayer/ADV/3/advmod ~,/,/PUNCT/1/punct dimitió/dimitir/VERB/0/root el/el/DET/5/det \
ministro/ministro/NOUN/3/nsubj:pass ~././PUNCT/3/punct
José/José/PROPN/2/nsubj murió/morir/VERB/0/root ~././PUNCT/2/punct
"""
# As the oldest Chinese treebank is: traditional script, UD v1 labels, no lemmas, and no record of spacing.
CHINESE = """
他們/_/PRON/2/nsubj 離開/_/VERB/0/root 國家/_/NOUN/2/dobj 。/_/PUNCT/2/punct
軍隊/_/NOUN/2/nsubj 攻擊/_/VERB/0/root 城市/_/NOUN/2/dobj 和/_/CONJ/3/cc 機場/_/NOUN/3/conj 。/_/PUNCT/2/punct
他/_/PRON/3/nsubjpass 被/_/AUX/3/auxpass 打死/_/VERB/0/root 了/_/PART/3/case:aspect 。/_/PUNCT/3/punct
昨天/_/NOUN/4/nmod ,/_/PUNCT/4/punct 總統/_/NOUN/4/nsubj 辭職/_/VERB/0/root 。/_/PUNCT/4/punct
"""


def conllu(sentences):
    lines = []
    for sentence in sentences.strip().splitlines():
        tokens, position = sentence.split(), 0
        for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
            misc = "SpaceAfter=No" if following.startswith("~") else "_"
            surface, _, joined = token.lstrip("~").rpartition("=")
            words = joined.split("+")
            if surface:
                lines.append("\t".join([f"{position + 1}-{position + len(words)}", surface, *"_" * 7, misc]))
            for word in words:
                position += 1
                form, lemma, upos, head, deprel = word.split("/")
                row = [str(position), form, lemma, upos, "_", "_", head, deprel, "_", "_" if surface else misc]
                lines.append("\t".join(row))
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="session")
def treebanks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("treebanks")
    for lang, sentences in (("es", SPANISH), ("zh", CHINESE)):
        (folder / f"{lang}.conllu").write_text(conllu(sentences), encoding="utf-8")
    return {lang: folder / f"{lang}.conllu" for lang in ("es", "zh")}


@pytest.fixture(scope="session")
def models(treebanks, tmp_path_factory):
    """Real Stanza models for Spanish and Chinese, trained just enough to know their few sentences."""
    from polyevent.parsing.training import train_parser

    folder = tmp_path_factory.mktemp("parsers")
    train_parser([treebanks["es"]], "es", folder, effort=0.1)
    train_parser([treebanks["zh"]], "zh", folder, effort=0.04)
    return folder


@pytest.fixture(scope="session")
def spanish(models):
    return load_parser(str(models), "es")
