"""Places in a source file, and the errors that point at them."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

import attrs

_EXCERPT_WIDTH = 100


class PlyforgeError(Exception):
    """Bad input or a refused request. The message is written for the person who gave it."""


@attrs.frozen(cache_hash=True)
class Source:
    name: str
    text: str = attrs.field(repr=False)


@attrs.frozen
class Span:
    source: Source
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The line, with a caret under this place."""
        lines = self.source.text.split("\n")
        line = lines[min(self.line, len(lines)) - 1]
        shown = "".join(letter if letter.isprintable() else " " for letter in line)
        start = max(0, self.column - 1 - _EXCERPT_WIDTH + 20)
        caret = " " * (self.column - 1 - start) + "^"
        return f"    {shown[start : start + _EXCERPT_WIDTH]}\n    {caret}"


@attrs.frozen
class Diagnostic:
    span: Span
    message: str

    def __str__(self) -> str:
        return f"{self.span}: {self.message}\n{self.span.excerpt()}"


class SourceError(PlyforgeError):
    """One or more mistakes in a `.ply` file."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class LimitError(SourceError):
    """A file is past a stated limit, so checking stops at once."""


class UndefinedError(SourceError):
    """A name that nothing defines."""


def mistake(span: Span, message: str) -> SourceError:
    return SourceError(Diagnostic(span, message))


def past_limit(span: Span, what: str, limit: int) -> LimitError:
    return LimitError(Diagnostic(span, f"this is past the limit of {limit:,} {what}"))


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question that names the closest known word, or nothing."""
    by_folded = {name.casefold(): name for name in known}
    typed = word[:100].casefold()
    close = difflib.get_close_matches(typed, by_folded, n=5, cutoff=0.7)
    # Swapped letters are the commonest slip, and difflib counts them as two.
    close.sort(key=lambda name: sorted(name) != sorted(typed))
    return f"; did you mean '{by_folded[close[0]]}'?" if close else ""
