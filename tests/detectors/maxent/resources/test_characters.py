import pytest

from polyevent.detectors.maxent.resources.characters import cangjie_codes
from polyevent.detectors.maxent.resources.databases import UNIHAN

pytestmark = pytest.mark.skipif(not UNIHAN.files(), reason="needs Unihan: install Debian's unicode-data")

CODES = "打QMN 投QHNE 擲QTKL 折QHML 拆QHMY 拷QJKS 割JRLN 刺DBLN 擊JEQ 明AB"


@pytest.mark.parametrize("entry", CODES.split())
def test_published_codes(entry):
    assert cangjie_codes()[entry[0]] == entry[1:]


def test_other_scripts_have_no_code():
    assert not cangjie_codes().keys() & {"a", "の", "한"}
