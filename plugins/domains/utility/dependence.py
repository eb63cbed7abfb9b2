"""Whether the best move depends on utilities that the preferences leave open.

Trying the ends of each range would miss a move that is best only in between. So the searched
tree is written as one expression in the unknown utilities, and a mixed-integer program looks
for the utilities at which another move leads by the most.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import attrs

from plyforge import Result, State, Task, require_extra
from plyforge.plugins.domains.utility.preferences import Derived

MOST_POSITIONS = 20_000
_MOST_LEVELS = 200
_MOST_SECONDS = 2
_TOLERANCE = 1e-5
Node: TypeAlias = tuple[Literal["max", "min", "mean"], tuple[tuple[int, float], ...]]
"""The children's numbers, each with its chance in a mean."""


class UndecidedError(Exception):
    """The tree is too large, or the time is up."""


@attrs.frozen
class Rival:
    move: str
    utilities: dict[str, float]


@attrs.define
class _Expression:
    """The outcomes take the first numbers, and then come the nodes, children first."""

    task: Task
    depth: float
    outcomes: dict[str, int]
    nodes: dict[Node, int] = attrs.field(factory=dict)
    _known: dict[tuple[bytes, float], int] = attrs.field(factory=dict)

    def add(self, state: State, level: int = 0) -> int:
        key = state.key, self.depth - (state.ply - self.task.state.ply)
        if key not in self._known:
            if len(self._known) > MOST_POSITIONS or level > _MOST_LEVELS or self.task.stop:
                raise UndecidedError
            self._known[key] = self._expand(state, key[1], level)
        return self._known[key]

    def _expand(self, state: State, depth: float, level: int) -> int:
        if state.over or (depth <= 0 and not _ends_the_last_move(state)):
            return self.outcomes[str(self.task.evaluator(state))]
        children = [self.add(state.play(move), level + 1) for move in state.moves]
        if not state.is_chance:
            return self.choice(state.seat, children)
        chances = dict.fromkeys(sorted(children), 0.0)
        for child, chance in zip(children, state.chances.values(), strict=True):
            chances[child] += float(chance)
        return self._number(("mean", tuple(chances.items())))

    def choice(self, seat: int | None, children: Sequence[int]) -> int:
        picks_least = seat != 0 and self.task.game.properties.zero_sum
        return self._number(
            ("min" if picks_least else "max", tuple((c, 1.0) for c in sorted(set(children))))
        )

    def _number(self, node: Node) -> int:
        if len(node[1]) == 1:
            return node[1][0][0]
        return self.nodes.setdefault(node, len(self.outcomes) + len(self.nodes))

    def values(self, utilities: Sequence[float]) -> list[float]:
        found = list(utilities)
        for kind, children in self.nodes:
            terms = [chance * found[child] for child, chance in children]
            found.append(
                max(terms) if kind == "max" else min(terms) if kind == "min" else sum(terms)
            )
        return found


def _ends_the_last_move(state: State) -> bool:
    """Chance takes no depth, but a roll that opens the next move lies past the horizon."""
    return state.is_chance and (state.mid_move or not state.play(state.moves[0]).mid_move)


def find_rival(task: Task, result: Result, derived: Derived) -> Rival | None:
    """A move that beats the chosen one under some fitting utilities, or None if none can."""
    state, names, known = task.state, list(derived.utilities), task.game.properties
    if result.move is None or len(state.moves) == 1:
        return None
    if result.nodes > MOST_POSITIONS or (known.players > 1 and not known.zero_sum):
        raise UndecidedError
    to_the_end = task.budget.depth is None and (task.solving or known.is_tree)
    expression = _Expression(
        task, math.inf if to_the_end else result.depth, {name: n for n, name in enumerate(names)}
    )
    others = {move: expression.add(state.play(move)) for move in state.moves}
    chosen = others.pop(result.move)
    best_other = expression.choice(state.seat, list(others.values()))
    sign = 1 if state.seat == 0 else -1
    # A sampling or selective search has another tree behind its value.
    worth = expression.values([float(u) for u in derived.utilities.values()])[chosen]
    if result.value is None or abs(worth - result.value) > _TOLERANCE:
        raise UndecidedError
    if best_other == chosen:
        return None
    point = _widest_lead(expression, derived, *(best_other, chosen)[::sign])
    if point is None:
        return None
    scaled = [(u - min(point)) / (max(point) - min(point)) for u in point]
    values = expression.values(scaled)
    return Rival(
        max(others, key=lambda move: sign * values[others[move]]),
        {name: round(u, 6) + 0.0 for name, u in zip(names, scaled, strict=True)},
    )


def _widest_lead(
    expression: _Expression, derived: Derived, ahead: int, behind: int
) -> list[float] | None:
    """Unknowns, all in [0, 1]: each number's value, then a switch for each child of a choice."""
    count = len(expression.outcomes)
    size = switches = count + len(expression.nodes)
    rows: list[tuple[dict[int, float], float, float]] = [
        (dict(enumerate(row.dense(count))), 0, 0 if row.is_equation else math.inf)
        for row in derived.rows
    ]
    for (kind, children), own in expression.nodes.items():
        if kind == "mean":
            rows.append(({**dict(children), own: -1}, 0, 0))
            continue
        sign, first = 1 if kind == "max" else -1, size
        for child, _ in children:
            # The node is beyond every child, and equals the one whose switch is on.
            rows.append(({own: sign, child: -sign}, 0, math.inf))
            rows.append(({own: sign, child: -sign, size: 1}, -math.inf, 1))
            size += 1
        rows.append((dict.fromkeys(range(first, size), 1), 1, 1))
    costs = [(at == behind) - (at == ahead) for at in range(size)]
    found = _solve(costs, rows, [at >= switches for at in range(size)])
    if found.x is not None and -found.fun > _TOLERANCE:
        return [float(u) for u in found.x[:count]]
    if not found.success:
        raise UndecidedError
    return None


def _solve(
    costs: Sequence[float],
    rows: Sequence[tuple[dict[int, float], float, float]],
    whole: Sequence[bool],
) -> Any:
    optimize = require_extra("scipy.optimize", "utility")
    matrix = require_extra("scipy.sparse", "utility").dok_array((len(rows) + 1, len(costs)))
    for number, (weights, _, _) in enumerate(rows):
        for at, weight in weights.items():
            matrix[number, at] = weight
    lows, highs = ([*(row[side] for row in rows), 0] for side in (1, 2))
    return optimize.milp(
        costs,
        integrality=whole,
        bounds=(0, 1),
        constraints=optimize.LinearConstraint(matrix.tocsr(), lows, highs),
        options={"time_limit": _MOST_SECONDS, "presolve": False},
    )
