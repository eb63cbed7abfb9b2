"""Bounding a payoff by what is left to win.

Beside the scores, which only accumulate, there is a pot: the other numbers that the payoff reads,
and perhaps one more variable. If scores never fall and gain only what the pot loses, then nobody
can gain more than the pot. That bounds the result only if the game ends, so this is proved too.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import attrs

from plyforge.dsl.analysis.accumulation import Element, final_payoffs
from plyforge.dsl.analysis.identity import without_guidance
from plyforge.dsl.analysis.symbolic import Bindings, SymbolicEvaluator
from plyforge.dsl.analysis.terms import (
    Form,
    Number,
    Term,
    Terms,
    TooHardError,
    as_sum,
    bounds,
    is_whole,
)
from plyforge.dsl.typed import rules as r
from plyforge.dsl.typed.expr import ENDING, HOLDERS, MOVER, Expr, Type, walk

Weights: TypeAlias = dict[Element | None, tuple[int, int]]
"""Each number's weights in a lower and in an upper bound. Those of None are the constants."""
_Changes: TypeAlias = dict[Element, Number]

_ALLOWANCE = 1_500_000
_MOST_NUMBERS = 64
_MOST_VALUES_TRIED = 128


def payoff_bounds(rules: r.Rules, scores: Mapping[Element, int]) -> Weights:
    """Of the first player, in any game from a position on. Empty if nothing is proved."""
    fields = rules.outline.fields
    if not scores or rules.outline.properties.chance or rules.round:
        return {}
    if any(part.holds == "cells" for part in fields):
        return {}
    if sum(part.length for part in fields) > _MOST_NUMBERS:
        return {}
    board = rules.outline.board
    evaluator = SymbolicEvaluator(Terms(_ALLOWANCE), range(board.size if board else 0))
    try:
        return _Proof(rules, scores, evaluator).weights()
    except (TooHardError, RecursionError, ZeroDivisionError):
        return {}


class _UndecidedError(Exception):
    """A value depends on the position in a way that calls for cases."""

    def __init__(self, term: Term) -> None:
        self.term = term


@attrs.frozen
class _Way:
    """One case of a move, part of the way through. Its numbers are linear in the unknowns."""

    left: r.Block
    before: Bindings
    now: Bindings


