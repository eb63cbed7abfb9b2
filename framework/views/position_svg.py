"""A whole position as SVG."""

from __future__ import annotations

from typing import TYPE_CHECKING

from plyforge.views.board_svg import CELL, draw_board
from plyforge.views.markup import Figure, beside, caption, flowed, stacked
from plyforge.views.scene import scene_of, status
from plyforge.views.variable_svg import counter, draw_variable

if TYPE_CHECKING:
    from plyforge.state import State

_SMALLEST_BOARD, _LARGEST_BOARD, _SMALLEST_CELL = 260, 640, 20
_BOARD_LIKE = ("pits", "track")


def svg(state: State) -> str:
    """The position as an SVG document.

    Each cell is an element with `data-cell`. Each element of a variable has `data-var`, and
    `data-seat` and `data-index` as far as it is indexed.
    """
    scene = scene_of(state)
    large = [draw_variable(scene, v) for v in scene.variables if v.look.style in _BOARD_LIKE]
    if scene.looks.board:
        board = draw_board(scene)
        side = max(board.width, board.height)
        wanted = min(max(side, _SMALLEST_BOARD), _LARGEST_BOARD)
        large.insert(0, board.scaled(min(2, max(wanted / side, _SMALLEST_CELL / CELL))))
    rest = [draw_variable(scene, v) for v in scene.variables if v.look.style not in _BOARD_LIKE]
    panel = (
        [flowed(rest, max([360, *(f.width for f in large)]), 18, 0.5 if large else 0)]
        if rest
        else []
    )
    seat, sentence = status(state)
    swatch = [] if seat is None else [Figure(18, 18, counter(scene.looks.seats[seat], (9, 9), 18))]
    whole = stacked([*large, *panel, beside([*swatch, caption(sentence, 14)], 6)], 10)
    return str(whole.document(f"{state.game.title}: {sentence}"))


def miniature(state: State) -> Figure | None:
    """The board alone, or what stands for one, if there is any."""
    scene = scene_of(state)
    if scene.looks.board:
        return draw_board(scene, small=True)
    return next(
        (draw_variable(scene, v) for v in scene.variables if v.look.style in _BOARD_LIKE), None
    )
