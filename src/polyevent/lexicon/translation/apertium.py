"""Sentence translation with the `apertium` program."""

import re
import shutil
import subprocess
from collections.abc import Iterator

from polyevent.errors import PolyeventError
from polyevent.languages import base_language

BATCH = 2000
CONTROLS = re.compile("[\x00-\x1f\ufffe\uffff]")  # some end Apertium's input


def _run(*words: str, text: str = "") -> str:
    done = subprocess.run(["apertium", *words], input=text.encode(errors="replace"), capture_output=True)
    if done.returncode:
        reason = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise PolyeventError(f"`apertium {' '.join(words)}` failed ({reason:.200}). Check its installation.")
    return done.stdout.decode(errors="replace")


class Apertium:
    def __init__(self, source: str, lang: str) -> None:
        from langcodes import Language

        short = [base_language(source), base_language(lang)]
        names = ["-".join(Language.get(code).to_alpha3() for code in short), "-".join(short)]
        installed = _run("-l").split() if shutil.which("apertium") else []
        self.pair = next((name for name in names if name in installed), "")
        if not self.pair:
            raise PolyeventError(
                f"translate.sentences.{lang} is from apertium, but Apertium's pair {names[0]} is not installed. "
                f"Install it (on Debian or Ubuntu, `apt install apertium apertium-{names[0]}`), or name another source."
            )
        self.version = _run("-V").strip()

    def translate(self, sentences: list[str]) -> Iterator[dict[str, str]]:
        """Each sentence is a paragraph, so that no rule moves a word into the next."""
        for batch in (sentences[start : start + BATCH] for start in range(0, len(sentences), BATCH)):
            text = "\n\n".join(CONTROLS.sub(" ", sentence).strip() or "." for sentence in batch)
            outputs = _run("-u", self.pair, text=text).split("\n\n")
            if len(outputs) != len(batch):
                raise PolyeventError(
                    f"`apertium {self.pair}` gave {len(outputs)} translations for the {len(batch)} sentences from "
                    f"{batch[0]!r:.60}. Name another source in translate.sentences."
                )
            yield {sentence: " ".join(output.split()) for sentence, output in zip(batch, outputs, strict=True)}
