"""Finding the scores that only accumulate: numbers that play adds to, and only the payoff reads.

Two positions that differ in nothing else have the same moves for ever, so if the payoff is linear
in those numbers, their values differ by a known amount.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from plyforge.dsl.analysis.identity import without_guidance
from plyforge.dsl.analysis.symbolic import Bindings, SymbolicEvaluator
from plyforge.dsl.analysis.terms import Number, Term, Terms, TooHardError
from plyforge.dsl.model.outline import Field
from plyforge.dsl.typed import algebra
from plyforge.dsl.typed import rules as r
from plyforge.dsl.typed.expr import ENDING, FALSE, HOLDERS, MOVER, Expr, Local, Type, const, field
from plyforge.dsl.typed.operations import Op
from plyforge.dsl.typed.rewrite import substitute

Element: TypeAlias = tuple[Field, int]
_Guards: TypeAlias = tuple[Expr, ...]
"""The conditions that hold wherever an expression is worked out."""

_ALLOWANCE = 100_000
_MOST_ELEMENTS = 64
_MOST_VALUES_TRIED = 64


def accumulating_scores(rules: r.Rules) -> dict[Element, int]:
    """For each, what one more of it adds to the first player's payoff, however the game ends."""
    numbers = [
        part
        for part in rules.outline.variables
        if part.holds == "number"
        and part in rules.players[0].payoff.reads
        and part.length <= _MOST_ELEMENTS
        and all(dimension.over != "cell" for dimension in part.dimensions)
    ]
    if rules.marks or not numbers:
        return {}
    try:
        used = _Uses(numbers).in_play(rules)
        free = [(part, at) for part in numbers for at in range(part.length)]
        return dict(_weights(rules, [element for element in free if element not in used]))
    except (TooHardError, RecursionError):
        return {}


def final_payoffs(rules: r.Rules, evaluator: SymbolicEvaluator, position: Bindings) -> list[Number]:
    """The first player's, for each end rule and each mover."""
    ended = position | evaluator.unknown_position([HOLDERS])
    return [
        evaluator.value(rules.players[0].payoff, {**ended, ENDING: (rule + 1,), MOVER: (mover,)})
        for rule in range(len(rules.outline.endings))
        for mover in range(len(rules.players))
    ]


def _weights(rules: r.Rules, elements: Iterable[Element]) -> Iterator[tuple[Element, int]]:
    outline, terms = rules.outline, Terms(_ALLOWANCE)
    evaluator = SymbolicEvaluator(terms, range(outline.board.size if outline.board else 0))
    position = evaluator.unknown_position(outline.fields)
    usual = final_payoffs(rules, evaluator, position)
    for part, at in elements:
        more = tuple(terms.add(old, int(n == at)) for n, old in enumerate(position[part]))
        raised = final_payoffs(rules, evaluator, position | {part: more})
        gain, *others = set(map(terms.subtract, raised, usual))
        if not (others or isinstance(gain, Term)) and gain.denominator == 1:
            yield (part, at), int(gain)


class _Uses:
    """The elements of some fields that the rules may read, or change other than by adding."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self._fields = frozenset(fields)
        self._found: set[Element] = set()
        self._seen: set[tuple[Expr, _Guards]] = set()
        self._work = Terms(_ALLOWANCE)

    def in_play(self, rules: r.Rules) -> set[Element]:
        for player in rules.players:
            for node in (*player.endings, *(move.due for move in player.moves if move.due)):
                self._read(node, ())
            for block in (player.settle, *(move.body for move in player.moves)):
                self._run(without_guidance(block), ())
        return self._found

    def _run(self, block: r.Block, guards: _Guards) -> None:
        for statement in block:
            if isinstance(statement, r.Store):
                self._store(statement, guards)
                continue
            for node in r.expressions(statement):
                self._read(node, guards)
            if isinstance(statement, r.If):
                self._run(statement.then, (*guards, statement.condition))
                self._run(statement.otherwise, (*guards, algebra.negate(statement.condition)))
            elif isinstance(statement, r.Loop):
                self._run(statement.body, guards)

    def _store(self, store: r.Store, guards: _Guards) -> None:
        old, summands = field(store.field, store.index), list(_summands(store.value, 1))
        if (old, 1) in summands:
            summands.remove((old, 1))
            self._read(store.index, guards)
        else:
            self._read(old, guards)
        for node, _ in summands:
            self._read(node, guards)

    def _read(self, node: Expr, guards: _Guards) -> None:
        if self._fields.isdisjoint(node.reads) or (node, guards) in self._seen:
            return
        self._seen.add((node, guards))
        self._work.spend(1)
        if node.op == Op.COND:
            test, then, otherwise = node.args
            self._read(test, guards)
            self._read(then, (*guards, test))
            self._read(otherwise, (*guards, algebra.negate(test)))
            return
        if node.op == Op.FIELD and node.value in self._fields:
            self._found.update((node.value, at) for at in self._indices(node.args[0], guards))
        for part in node.args:
            self._read(part, guards)

    def _indices(self, index: Expr, guards: _Guards) -> Iterator[int]:
        """An index that follows from one fixed local is tried with each value that is possible."""
        cases = [index]
        match list(index.reads):
            case [Local(type=Type.INT, mutable=False) as name] if (
                name.high - name.low < _MOST_VALUES_TRIED
            ):
                self._work.spend((name.high - name.low) * (1 + len(guards)))
                tried = ({name: const(value)} for value in range(name.low, name.high + 1))
                cases = [
                    substitute(index, given)
                    for given in tried
                    if all(substitute(guard, given) is not FALSE for guard in guards)
                ]
        for case in cases:
            yield from range(max(case.low, 0), min(case.high + 1, _MOST_ELEMENTS))


def _summands(node: Expr, sign: int) -> Iterator[tuple[Expr, int]]:
    if node.op in (Op.ADD, Op.SUB):
        yield from _summands(node.args[0], sign)
        yield from _summands(node.args[1], sign if node.op == Op.ADD else -sign)
    else:
        yield node, sign
