import subprocess
import sys

import pytest

from polyevent.languages import normalise_language


@pytest.mark.parametrize(
    ("name", "code"),
    [(" ES ", "es"), ("pt_BR", "pt-br"), ("spa", "es"), ("ger", "de"), ("zho-CN", "zh-cn"), ("cmn", "zh"),
     ("tgl", "tl"), ("Spanish", "es"), ("español", "es"), ("Tagalog", "tl"), ("Mandarin", "zh"), ("中文", "zh"),
     ("Traditional Chinese", "zh-hant"), ("Serbo-Croatian", "sh"), ("Python", None), ("", None), ("e", None)],
)  # fmt: skip
def test_names_and_codes_give_one_code(name, code):
    assert normalise_language(name) == code


@pytest.mark.parametrize("code", ["zh-hant", "tl", "fil", "no", "nb", "sh", "iw", "yue", "ceb", "xx", "qqq", "und"])
def test_a_plain_code_stays(code):
    assert normalise_language(code) == code


def test_a_two_letter_code_imports_no_library():
    program = "import sys, polyevent.languages as l; l.normalise_language('pt_BR'); exit('langcodes' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
