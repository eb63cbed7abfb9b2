"""The symmetries that a file does not declare, as movements of a native state's bits."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import TYPE_CHECKING, TypeAlias

from plyforge.dsl.model.board import Board, members
from plyforge.dsl.model.layout import Layout
from plyforge.dsl.model.outline import Field, Outline

if TYPE_CHECKING:
    from plyforge.dsl.typed.rules import Rules

BitMoves: TypeAlias = tuple[tuple[int, int], ...]
"""Bit n is bit n % 8 of byte n // 8."""


def symmetries_keeping(
    state: bytes, outline: Outline, layout: Layout, rules: Callable[[], Rules], patient: bool
) -> list[BitMoves]:
    """Only where the root is its own image do the lines from it often mirror each other."""
    bits, board = int.from_bytes(state, "little"), outline.board
    fields = [part for part in outline.fields if part not in outline.unread]
    keeping = [
        mapping
        for mapping in (_board_mappings(board) if board else ())
        if all(bits >> a & 1 == bits >> b & 1 for a, b in _bit_moves(mapping, fields, layout))
    ]
    if not keeping:
        return []
    from plyforge.dsl.analysis.symmetry import proved_among

    checked = rules()
    keyed = [part for part in checked.key_fields if part in layout.places]
    proved = proved_among(checked, keeping, patient)
    return [tuple(_bit_moves(mapping, keyed, layout)) for mapping in proved]


def _board_mappings(board: Board) -> Iterator[tuple[int, ...]]:
    """The turns and reflections that fit the board onto itself, the identity aside."""
    cells = {(board.file(cell), board.rank(cell)): cell for cell in members(board.cells)}
    found = {tuple(range(board.size))}
    # These matrices include those of the square's symmetries, and of the hexagon's.
    for a, b, c, d in product((1, 0, -1), repeat=4):
        moved = [(a * file + b * rank, c * file + d * rank) for file, rank in cells]
        (left, low), (x0, y0) = min(cells), min(moved)
        places = [(x - x0 + left, y - y0 + low) for x, y in moved]
        if set(places) == cells.keys():
            images = {
                cell: cells[place] for cell, place in zip(cells.values(), places, strict=True)
            }
            mapping = tuple(images.get(cell, cell) for cell in range(board.size))
            if mapping not in found:
                found.add(mapping)
                yield mapping


def _bit_moves(
    mapping: tuple[int, ...], fields: Iterable[Field], layout: Layout
) -> Iterator[tuple[int, int]]:
    moved = [(cell, image) for cell, image in enumerate(mapping) if cell != image]
    for part in fields:
        first, width = (8 * count for count in layout.places[part])
        if part.holds == "cells":
            for start in range(first, first + width * part.length, width):
                yield from ((start + cell, start + image) for cell, image in moved)
        elif part.dimensions and part.dimensions[0].over == "cell":
            for (cell, image), bit in product(moved, range(width)):
                yield first + width * cell + bit, first + width * image + bit
