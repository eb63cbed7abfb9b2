"""The colours that a look can name. Every colour that reaches a view is `#rrggbb`."""

from __future__ import annotations

# In the order in which players get them.
NAMED = {
    "blue": "#2563c4",
    "red": "#d33a32",
    "green": "#2e8b57",
    "orange": "#ee8822",
    "purple": "#8250b8",
    "yellow": "#f6cd32",
    "black": "#22252a",
    "white": "#fcfbf7",
    "brown": "#8a5a33",
    "grey": "#8b9099",
    "cream": "#f1e7d0",
    "wood": "#e0b872",
}
INK, FAINT, RULE, PAPER, PANEL = "#1f2328", "#68707a", "#c9ced6", "#ffffff", "#f2f4f7"


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def mix(colour: str, other: str, share: float) -> str:
    """`share` is how much of the other goes in."""
    pairs = zip(_channels(colour), _channels(other), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def darker(colour: str, share: float) -> str:
    return mix(colour, "#000000", share)


def is_light(colour: str) -> bool:
    red, green, blue = _channels(colour)
    return 0.299 * red + 0.587 * green + 0.114 * blue > 140


def ink_on(colour: str) -> str:
    return INK if is_light(colour) else PAPER
