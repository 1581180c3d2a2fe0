"""The one step in front of every model, which turns text as feeds deliver it into ordinary text.

Each pattern starts with a set of rare characters, and looks behind only then, so that clean text is scanned quickly.
"""

import html
import re
import unicodedata
from collections.abc import Iterable
from html.entities import html5

from polyevent.document import Span
from polyevent.languages import UNSPACED_RANGES, base_language
from polyevent.text.casing import ordinary_case
from polyevent.text.lines import PARAGRAPH_BREAK, line_breaks
from polyevent.text.rewritten import Rewritten
from polyevent.text.zawgyi import MYANMAR, zawgyi_syllables

LONGEST_TOKEN = 80  # ASCII characters: more without a space is a key or encoded data
COLON_SUFFIXES = {"fi", "sv"}  # as in EU:ssa

_INVISIBLE = (
    "\x00-\x08\x0e-\x1b\x7f\xad\u034f\u061c\u0640\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
    "\U000e0000-\U000e01ef"
)
# Ligatures, Arabic presentation forms, full-width letters and digits, half-width kana, and bold and italic letters.
_VARIANTS = (
    "\u0132\u0133\ufb00-\ufb06\ufb50-\ufbff\ufe80-\ufefc"
    "\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uff9d\U0001d400-\U0001d7ff"
)
_ACCENTS = "\u0300-\u036f\u3099\u309a"
_ODD_CHARACTER = re.compile(f"[{_INVISIBLE}{_VARIANTS}{_ACCENTS}]")
_LINE_ENDS = "\n\r\v\f\x85\u2028\u2029"
_ANYTHING_ODD = re.compile(f"[<&{_INVISIBLE}{_VARIANTS}{_ACCENTS}{MYANMAR}{_LINE_ENDS}]")
_HIDDEN = re.compile(rf"\xad(?:\r?\n)?|\x1b\[[0-9;]{{0,20}}m|[{_INVISIBLE}]")  # ESC [ is a terminal's colour
_VARIANT = re.compile(f"[{_VARIANTS}][\uff9e\uff9f]?")
_DECOMPOSED = re.compile(rf"\w[{_ACCENTS}]{{1,4}}")
_JOINING_SCRIPT = re.compile("[\u0600-\u0dff\u1000-\u109f\u1780-\u18af]")  # joiners are part of its spelling
_MARKS_WORDS = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")  # with zero-width spaces

_ENTITY = re.compile(r"&(?:amp;)?(#?\w{1,10};)")  # feeds often escape twice
_MARKUP = re.compile(
    r"</?(?:(p|div|li|[ou]l|h[1-6]|t[dhr]|table|blockquote|figure|figcaption)|(br)|a|b|i|u|em|strong|span|font|img)"
    r"(?:\s[\w-]+=[^<>]{0,2000})?\s?/?>",
    re.IGNORECASE,
)

_IN_TOKEN = rf"[^\s{UNSPACED_RANGES}\u1200-\u137f\u3000-\u303f\uff00-\uffef]"
_IN_LINK = rf"(?:(?![<>\"“”«»]){_IN_TOKEN})"
_PATH = rf"{_IN_LINK}*(?<![.,;:!?)\]'’])"
_DOMAIN = r"[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,5}"
_LINK = (  # slow to compile, so left until a text needs it
    rf"(?i)(?:(?:https?|ftp)://|www\.|mailto:){_PATH}"
    rf"|(?<![a-z0-9.+_-])(?:{_IN_LINK}(?<=\w)(?:[a-z0-9.+_À-ɏ-]){{0,63}}@{_DOMAIN}\.[a-z]{{2,}}"
    rf"|{_DOMAIN}\.(?-i:(?![A-Z][a-z]))(?:(?:com|org|net|gov|edu|info)(?:\.[a-z]{{2}})?\b(?:/{_PATH})?|[a-z]{{2,3}}/{_PATH}))"
    rf"|(?<![!-~])[!-~]{{{LONGEST_TOKEN},}}|(?<!{_IN_TOKEN}){_IN_TOKEN}{{{4 * LONGEST_TOKEN},}}"
)
_MAY_BE_LINK = re.compile(r"[.@:][A-Za-z/]")
_MAY_BE_LONG = re.compile(f" [^ ]{{{LONGEST_TOKEN}}}")
_ODD_TOKEN = re.compile(rf"(?<!\S)(?:[^\s.@:]*+[.@:]\S+|\S{{{LONGEST_TOKEN},}})")
_LINE_END = re.compile(f"[{_LINE_ENDS}]")
_LETTER = rf"[^\W\d_{UNSPACED_RANGES}]"
_GLUED = re.compile(rf"[.:!?;।؟](?=[¿¡]?({_LETTER}{{2,6}}))")


