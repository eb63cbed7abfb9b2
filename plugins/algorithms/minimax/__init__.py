"""Minimax and expectimax: the plain references that the other searches are held to."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import attrs

from plyforge import GAME_LENGTH, Algorithm, Result, Task, hookimpl
from plyforge.plugins.algorithms.minimax.walk import Endless, Halted, Walk, plies_of

if TYPE_CHECKING:
    from plyforge.plugins.algorithms.minimax.walk import Line

_MAX_N = "Each player maximises their own value (max-n), and takes the first of equal moves."
_ENDLESS = f"A line ran past the limit of {GAME_LENGTH:,} moves, so the search stopped."


class Expectimax(Algorithm):
    """Every line to the depth, averaging at chance nodes; max-n unless the game is a duel."""

    name = "expectimax"
    finds_all_best = True
    finds_distance = True
    traces = True

    def objection(self, task: Task) -> str | None:
        if task.distance and task.game.properties.chance:
            return "chance leaves the distance to the end open"
        if task.distance and _is_max_n(task):
            return "a distance needs one winner and one loser"
        return None

    def preference(self, task: Task) -> int:
        return 1

    def search(self, task: Task) -> Result:
        walk = Walk(task, _is_max_n(task))
        notes: tuple[str, ...] = (_MAX_N,) if _is_max_n(task) else ()
        result = recorded = None
        try:
            for depth in _passes(task):
                if task.trace is not None:
                    task.trace.restart()
                result = attrs.evolve(_finished(task, walk, depth), notes=notes)
                recorded = task.trace and (task.trace.root, task.trace.time, task.trace.overflowed)
                task.report(result)
                if result.exact and not (task.all_best and walk.met_horizon):
                    break
        except Endless:
            notes += (_ENDLESS,)
        except Halted:
            pass
        if task.trace and recorded:  # The pass that the result is from, not one cut short.
            task.trace.root, task.trace.time, task.trace.overflowed = recorded
        result = result or _unfinished(task, walk)
        return attrs.evolve(result, nodes=walk.nodes, leaves=walk.leaves, notes=notes)


class Minimax(Expectimax):
    """Every line to the depth, with nothing pruned; max-n unless the game is a duel."""

    name = "minimax"

    def objection(self, task: Task) -> str | None:
        if task.game.properties.chance:
            return "it does not average over chance, as expectimax does"
        return super().objection(task)

    def preference(self, task: Task) -> int:
        return 2


def _is_max_n(task: Task) -> bool:
    return task.game.properties.players > 1 and not task.game.properties.zero_sum


def _passes(task: Task) -> Iterable[int | None]:
    if task.budget.depth is not None or task.solving or task.game.properties.is_tree:
        return [task.budget.depth]
    return range(1, GAME_LENGTH + 1)


def _finished(task: Task, walk: Walk, depth: int | None) -> Result:
    value, haste = walk.run(depth)
    value = value[0] if _is_max_n(task) else value
    pv = _line(task, walk)
    exact = not walk.met_horizon or _is_decided(task, value)
    return Result(
        value=value,
        move=pv[0] if pv else None,
        pv=pv,
        depth=walk.deepest if depth is None else depth,
        nodes=walk.nodes,
        leaves=walk.leaves,
        exact=exact,
        best_moves=_best_moves(task, walk) if task.all_best else None,
        plies=(plies_of(haste) if haste else len(pv)) if task.distance and exact else None,
    )


def _unfinished(task: Task, walk: Walk) -> Result:
    """The position's own score, and the best of the moves that were searched in full."""
    state, pv = task.state, _line(task, walk)[:1]
    value = None
    if state.over or not task.game.properties.is_tree:
        value = (task.domain.lift if state.over else task.domain.estimate)(task.evaluator(state))
    return Result(
        value=value,
        move=pv[0] if pv else None,
        pv=pv,
        exact=state.over,
        best_moves=pv if task.all_best else None,
    )


def _is_decided(task: Task, value: Any) -> bool:
    """Whether the value is one that only finished positions can yield."""
    if _is_max_n(task):
        return False
    if task.domain.is_settled(value):
        return True
    known, domain = task.evaluator.evaluation, task.domain
    if task.game.properties.chance or not isinstance(value, float):
        return False
    if known.kind != "number" or (known.win is None and not task.evaluator.is_payoffs):
        return False
    extremes = (known.low, known.high) if known.win is None else (-known.win, known.win)
    return value in extremes and value != 0 and domain.lift(value) == value


def _line(task: Task, walk: Walk) -> tuple[str, ...]:
    state = task.state
    if state.seat is None:
        return ()
    if not walk.choices:
        return state.moves[:1]
    best = walk.choices[0]
    for choice in walk.choices[1:]:
        if walk.prefers(state.seat, *choice[:2], *best[:2]):
            best = choice
    return state.line(_codes(best[2]))


def _codes(line: Line) -> Iterator[int]:
    while line is not None:
        code, line = line
        yield code


def _best_moves(task: Task, walk: Walk) -> tuple[str, ...]:
    state, seat = task.state, task.state.seat
    if seat is None or not walk.choices:
        return () if seat is None else state.moves
    values = [value for value, _, _ in walk.choices]
    # Scores may cancel to nearly 0, but a domain's own values may be tiny and still differ.
    near_zero = 1e-15 if walk.as_they_are else 0

    def beats(a: Any, b: Any) -> bool:
        own = (a[seat], b[seat]) if _is_max_n(task) else (a, b)
        # Two means that are equal may round apart.
        rounded = task.game.properties.chance and isinstance(own[0], float)
        tied = rounded and math.isclose(*own, rel_tol=1e-12, abs_tol=near_zero)
        return not tied and walk.prefers(seat, a, 0, b, 0)

    distinct = set(values)
    unbeaten = {value for value in distinct if not any(beats(other, value) for other in distinct)}
    return tuple(move for move, value in zip(state.moves, values, strict=True) if value in unbeaten)


@hookimpl
def plyforge_algorithms() -> list[type[Algorithm]]:
    return [Minimax, Expectimax]
