"""A model less its weights: what it reads, which weights it has, and what their sum means."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any

import attrs

from plyforge import Cursor, Game, NativeEvaluation
from plyforge.plugins.learning.core import Judge, Reader, Weights
from plyforge.plugins.learning.slots import MOST_SYMBOLS, Coding, Slots

MOST_HIDDEN = 512
MOST_WEIGHTS = 2**27
_HASHED_BITS = 22


class Prior(IntEnum):
    NONE = 0
    VALUES = 1
    CAPTURES_BY_LANDING = 2
    CAPTURES_BY_PLAY = 3


def _whole(values: Iterable[Any]) -> tuple[int, ...]:
    return tuple(int(value) for value in values)


def _rows(rows: Iterable[Iterable[Any]]) -> tuple[tuple[int, ...], ...]:
    return tuple(map(_whole, rows))


def _tables(tables: Iterable[Iterable[Iterable[Any]]]) -> tuple[tuple[tuple[int, ...], ...], ...]:
    return tuple(map(_rows, tables))


@attrs.frozen
class View:
    """How the model reads a position with one seat to move."""

    cells: tuple[int, ...] = attrs.field(converter=_whole)
    """Where each cell goes."""
    shift: int = attrs.field(default=0, converter=int)
    """What is added to each seat."""


def _views(views: Iterable[View | Mapping[str, Any]]) -> tuple[View, ...]:
    return tuple(view if isinstance(view, View) else View(**view) for view in views)


def _codings(codings: Mapping[Any, Any]) -> dict[int, Coding]:
    return {int(number): Coding(coding) for number, coding in codings.items()}


@attrs.frozen(kw_only=True)
class Design:
    """It names slots and cells by their order in the rules, so no compiler can outdate it."""

    recipe: str = attrs.field(converter=str)
    codings: dict[int, Coding] = attrs.field(converter=_codings)
    views: tuple[View, ...] = attrs.field(converter=_views)
    symmetries: tuple[tuple[int, ...], ...] = attrs.field(default=(), converter=_rows)
    """The mappings of the cells that leave the game as it is, the identity among them."""
    outputs: int = attrs.field(converter=int)
    """1 if the mover's value gives everyone's. Otherwise one for each seat, from the mover on."""
    blocks: tuple[int, ...] = attrs.field(converter=_whole)
    """By mover, then by output: which copy of the weights it uses."""
    tables: tuple[tuple[tuple[int, ...], ...], ...] = attrs.field(converter=_tables)
    """For each table, the tuples of slots that share it."""
    hidden: int = attrs.field(default=0, converter=int)
    linear: bool = attrs.field(default=False, converter=bool)
    """The value is the sum and the score so far. Otherwise it is the sum's tanh."""
    by_sign: bool = attrs.field(default=False, converter=bool)
    """Only who wins counts, and not by how much."""
    centre: float = attrs.field(default=0, converter=float)
    scale: float = attrs.field(default=1, converter=float)
    has_chance: bool = attrs.field(default=False, converter=bool)
    afterstates: bool = attrs.field(default=False, converter=bool)
    ending: int = attrs.field(default=0, converter=int)
    lead_step: float = attrs.field(default=1, converter=float)
    """The score that counts as one."""
    mobility: float = attrs.field(default=0, converter=float)
    captures: Prior = attrs.field(default=Prior.NONE, converter=Prior)
    piece_values: tuple[int, ...] = attrs.field(default=(), converter=_whole)
    """By symbol, in hundredths, for ordering captures."""

    def check(self, game: Game, slots: Slots) -> None:
        """Raises `ValueError` unless native code can rely on every number here."""
        players, cells = len(game.players), list(range(len(slots.layout.cells)))
        mappings = (*self.symmetries, *(view.cells for view in self.views))
        every = range(len(slots.every))
        sound = (
            len(self.views) == players
            and all(sorted(mapping) == cells for mapping in mappings)
            and all(0 <= view.shift < players for view in self.views)
            and self.outputs in (1, players)
            and len(self.blocks) == players * self.outputs
            and all(0 <= block < players**2 for block in self.blocks)
            and all(table and len(set(map(len, table))) == 1 for table in self.tables)
            and all(slot in every for table in self.tables for row in table for slot in row)
            and self.hidden in range(0, MOST_HIDDEN + 1, 64)
            and 0 <= self.ending <= len(game.outline.endings)
            and all(map(math.isfinite, (self.centre, self.scale, self.lead_step, self.mobility)))
            and min(self.scale, self.lead_step) > 0
            and len(self.piece_values) <= MOST_SYMBOLS
            and all(abs(value) < 10**6 for value in self.piece_values)
            and (self.captures == Prior.NONE or bool(slots.occupants and slots.layout.sides))
        )
        if not sound:
            raise ValueError("the model does not fit the game")


