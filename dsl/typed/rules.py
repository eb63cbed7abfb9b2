"""Typed rules: the checked game, with parameters fixed, `def`s inlined and one copy per player."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import attrs

from plyforge.dsl.errors import Span
from plyforge.dsl.model.outline import Field, Outline, PieceKind
from plyforge.dsl.typed.expr import Expr, Local


@attrs.frozen(eq=False)
class Bind:
    local: Local
    value: Expr


@attrs.frozen(eq=False)
class Store:
    """A value out of range is clamped, and is a fault only if the move is really made."""

    field: Field
    index: Expr
    value: Expr
    excess: int


@attrs.frozen(eq=False)
class Put:
    """Replaces whatever is on the cells; with no kind, by nothing."""

    cells: Expr
    kind: PieceKind | None
    owner: int | None


@attrs.frozen(eq=False)
class Carry:
    origin: Expr
    target: Expr


@attrs.frozen(eq=False)
class If:
    condition: Expr
    then: Block
    otherwise: Block = ()


@attrs.frozen(eq=False)
class Loop:
    """The checker has made sure that the condition stops holding."""

    condition: Expr
    body: Block
    most: int


@attrs.frozen(eq=False)
class Binder:
    local: Local
    bounds: tuple[Expr, ...]
    """A set of cells, or the two ends of a range."""
    shift: int
    width: int
    """With `shift`: where the cell's number, or the number less its least, stands in a code."""


@attrs.frozen(eq=False)
class Pick:
    """One step. A pick that binds nothing is the choice of the move itself, and is passed over
    once a step has been taken. Every way through a move picks before it changes anything."""

    block: int
    binders: tuple[Binder, ...]
    condition: Expr
    weight: Expr | None = None
    """Present exactly when chance picks."""


@attrs.frozen(eq=False)
class Require:
    condition: Expr
    span: Span


@attrs.frozen(eq=False)
class Say:
    phrase: int
    value: Expr


@attrs.frozen(eq=False)
class Next:
    player: Expr


@attrs.frozen(eq=False)
class Forget:
    pass


@attrs.frozen(eq=False)
class Minimize:
    value: Expr


@attrs.frozen(eq=False)
class Hint:
    kind: str
    value: Expr


@attrs.frozen(eq=False)
class Tell:
    """Enters a value in the records of some players. Too many are a fault, as with `Store`."""

    audience: Expr
    """A bit for each seat."""
    phrase: int
    value: Expr
    excess: int


Effect: TypeAlias = Store | Put | Carry | Next | Forget | Tell
Statement: TypeAlias = Effect | Bind | If | Loop | Pick | Require | Say | Minimize | Hint
Block: TypeAlias = tuple[Statement, ...]


@attrs.frozen(eq=False)
class Move:
    name: str
    body: Block
    distinct: bool
    due: Expr | None
    """For a move that chance makes: when it does."""


@attrs.frozen(eq=False)
class PlayerRules:
    moves: tuple[Move, ...]
    start: Block
    settle: Block
    refusals: tuple[Expr, ...]
    endings: tuple[Expr, ...]
    payoff: Expr
    evaluations: tuple[tuple[Expr, ...], ...]
    """Empty for the second player of a zero-sum game, who reads the first's negated."""
    view: tuple[tuple[Field, tuple[Expr, ...]], ...] = ()
    """Those fields of this player's view that are not as in the position, or 0."""


@attrs.frozen(eq=False)
class Round:
    """Moves that are made `together` only store their picks. These blocks do the rest."""

    takers: Expr
    """A bit for each seat that has such a move."""
    opening: Block
    """Runs when a player is about to move, and hands the turn to the first who takes part."""
    closing: Block
    """Runs after every move, and makes the round's changes once all have picked."""


@attrs.frozen(eq=False)
class Weights:
    """The parameters that were left open, which evaluations read as locals."""

    parameters: tuple[Local, ...]
    size: Local
    """The greatest size of an evaluation's estimates."""
    win: Local
    """What a win is worth, where that follows from the size."""
    estimates: tuple[tuple[Expr, ...], ...]
    """For each evaluation, every number that it can give an unfinished position."""

    @property
    def locals(self) -> tuple[Local, ...]:
        return (self.size, self.win, *self.parameters)


@attrs.frozen(eq=False)
class Rules:
    outline: Outline
    initial: Block
    players: tuple[PlayerRules, ...]
    marks: tuple[tuple[Field, ...], ...]
    """The parts of a position that each `seen` compares."""
    key_fields: tuple[Field, ...]
    evaluation_spans: tuple[Span, ...]
    settle_span: Span | None = None
    clocks: tuple[Field, ...] = ()
    """In a game with history, the key fields that a loose key leaves out."""
    orders_history: bool = False
    """A rule asks `ago`, so the order of the earlier positions matters."""
    in_check: tuple[Expr, ...] = ()
    """By player, when the notation writes a check. No compiled code holds it."""
    weights: Weights | None = None
    round: Round | None = None


@attrs.frozen
class Reading:
    """A score or an alert of a `look` line."""

    name: str
    option: str
    by_seat: tuple[Expr, ...]


@attrs.frozen(eq=False)
class CaptionedRules(Rules):
    """It lives here, so that rules come from the cache without an import of the checker."""

    readings: tuple[Reading, ...] = ()


ENGINE_FAULTS = ("stuck", "moves", "steps", "look_ahead", "rolls", "history", "dead_end")
"""The faults that belong to no one expression come first in `Outline.faults`, in this order."""


def statements(block: Block) -> Iterator[Statement]:
    """Every statement, however deep."""
    for statement in block:
        yield statement
        if isinstance(statement, If):
            yield from statements(statement.then + statement.otherwise)
        elif isinstance(statement, Loop):
            yield from statements(statement.body)


def contains(block: Block, *kinds: type) -> bool:
    return any(isinstance(statement, kinds) for statement in statements(block))


def expressions(statement: Statement) -> list[Expr]:
    """Those that the statement itself evaluates."""
    found = [part for part in attrs.astuple(statement, recurse=False) if isinstance(part, Expr)]
    if isinstance(statement, Pick):
        found += [bound for binder in statement.binders for bound in binder.bounds]
    return found


def all_expressions(block: Block) -> list[Expr]:
    return [node for statement in statements(block) for node in expressions(statement)]


def is_preliminary(statement: Statement) -> bool:
    """Whether it may come before a move's first pick without being a step of its own."""
    if isinstance(statement, If):
        return all(map(is_preliminary, statement.then + statement.otherwise))
    return isinstance(statement, Bind | Require | Say | Hint)


def planes_set(put: Put, outline: Outline) -> list[Field]:
    """The piece fields that gain the cells. All the others lose them."""
    side = [] if put.owner is None else [outline.sides[put.owner]]
    return side + ([put.kind.field] if put.kind and put.kind.field else [])