@attrs.frozen
class _Proof:
    rules: r.Rules
    scores: Mapping[Element, int]
    evaluator: SymbolicEvaluator

    @property
    def terms(self) -> Terms:
        return self.evaluator.terms

    def weights(self) -> Weights:
        fields = self.rules.outline.fields
        position = self.evaluator.unknown_position(fields)
        unknowns = {one for part in fields for one in position[part]}
        factors, constants = [0, *self.scores.values()], []
        for payoff in final_payoffs(self.rules, self.evaluator, position):
            parts, constant = as_sum(payoff)
            if not parts.keys() <= unknowns or not all(map(is_whole, [constant, *parts.values()])):
                return {}
            factors += map(int, parts.values())
            constants.append(int(constant))
        cases = list(self._cases_of_play(position))
        pot = next((pot for pot in self._pots() if self._holds_all_gains(pot, cases)), None)
        if pot is None:
            return {}
        return {
            **{element: (weight, weight) for element, weight in self.scores.items()},
            **dict.fromkeys(pot, (min(factors), max(factors))),
            None: (min(constants), max(constants)),
        }

    def _pots(self) -> Iterator[list[Element]]:
        fields, payoff = self.rules.outline.fields, self.rules.players[0].payoff
        for further in (None, *(part for part in fields if part not in payoff.reads)):
            chosen = [part for part in fields if part in payoff.reads or part is further]
            every = [(part, at) for part in chosen for at in range(part.length)]
            pot = [element for element in every if element not in self.scores]
            if all(part.low >= 0 for part, _ in pot):
                yield pot

    def _cases_of_play(self, position: Bindings) -> Iterator[tuple[_Changes, bool]]:
        """Each with whether it is a move's, and not a `settle`'s."""
        for seat, player in enumerate(self.rules.players):
            start = {**position, MOVER: (seat,), ENDING: (0,), HOLDERS: (0,)}
            yield from ((changes, False) for changes in self._changes(player.settle, start))
            for move in player.moves:
                body = without_guidance(move.body)
                yield from ((changes, True) for changes in self._changes(body, start))

    def _holds_all_gains(
        self, pot: Sequence[Element], cases: Sequence[tuple[_Changes, bool]]
    ) -> bool:
        """The game must end too, as it does if each move shrinks the pot or shifts it along."""
        ways_along = [pot, pot[::-1]]
        for changes, is_move in cases:
            gains = [changes[score] for score in self.scores]
            growth = self.terms.linear((changes[element], 1) for element in pot)
            total = self.terms.linear((change, 1) for change in (growth, *gains))
            if bounds(total)[1] > 0 or any(bounds(gain)[0] < 0 for gain in gains):
                return False
            if bounds(growth)[1] == 0 and (is_move or any(changes[one] != 0 for one in pot)):
                ways_along = [way for way in ways_along if _first_falls(changes, way)]
        return bool(ways_along) or not self.rules.outline.properties.can_cycle

    def _changes(self, block: r.Block, position: Bindings) -> Iterator[_Changes]:
        """For each case of a block, what it adds to each number."""
        if any(node.type is Type.REAL for node in walk(*r.all_expressions(block))):
            raise TooHardError  # Terms take reals as exact, and play rounds them.
        waiting = [_Way(block, position, position)]
        while waiting:
            way = waiting.pop()
            self.terms.spend(1)
            if not way.left:
                yield {
                    (part, at): self.terms.subtract(new, old)
                    for part in self.rules.outline.fields
                    for at, (new, old) in enumerate(
                        zip(way.now[part], way.before[part], strict=True)
                    )
                }
                continue
            try:
                waiting += self._after_a_statement(way)
            except _UndecidedError as undecided:
                waiting += self._cases(way, undecided.term)

    def _after_a_statement(self, way: _Way) -> list[_Way]:
        statement, rest, now = way.left[0], way.left[1:], way.now
        match statement:
            case r.Bind(local, value):
                now = {**now, local: self._linear(value, now)}
            case r.Store(part, index, value):
                at, elements = self._fixed(index, now), list(now[part])
                if not 0 <= at < len(elements):
                    return []  # No search goes on after a fault.
                elements[at] = self._linear(value, now)
                now = {**now, part: tuple(elements)}
            case r.If(condition, then, otherwise):
                rest = (then if self._holds(condition, now) else otherwise) + rest
            case r.Loop(condition, body):
                rest = body + way.left if self._holds(condition, now) else rest
            case r.Require(condition) | r.Pick(binders=(), condition=condition):
                if not self._holds(condition, now):
                    return []
            case r.Pick(binders=(first, *others)) if first.local.type is Type.INT:
                low, high = (self._fixed(end, now) for end in first.bounds)
                self.terms.spend(max(high - low, 0))
                rest = (attrs.evolve(statement, binders=tuple(others)), *rest)
                return [
                    _Way(rest, way.before, {**now, first.local: n}) for n in range(low, high + 1)
                ]
            case r.Next() | r.Say() | r.Hint() | r.Minimize():
                pass
            case _:
                raise TooHardError
        return [_Way(rest, way.before, now)]

    def _linear(self, node: Expr, now: Bindings) -> Number:
        value: Number = self.evaluator.value(node, now)
        if not isinstance(value, Term | int):
            raise TooHardError
        if any(part.form is not Form.UNKNOWN for part in as_sum(value)[0]):
            assert isinstance(value, Term)
            raise _UndecidedError(value)
        return value

    def _fixed(self, node: Expr, now: Bindings) -> int:
        return _decided(self._linear(node, now))

    def _holds(self, condition: Expr, now: Bindings) -> bool:
        return bool(_decided(self.evaluator.condition(condition, now)))

    def _cases(self, way: _Way, undecided: Term) -> list[_Way]:
        """The same statement again, for each part of one unknown's range."""
        unknown, threshold = _crux(undecided)
        if not any(unknown in values for values in way.before.values()):
            raise TooHardError  # It stands for a question about the whole game.
        low, high = int(unknown.low), int(unknown.high)
        if threshold is not None:
            starts = sorted({low, threshold, threshold + 1, high + 1})
        elif high - low < _MOST_VALUES_TRIED:
            starts = list(range(low, high + 2))
        else:
            raise TooHardError
        cases = (self.terms.unknown((unknown, a, b), a, b - 1) for a, b in pairwise(starts))
        return [
            _Way(way.left, *(self._with(one, unknown, case) for one in (way.before, way.now)))
            for case in cases
        ]

    def _with(self, bindings: Bindings, old: Term, new: Number) -> Bindings:
        def changed(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(changed, value))
            factor = as_sum(value)[0].get(old)
            return (
                self.terms.linear([(value, 1), (old, -factor), (new, factor)]) if factor else value
            )

        return {name: changed(value) for name, value in bindings.items()}


def _decided(value: Number) -> int:
    if isinstance(value, Term):
        raise _UndecidedError(value)
    return int(value)


def _crux(term: Term) -> tuple[Term, int | None]:
    """An unknown that a term turns on, and the value that it is compared with, if just one."""
    if term.form is Form.UNKNOWN:
        return term, None
    parts = sorted((one for one in term.parts if isinstance(one, Term)), key=lambda one: one.serial)
    inner = next((part for part in parts if part.form is not Form.UNKNOWN), None)
    if inner is not None:
        return _crux(inner)
    return parts[0], term.data[0] // 1 if term.form is Form.SIGN else None


def _first_falls(changes: _Changes, order: Sequence[Element]) -> bool:
    """Whether the numbers, read in this order, are lexicographically less than before."""
    greatest = (bounds(changes[element])[1] for element in order)
    return next((change < 0 for change in greatest if change), False)