@attrs.frozen
class Wiring:
    """A design as flat lists for native code. weights.pxi has their structs."""

    tuples: Sequence[int]
    touches: Sequence[int]
    inputs: Sequence[int]
    table_starts: Sequence[int]
    hidden: int
    most_rows: int
    """That one position selects."""
    tables_size: int
    block_size: int
    blocks: int


def wire(design: Design, slots: Slots) -> Wiring:
    symbols = [slot.symbols for slot in slots.every]
    touching: list[list[int]] = [[] for _ in symbols]
    tuples, starts, size = list[int](), [], 0
    for table in design.tables:
        factors, entries, mask = _indexing(
            [max(symbols[s] for s in same) for same in zip(*table, strict=True)]
        )
        for row in table:
            for slot, factor in zip(row, factors, strict=True):
                touching[slot] += len(tuples) // 2, factor
            tuples += size, mask
        starts.append(size)
        size += entries
    inputs, touches, rows = list[int](), list[int](), 0
    for known, own in zip(slots.every, touching, strict=True):
        inputs += len(touches) // 2, rows, known.is_count
        touches += own
        rows += known.symbols - 1
    inputs += len(touches) // 2, rows, 0
    most_rows = sum(slot.symbols - 1 if slot.is_count else 1 for slot in slots.every)
    # Rows begin on a cache line.
    size += -size % 16 if design.hidden else 0
    block_size, blocks = size + (rows + 1) * design.hidden, max(design.blocks) + 1
    if block_size * blocks > MOST_WEIGHTS:
        raise ValueError(f"the model has over {MOST_WEIGHTS:,} weights")
    return Wiring(
        tuples, touches, inputs, starts, design.hidden, most_rows, size, block_size, blocks
    )


def _indexing(symbols: Sequence[int]) -> tuple[list[int], int, int]:
    """The factor of each symbol in an index, the entries in the table, and the index's mask."""
    if math.prod(symbols) <= 2**_HASHED_BITS:
        return [math.prod(symbols[:at]) for at in range(len(symbols))], math.prod(symbols), -1
    # Stored weights depend on these, and only `random()` is the same in every version of Python.
    draw = random.Random(0).random
    factors = [int(draw() * 2**_HASHED_BITS) | 1 for _ in symbols]
    return factors, 2**_HASHED_BITS, 2**_HASHED_BITS - 1


@attrs.frozen(eq=False)
class Model:
    design: Design
    slots: Slots
    reader: Reader
    wiring: Wiring
    weights: Weights

    @classmethod
    def blank(cls, game: Game, design: Design, *, portable: bool = False) -> Model:
        assert game.layout is not None
        slots = Slots(game.layout, len(game.players), design.codings)
        design.check(game, slots)
        wiring = wire(design, slots)
        return cls(design, slots, Reader(slots), wiring, Weights(wiring, portable))

    def packed(self) -> tuple[float, bytes]:
        return self.weights.pack(2**-12 if self.design.hidden else 2**-8)

    def with_weights(self, step: float, packed: bytes) -> Model:
        weights = Weights(self.wiring)
        weights.unpack(step, packed)
        return attrs.evolve(self, weights=weights)

    def judge(self, game: Game, prior: Prior = Prior.NONE) -> Judge:
        return Judge(Cursor(game.start), self.slots, self.design, self.reader, self.weights, prior)


def evaluation(judge: Judge, prior: Prior, win: float | None) -> NativeEvaluation:
    return NativeEvaluation(judge.address, judge, win, finds_noisy=prior > Prior.VALUES)
