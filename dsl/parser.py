"""Text to a syntax tree, with Lark's errors put in an author's words."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib import resources

import lark
from lark.exceptions import UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

from plyforge.dsl import limits, syntax
from plyforge.dsl.builder import TreeBuilder
from plyforge.dsl.errors import Diagnostic, Source, SourceError, Span, past_limit, suggestion

_LEAVES_LINE_OPEN = frozenset(["=", "+", "-", "*", "/", "|", "&", "^", "and", "or", "else"])
_BRACKETS = re.compile(r"""#[^\n]*|"[^"\n]*"|'[^'\n]*'|[][(){}]""")
_DECIMAL_COMMA = re.compile(r"[0-9],[0-9]")
_MISTAKES_SHOWN = 8
_PASTED = {
    **dict.fromkeys("“”„‟‘’‚«»", 'a typographic quote; type a straight one (")'),
    **dict.fromkeys("−–—‐‑", "a typographic dash; type a plain minus (-)"),
    "…": "an ellipsis; a range is written with two dots (1..6)",
    "×": "a multiplication sign; type *",
    "≥": "a typographic sign; type >=",
    "≤": "a typographic sign; type <=",
    "≠": "a typographic sign; type !=",
    '"': "a quote that is not closed on its line",
    "'": "a quote that is not closed on its line",
}
_TERMINAL_WORDS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in quotes",
    "_NL": "the end of the line",
    "$END": "the end of the file",
    "UPDATE": "'+='",
    "COMPARE": "a comparison",
}


class _LineJoiner(PostLex):
    """Drops the line ends inside brackets and after an operator."""

    # Lexing whole names everywhere stops `winner` from being read as `win ner`.
    always_accept = ("_NL", "NAME")

    def process(self, stream: Iterator[lark.Token]) -> Iterator[lark.Token]:
        depth, previous = 0, ""
        for token in stream:
            if token.type == "_NL" and (depth > 0 or previous in _LEAVES_LINE_OPEN):
                continue
            previous = token.value
            depth += (previous in ("(", "[")) - (previous in (")", "]"))
            yield token


@cache
def _parser() -> lark.Lark:
    grammar = resources.files("plyforge.dsl").joinpath("grammar.lark").read_text("utf-8")
    return lark.Lark(
        grammar,
        parser="lalr",
        start=["file", "hole"],
        postlex=_LineJoiner(),
        propagate_positions=True,
    )


def parse(source: Source) -> tuple[syntax.Node, ...]:
    """The declarations of a file. After a mistake, reading goes on at the next declaration."""
    _check_nesting(source)
    lines = source.text.split("\n")
    found: list[Diagnostic] = []
    skipped = 0
    while True:
        origin = Span(source, skipped + 1, 1)
        try:
            declarations = _run("\n".join(lines[skipped:]) + "\n", "file", origin)
        except SourceError as error:
            found.extend(error.diagnostics)
            after = range(max(found[-1].span.line, skipped + 1), len(lines))
            skipped = next((n for n in after if lines[n][:1].isalpha()), len(lines))
            if skipped < len(lines) and len(found) < _MISTAKES_SHOWN:
                continue
        if found:
            raise SourceError(*found)
        return declarations


def parse_hole(text: str, origin: Span) -> syntax.Node:
    """The expression between braces in a move's text."""
    return _run(text, "hole", origin)[0]


def _run(text: str, start: str, origin: Span) -> tuple[syntax.Node, ...]:
    builder = TreeBuilder(origin)
    try:
        nodes: tuple[syntax.Node, ...] = builder.transform(_parser().parse(text, start=start))
    except UnexpectedCharacters as error:
        span = builder.place(error.line, error.column)
        raise SourceError(Diagnostic(span, _describe_character(error.char))) from None
    except UnexpectedToken as error:
        raise SourceError(_describe_token(error, text, builder)) from None
    return nodes


def _check_nesting(source: Source) -> None:
    depth = 0
    for match in _BRACKETS.finditer(source.text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if depth > limits.NESTING:
            before = source.text[: match.start()]
            span = Span(source, before.count("\n") + 1, len(before) - before.rfind("\n"))
            raise past_limit(span, "levels of nesting", limits.NESTING)


def _describe_character(letter: str) -> str:
    if letter in _PASTED:
        return f"this is {_PASTED[letter]}"
    name = unicodedata.name(letter, f"U+{ord(letter):04X}").lower()
    return f"{letter!r} ({name}) has no meaning here"


def _describe_token(error: UnexpectedToken, text: str, builder: TreeBuilder) -> Diagnostic:
    token = error.token
    span = builder.place(token.line or 1, token.column or 1)
    at = token.start_pos or 0
    if token.value == "," and _DECIMAL_COMMA.match(text, max(at - 1, 0)):
        return Diagnostic(span, "this looks like a decimal comma; write a point, as in 7.5")
    expected = {_terminal_word(name) for name in error.accepts or error.expected}
    found = _TERMINAL_WORDS[token.type] if token.type in ("_NL", "$END") else f"'{token[:40]}'"
    keywords = [word.strip("'") for word in expected if word.strip("'").isalpha()]
    advice = suggestion(token.value, keywords) if token.type == "NAME" else ""
    if "'game'" in expected:
        return Diagnostic(span, f"{found} does not begin a declaration{advice}")
    if {"a name", "a number", "'('"} <= expected:
        expected = {"a value"}
    elif {"'+'", "'*'"} <= expected:
        expected &= {"')'", "']'", "'}'", "'{'", "'when'", "'else'", "the end of the line"}
    elif "'require'" in expected:
        expected = {"a statement", "'}'"}
    wanted = " or ".join(sorted(expected - {"';'"})[:6]) or "an operator"
    return Diagnostic(span, f"expected {wanted}, but found {found}{advice}")


def _terminal_word(name: str) -> str:
    return _TERMINAL_WORDS.get(name) or f"'{_parser().get_terminal(name).pattern.value}'"
