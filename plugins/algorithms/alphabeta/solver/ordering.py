"""The weights by which the solver orders moves. ranking.pxi applies them."""

from __future__ import annotations

import attrs

from plyforge import Evaluator, Task

# The nodes to a move, in a position's usual subtree, from which a term is worked out.
EVERYWHERE, HIGH_UP, FAR_UP = 4, 15, 80


@attrs.frozen
class Term:
    weight: float = 0
    least_nodes: int = EVERYWHERE


USUAL = {"mobility": Term(6), "evaluation": Term(5), "learnt": Term(7)}


@attrs.frozen(kw_only=True)
class Ordering:
    success: float = 4
    """Of a move's success rate, which the patterns join. With 0, the hints order moves alone."""
    hints: float = 0
    """With 0 the hints lead, and the rest breaks their ties."""
    mobility: Term = USUAL["mobility"]
    """Against the logarithm of the replies that a move leaves."""
    evaluation: Term = USUAL["evaluation"]
    learnt: Term = Term()
    """By self-play, or a plugin's evaluation that the solve was given."""


# What may do better than an author's hints alone.
BESIDE_HINTS = Ordering(mobility=Term(), evaluation=Term()), Ordering(hints=1)


def first_ordering(task: Task) -> Ordering:
    if "order" in task.hints:
        return Ordering(success=0, mobility=Term(), evaluation=Term())
    if task.evaluator.is_plugin:
        return Ordering(evaluation=Term(), learnt=USUAL["learnt"])
    return Ordering()


def file_evaluation(task: Task) -> Evaluator | None:
    """The first of numbers. In the interpreter it would be slow, and its faults would be raised."""
    game = task.game
    known = (one for one in game.outline.evaluations if one.kind == "number" and not one.is_cost)
    first = next(known, None)
    return game.evaluator(first.name) if first and game.backend == "native" else None