def cleaned(text: str) -> Rewritten:
    """The part that needs no language: markup, characters, links and line ends. Paragraphs end in `PARAGRAPH_BREAK`."""
    result = _plain(text) if _ANYTHING_ODD.search(text) else Rewritten(text)
    return result.replace((start, end, "") for start, end in links) if (links := link_spans(result.text)) else result


def _plain(text: str) -> Rewritten:
    result = Rewritten(text)
    if "<" in text or "&" in text:
        result = result.substitute(_MARKUP, lambda match: PARAGRAPH_BREAK if match[1] else "\n" if match[2] else "")
        result = result.substitute(_ENTITY, _unescaped)
    if _ODD_CHARACTER.search(result.text):
        result = result.substitute(_HIDDEN, _visible)
        result = result.substitute(_VARIANT, lambda match: unicodedata.normalize("NFKC", match[0]))
        result = result.substitute(_DECOMPOSED, lambda match: unicodedata.normalize("NFC", match[0]))
    result = result.replace(zawgyi_syllables(result.text))
    if _LINE_END.search(result.text):
        result = result.replace(line_breaks(result.text))
    return result


def normalised(clean: Rewritten, lang: str) -> Rewritten:
    """The rest, once the language is known: glued sentences and letter case."""
    if _GLUED.search(clean.text):
        glued = (match.end() for match in _GLUED.finditer(clean.text) if _is_glued(match, lang))
        clean = clean.replace((end, end, " ") for end in glued)
    text = ordinary_case(clean.text, lang)
    return clean if text == clean.text else Rewritten(text, clean.steps)


def original_spans(seen: Rewritten, start: int, end: int, original: str) -> list[Span]:
    """Where a span of the normalised text lies in the original: in several places if a link stood inside it."""
    start, end = seen.original_span(start, end)
    edges = [start, *(start + edge for span in link_spans(original[start:end]) for edge in span), end]
    return trimmed(zip(edges[::2], edges[1::2], strict=True), original)


def trimmed(spans: Iterable[Span], text: str) -> list[Span]:
    """Without the space at their edges, and without those that hold nothing else."""
    parts = ((start, text[start:end]) for start, end in spans)
    return [(at + len(part) - len(part.lstrip()), at + len(part.rstrip())) for at, part in parts if part.strip()]


def link_spans(text: str) -> list[Span]:
    """Links, e-mail addresses and overlong tokens."""
    if not (_MAY_BE_LINK.search(text) or _MAY_BE_LONG.search(f" {text}")):
        return []
    link = re.compile(_LINK)
    return [match.span() for token in _ODD_TOKEN.finditer(text) for match in link.finditer(text, *token.span())]


def _unescaped(match: re.Match[str]) -> str:
    is_known = match[1][0] == "#" or match[1] in html5  # `unescape` would also take the start of &notice;
    return html.unescape(f"&{match[1]}") if is_known else match[0]


def _visible(match: re.Match[str]) -> str:
    before = match.string[match.start() - 1 : match.start()]
    if match[0] in "\u200c\u200d" and _JOINING_SCRIPT.match(before):
        return match[0]
    return " " if match[0] == "\u200b" and _MARKS_WORDS.match(before) else ""


def _is_glued(match: re.Match[str], lang: str) -> bool:
    before, after = match.string[max(match.start() - 4, 0) : match.start()], match[1]
    if match[0] == ".":  # not Ph.D, EE.UU or report.pdf
        letters = len(re.split(r"[\s.]", before)[-1])
        return (letters >= 2 and after.istitle()) or (letters == 4 and (len(after) > 4 or not after.islower()))
    is_suffix = match[0] == ":" and (base_language(lang) in COLON_SUFFIXES or after == "innen")
    return bool(before[-1:].strip()) and not is_suffix
