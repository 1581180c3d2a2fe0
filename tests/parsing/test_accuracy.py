import io

import pytest
from udtools import udeval

from polyevent.document import Document
from polyevent.parsing import load_parser
from polyevent.parsing.accuracy import PARAGRAPH, accuracy
from polyevent.parsing.training_data import write_conllu
from polyevent.parsing.treebank import paragraphs, read_treebank, running_text


def test_scores_equal_the_conll_2018_scorers_where_no_token_is_several_words(models, treebanks, tmp_path):
    known = treebanks["zh"].read_text(encoding="utf-8")
    changed = known.replace("國家", "新加坡共和國").replace("nsubj", "obl").replace("VERB", "ADJ").replace("。", "了")
    (tmp_path / "test.conllu").write_text(known + changed, encoding="utf-8")
    trees = read_treebank(tmp_path / "test.conllu", "zh")
    parser, predicted = load_parser(str(models), "zh"), io.StringIO()
    for paragraph in paragraphs(trees, PARAGRAPH):
        text = running_text(paragraph)[0]
        for sentence in parser.parse([Document("a", text)])[0]:
            for position, (start, end, _, upos, head, deprel) in enumerate(sentence, 1):
                print(position, text[start:end], "_", upos, "_", "_", head, deprel, "_", "_", sep="\t", file=predicted)
            print(file=predicted)
    predicted.seek(0)
    write_conllu(trees, tmp_path / "gold.conllu")
    with (tmp_path / "gold.conllu").open(encoding="utf-8") as gold:
        reference = udeval.evaluate(udeval.load_conllu(gold, "", {}), udeval.load_conllu(predicted, "", {}))
    expected = [100 * reference[name].f1 for name in ("Tokens", "Sentences", "UPOS", "UAS", "LAS")]
    assert list(accuracy(parser, trees, "zh")) == pytest.approx(expected)
    assert 0 < expected[-1] < expected[0] < 100
