"""The small parts of a state whose patterns the solver learns from. patterns.pxi reads them."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from itertools import chain, islice
from typing import TypeAlias

from plyforge import Game, StateLayout
from plyforge.plugins.algorithms.alphabeta.solver.core import WINDOWS

Window: TypeAlias = tuple[list[int], int]
"""The places of three words in a state, and a mask for them all."""

_SETS = 3
_FEWEST_CELLS, _MOST_CELLS = 4, 6
_WINDOWS_TO_A_BOARD = 16
_BLIND: Window = [0] * _SETS, 0


def windows_of(game: Game) -> list[Window]:
    """Where the state cannot be read, one blind window still learns what each move is worth."""
    if game.layout is None or game.backend != "native":
        return [_BLIND]
    found = chain(_on_cells(game.layout), _on_numbers(game.layout))
    return list(islice(found, WINDOWS)) or [_BLIND]


def _on_cells(layout: StateLayout) -> Iterator[Window]:
    """Runs of cells, in three sets at a time. The first are the players' own."""
    offsets = [*layout.sides, *(offset for piece in layout.pieces for offset in piece.sets)]
    offsets += [one.offset for one in (*layout.traits, *layout.variables) if one.holds == "cells"]
    sets = [offset // 8 for offset in dict.fromkeys(offsets)]
    size = min(max(math.ceil(len(layout.cells) / _WINDOWS_TO_A_BOARD), _FEWEST_CELLS), _MOST_CELLS)
    for first in range(0, len(sets), _SETS):
        group = (sets[first : first + _SETS] * _SETS)[:_SETS]
        for word in range(layout.words):
            bits = [1 << cell.number % 64 for cell in layout.cells if cell.number // 64 == word]
            for at in range(0, len(bits), size):
                yield [place + word for place in group], sum(bits[at : at + size])


def _on_numbers(layout: StateLayout) -> Iterator[Window]:
    for variable in layout.variables:
        if variable.holds != "cells" and variable.is_read:
            for at in range(variable.length):
                word, byte = divmod(variable.offset + at * variable.width, 8)
                mask = (bytes(byte) + b"\xff" * variable.width).ljust(8, b"\0")
                yield [word] * _SETS, int.from_bytes(mask, sys.byteorder)
