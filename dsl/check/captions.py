"""The scores and alerts of `look` lines. They are worked out for people, and never in play."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import attrs

from plyforge.dsl.check import numbers
from plyforge.dsl.check.data import of_kind
from plyforge.dsl.check.expressions import Checker
from plyforge.dsl.check.values import Scope
from plyforge.dsl.errors import Diagnostic, SourceError, mistake
from plyforge.dsl.syntax import nodes as s
from plyforge.dsl.typed.expr import HOLDERS, WORLD, Expr
from plyforge.dsl.typed.rules import CaptionedRules, Reading, Rules

OPTIONS = ("score", "alert")


def with_captions(rules: Rules, declarations: Sequence[s.Node], checker: Checker) -> Rules:
    """Comes last, so that what the checker notes on the way is no part of the rules."""
    readings, mistakes = [], []
    for look in of_kind(declarations, s.Look):
        for option in (o for o in look.options.keywords if o.name.word in OPTIONS):
            try:
                by_seat = _by_seat(option.value, option.name.word, checker)
                readings.append(Reading(look.name.word, option.name.word, by_seat))
            except SourceError as error:
                found = error.diagnostics[0]
                is_here = found.span.source is option.span.source
                mistakes.append(found if is_here else Diagnostic(option.span, found.message))
    if not any(reading.option == "score" for reading in readings):
        readings += list(_usual_scores(declarations, checker))[:1]
    outline = attrs.evolve(rules.outline, caption_mistakes=tuple(mistakes))
    fields = attrs.asdict(attrs.evolve(rules, outline=outline), recurse=False)
    return CaptionedRules(**fields, readings=tuple(readings))


def _by_seat(node: s.Node, option: str, checker: Checker) -> tuple[Expr, ...]:
    scopes = [Scope(me=seat, section="eval") for seat in range(len(checker.context.players))]
    found = tuple(
        checker.condition(node, scope)
        if option == "alert"
        else numbers.as_real(checker.value(node, scope), node.span)
        for scope in scopes
    )
    if any({WORLD, HOLDERS} & {*each.reads} for each in found):
        raise mistake(node.span, f"a look's {option} cannot ask can, stuck, seen, ago or payoff")
    return found


def _usual_scores(declarations: Sequence[s.Node], checker: Checker) -> Iterator[Reading]:
    """What a `score` rule would pay now. Of a lead over the other player, one's own part."""
    for ending in of_kind(declarations, s.Ending):
        amount = ending.amount if ending.keyword == "score" else None
        match amount:
            case s.Call(function=s.Name(word="sign"), arguments=s.Arguments(positional=(inner,))):
                amount = inner
        with suppress(SourceError):
            if isinstance(amount, s.Binary) and amount.operator == "-":
                own, other = (_by_seat(n, "score", checker) for n in (amount.left, amount.right))
                if own == other[::-1]:
                    yield Reading("score", "score", own)
            if amount is not None:
                yield Reading("score", "score", _by_seat(amount, "score", checker))
