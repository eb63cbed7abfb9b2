"""Measuring and cleaning the text that goes into any view."""

from __future__ import annotations

import unicodedata


def printable(text: str) -> str:
    """Control characters would drive a terminal, and are not allowed in XML."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in text)


def columns(text: str) -> int:
    """The width in a terminal."""
    if text.isascii():
        return len(text)
    return sum(
        0
        if unicodedata.category(c) == "Mn"
        else 2
        if unicodedata.east_asian_width(c) in "WF"
        else 1
        for c in text
    )


def centred(text: str, width: int) -> str:
    spare = max(0, width - columns(text))
    return " " * (spare - spare // 2) + text + " " * (spare // 2)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
