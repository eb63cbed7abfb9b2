"""Proving that a mapping of the board leaves a game as it is.

The rules are run on an unknown position twice, the second time with the cells relabelled by the
mapping. If both runs come to the same moves, results and payoffs, the mapping is a symmetry.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import attrs

from plyforge.dsl.analysis.identity import without_guidance
from plyforge.dsl.analysis.symbolic import Bindings, Cells, SymbolicEvaluator
from plyforge.dsl.analysis.terms import Number, Terms, TooHardError
from plyforge.dsl.model.outline import Field
from plyforge.dsl.typed import rules as r
from plyforge.dsl.typed.expr import ENDING, HOLDERS, MOVER, Expr, Local, Type, walk
from plyforge.dsl.typed.operations import Op

_ALLOWANCE = 250_000
_MOST_SETS = 64

# What a move does apart from changing the position.
_LEGAL, _NEXT, _COST, _SCORE = (
    Local(name, Type.INT, 0, 0) for name in ("legal", "next", "cost", "score")
)
_FORGOT = Field("(forgot)", "bool", 0, 1)


Mapping: TypeAlias = tuple[int, ...]


def generated(generators: Sequence[Mapping]) -> Iterator[Mapping]:
    """Every mapping that these make in combination, the identity aside."""
    group = [tuple(sorted(first)) for first in generators[:1]]
    for known in group:
        for generator in generators:
            if (product := tuple(generator[cell] for cell in known)) not in group:
                group.append(product)
                yield product


def proved_symmetries(rules: r.Rules) -> list[Mapping]:
    """Those of the declared ones that are proved within a fixed allowance of work."""
    return _proved(rules, rules.outline.symmetries, _ALLOWANCE)


def proved_among(rules: r.Rules, mappings: Sequence[Mapping], patient: bool) -> list[Mapping]:
    """As `proved_symmetries`, for a group that nobody declared, with less patience or with more."""
    allowance = _ALLOWANCE * 4 if patient else _ALLOWANCE // 4
    return _proved(rules, mappings, allowance) if has_images(rules) else []


def has_images(rules: r.Rules) -> bool:
    """Whether a mapping of the cells says what becomes of all that a key holds."""
    return all(map(_can_reflect, rules.key_fields)) and not rules.marks


def _can_reflect(part: Field) -> bool:
    on_cells = any(dimension.over == "cell" for dimension in part.dimensions)
    if part.holds == "cells":
        return not on_cells and part.length <= _MOST_SETS and not part.letters
    return not on_cells or len(part.dimensions) == 1


def _proved(rules: r.Rules, declared: Sequence[Mapping], allowance: int) -> list[Mapping]:
    if not declared or rules.outline.hiding:
        return []
    terms = Terms(allowance)
    generators: list[Mapping] = []
    with suppress(TooHardError, RecursionError):
        own = _Reading.under(rules, terms, sorted(declared[0])).summary()
        for mapping in declared:
            is_new = mapping not in generated(generators)
            if is_new and _Reading.under(rules, terms, mapping).summary() == own:
                generators.append(mapping)
    proved = set(generated(generators))
    return [mapping for mapping in declared if mapping in proved]


def _bag(items: Iterable[Hashable]) -> Hashable:
    return frozenset(Counter(items).items())


@attrs.frozen
class _Reading:
    rules: r.Rules
    evaluator: SymbolicEvaluator

    @classmethod
    def under(cls, rules: r.Rules, terms: Terms, labels: Sequence[int]) -> _Reading:
        return cls(rules, SymbolicEvaluator(terms, labels))

    @property
    def terms(self) -> Terms:
        return self.evaluator.terms

    def summary(self) -> list[Hashable]:
        """All that decides the value of a position."""
        rules = self.rules
        unknown = self.evaluator.unknown_position([*rules.outline.fields, ENDING, HOLDERS])
        found: list[Hashable] = [self._kept_fields(unknown)]
        verdicts, asked = self._verdicts(), self._moves_asked_about()
        for seat, player in enumerate(rules.players):
            position: Bindings = {**unknown, MOVER: (seat,), _FORGOT: (0,)}
            found += [self.evaluator.value(verdict, position) for verdict in verdicts]
            position |= {_LEGAL: 1, _NEXT: -1, _COST: 0, _SCORE: 0}
            found.append(_bag(self._ways(player.settle, position)))
            pooled: list[Hashable] = []
            for index, move in enumerate(player.moves):
                ways = self._ways(without_guidance(move.body), position)
                if move.due is not None:
                    found += [self.evaluator.condition(move.due, position), _bag(ways)]
                elif (seat, index) in asked or r.contains(move.body, r.Minimize):
                    found.append(_bag(ways))
                else:
                    # A mirror may turn one kind of move into another.
                    pooled += ways
            found.append(_bag(pooled))
        return found

    def _verdicts(self) -> list[Expr]:
        """End rules, payoffs, and the evaluations that score finished games in their own way."""
        found, evaluations = [], self.rules.outline.evaluations
        for player in self.rules.players:
            found += [*player.endings, player.payoff]
            for known, parts in zip(evaluations, player.evaluations, strict=False):
                if known.win is None and not known.is_cost:
                    found += parts
        return found

    def _moves_asked_about(self) -> set[tuple[int, int]]:
        roots = self._verdicts()
        for player in self.rules.players:
            roots += r.all_expressions(player.settle)
            for move in player.moves:
                roots += r.all_expressions(move.body)
                roots += [] if move.due is None else [move.due]
        return {node.value for node in walk(*roots) if node.op == Op.CAN}

    def _kept_fields(self, bindings: Bindings) -> Hashable:
        return tuple(bindings[part] for part in self.rules.key_fields)

    def _ways(self, block: r.Block, before: Bindings) -> Iterator[Hashable]:
        """For each way through a block: when it is legal, and what it leaves."""
        bindings = dict(before)
        for at, statement in enumerate(block):
            if bindings[_LEGAL] == 0:
                return
            if r.contains((statement,), r.Pick):
                yield from self._branches(statement, block[at + 1 :], bindings)
                return
            self._execute(statement, bindings)
        if bindings[_LEGAL] != 0:
            effects = (bindings[name] for name in (_LEGAL, _NEXT, _COST, _SCORE, _FORGOT))
            yield *effects, self._kept_fields(bindings)

    def _branches(self, fork: r.Statement, rest: r.Block, bindings: Bindings) -> Iterator[Hashable]:
        match fork:
            case r.Loop(condition, body, most):
                again = (*body, r.Loop(condition, body, most - 1)) if most else ()
                yield from self._branches(r.If(condition, again), rest, bindings)
            case r.If(condition, then, otherwise):
                holds = self.evaluator.condition(condition, bindings)
                yield from self._ways(then + rest, self._requiring(holds, bindings))
                fails = self.terms.negate(holds)
                yield from self._ways(otherwise + rest, self._requiring(fails, bindings))
            case r.Pick(weight=None):
                for option in self._options(fork, fork.binders, bindings):
                    yield from self._ways(rest, option)
            case r.Pick(weight=Expr() as weight):
                outcomes = (
                    (option[_LEGAL], self.evaluator.value(weight, option), self._all(rest, option))
                    for option in self._options(fork, fork.binders, bindings)
                )
                yield bindings[_LEGAL], _bag(outcomes)

    def _all(self, block: r.Block, bindings: Bindings) -> Hashable:
        return _bag(self._ways(block, bindings))

    def _options(
        self, pick: r.Pick, binders: tuple[r.Binder, ...], bindings: Bindings
    ) -> Iterator[Bindings]:
        if bindings[_LEGAL] == 0:
            return
        if not binders:
            option = self._requiring(self.evaluator.condition(pick.condition, bindings), bindings)
            if option[_LEGAL] != 0:
                yield option
            return
        for offered, item in self.evaluator.items(binders[0].bounds, bindings):
            bound = {**self._requiring(offered, bindings), binders[0].local: item}
            yield from self._options(pick, binders[1:], bound)

    def _requiring(self, bit: Number, bindings: Bindings) -> Bindings:
        return {**bindings, _LEGAL: self.terms.all_of([bindings[_LEGAL], bit])}

    def _execute(self, statement: r.Statement, bindings: Bindings) -> None:
        """Runs a statement that has no pick in it."""
        evaluator = self.evaluator

        def value(node: Expr) -> Any:
            return evaluator.value(node, bindings)

        match statement:
            case r.Bind(local, new):
                bindings[local] = value(new)
            case r.Store():
                self._store(statement, bindings)
            case r.Put(cells):
                gaining = r.planes_set(statement, self.rules.outline)
                where = value(cells)
                for plane in self.rules.outline.piece_fields:
                    self._write(plane, where, int(plane in gaining), bindings)
            case r.Carry(origin, target):
                self._carry(value(origin), value(target), bindings)
            case r.If(condition, then, otherwise):
                self._either(evaluator.condition(condition, bindings), then, otherwise, bindings)
            case r.Loop(condition, body, most):
                for _ in range(most):
                    if (goes_on := evaluator.condition(condition, bindings)) == 0:
                        break
                    self._either(goes_on, body, (), bindings)
            case r.Require(condition):
                bindings.update(self._requiring(evaluator.condition(condition, bindings), bindings))
            case r.Next(player):
                bindings[_NEXT] = value(player)
            case r.Forget():
                bindings[_FORGOT] = (1,)
            case r.Minimize(score):
                bindings[_SCORE] = value(score)
            case r.Hint(_, cost):
                # A move that gives no cost has one of 1, so giving one is counted too.
                more = self.terms.add(value(cost), self.terms.unknown("a cost was given", 0, 1))
                bindings[_COST] = self.terms.add(bindings[_COST], more)
            case r.Say():
                pass
            case _:
                raise TooHardError

    def _either(self, bit: Number, then: r.Block, otherwise: r.Block, bindings: Bindings) -> None:
        first, second = dict(bindings), dict(bindings)
        for block, own, ruled_out in ((then, first, bit == 0), (otherwise, second, bit == 1)):
            for statement in () if ruled_out else block:
                self._execute(statement, own)
        bindings.update(first | second)
        for name in first.keys() & second.keys():
            bindings[name] = self.evaluator.choose(bit, first[name], second[name])

    def _store(self, store: r.Store, bindings: Bindings) -> None:
        evaluator, elements = self.evaluator, list(bindings[store.field])
        new = evaluator.value(store.value, bindings)
        self.terms.spend(len(elements) // 8)
        for meant, at in evaluator.places(store.field, store.index, bindings):
            elements[at] = evaluator.choose(meant, new, elements[at])
        bindings[store.field] = tuple(elements)

    def _carry(self, origin: Cells, target: Cells, bindings: Bindings) -> None:
        for plane in self.rules.outline.piece_fields:
            carried = self.evaluator.intersection([origin, bindings[plane][0]])
            self._write(plane, origin, 0, bindings)
            self._write(plane, target, self.terms.any_of(carried.bits.values()), bindings)

    def _write(self, plane: Field, where: Cells, bit: Number, bindings: Bindings) -> None:
        bindings[plane] = (self.evaluator.with_bit(bindings[plane][0], where, bit),)
