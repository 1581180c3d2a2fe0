"""A colour and a label style for each event type."""

import functools
import hashlib
from collections.abc import Iterable
from typing import NamedTuple

WHITE, BLACK = "#fff", "#111"
# Red, green and blue, with the text colour that is readable on them. Each is reserved for one of the recipes' types.
COLOURS = {
    "Conflict:Attack": ("205 35 35", WHITE),
    "Conflict:Demonstrate": ("245 220 50", BLACK),
    "Contact:Meet": ("25 100 210", WHITE),
    "Contact:Phone-Write": ("115 200 255", BLACK),
    "Life:Die": ("88 94 112", WHITE),
    "Life:Injure": ("255 150 40", BLACK),
    "Transaction:Transfer-Money": ("30 125 40", WHITE),
    "Life:Marry": ("255 155 185", BLACK),
    "Personnel:End-Position": ("125 45 200", WHITE),
    "Life:Be-Born": ("150 220 70", BLACK),
    "Justice:Arrest-Jail": ("140 85 30", WHITE),
    "Personnel:Start-Position": ("190 160 255", BLACK),
    "Movement:Transport": ("0 128 132", WHITE),
    "Business:Start-Org": ("210 195 165", BLACK),
    "Life:Divorce": ("200 25 140", WHITE),
    "Transaction:Transfer-Ownership": ("85 230 195", BLACK),
}
RESERVED = {name.lower(): number for number, name in enumerate(COLOURS)}
PALETTE = list(COLOURS.values())
BORDERS = ("", "solid", "dashed")  # once the colours are used up, they are used again on labels with these borders


class TypeStyle(NamedTuple):
    colour: str
    text_colour: str
    border: str  # empty for a filled label


@functools.lru_cache(maxsize=4096)
def css_class(name: str) -> str:
    """A class that stands for any name, and holds none of its characters."""
    return "t" + hashlib.blake2s(name.encode(errors="surrogatepass"), digest_size=5).hexdigest()


def type_styles(names: Iterable[str]) -> dict[str, TypeStyle]:
    """Each type gets the colour that its name gives, unless another has it. Then it gets the next that is free."""
    wanted = {
        name: RESERVED.get(name.lower(), int(css_class(name)[1:], 16) % len(PALETTE))
        for name in sorted(set(names), key=lambda name: (name.lower() not in RESERVED, name))
    }
    owners = {colour: name for name, colour in reversed(wanted.items())}
    styles = {name: TypeStyle(*PALETTE[colour], "") for colour, name in owners.items()}
    taken = set(styles.values())
    for name, colour in wanted.items():
        if name not in styles:
            in_turn = PALETTE[colour:] + PALETTE[:colour]
            options = [TypeStyle(*colours, border) for border in BORDERS for colours in in_turn]
            styles[name] = next((style for style in options if style not in taken), options[0])
            taken.add(styles[name])
    return dict(sorted(styles.items()))
