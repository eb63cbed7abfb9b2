"""Reasoning about what can stand on a cell."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from plyforge.dsl import rules as r
from plyforge.dsl.expr import Expr, Type, local
from plyforge.dsl.outline import Field, Outline

Content = Collection[Field]
"""What stands on a cell, as the piece fields that hold the cell."""


def holds_for(among: Expr, content: Content, outline: Outline) -> bool | None:
    """Whether a cell with this content is in the set; None if that depends on more."""
    if among.op == "field" and among.value in outline.piece_fields:
        return among.value in content
    if among.is_const and outline.board and not outline.board.cells & ~among.value:
        return True
    if among.op not in ("outside", "union", "intersection"):
        return None
    answers = [holds_for(part, content, outline) for part in among.args]
    if among.op == "outside":
        return None if answers[0] is None else not answers[0]
    decisive = among.op == "union"
    return decisive if decisive in answers else None if None in answers else not decisive


def contents(outline: Outline) -> list[Content]:
    found: list[Content] = [()]
    for kind in outline.pieces:
        planes = [kind.field] if kind.field else []
        found += [planes] if kind.neutral else [[side, *planes] for side in outline.sides]
    return found


def are_all_own(among: Expr, seat: int, outline: Outline) -> bool:
    if among.type is not Type.SET or not outline.sides:
        return False
    others = (content for content in contents(outline) if outline.sides[seat] not in content)
    return all(holds_for(among, content, outline) is False for content in others)


def carriers(rules: r.Rules) -> dict[r.Carry, Field]:
    """The side that each carried piece belongs to, where that is known."""
    return {
        carry: rules.outline.sides[seat]
        for seat, player in enumerate(rules.players)
        for move in player.moves
        for carry in _carries_of_own_pieces(move, seat, rules.outline)
    }


def _carries_of_own_pieces(move: r.Move, seat: int, outline: Outline) -> Iterator[r.Carry]:
    """Those that start from a cell that was picked among the mover's, with no change since."""
    own: set[Expr] = set()
    for statement in r.statements(move.body):
        if isinstance(statement, r.Pick):
            own |= {
                local(b.local) for b in statement.binders if are_all_own(b.bounds[0], seat, outline)
            }
        elif isinstance(statement, r.Put | r.Carry | r.Loop):
            if isinstance(statement, r.Carry) and statement.origin in own:
                yield statement
            own.clear()
