"""Telling whether a game speaks chess's notations."""

from __future__ import annotations

from plyforge import Game

_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"


def is_chess(game: Game) -> bool:
    """By its texts and not its name, so that a file which extends chess counts too."""
    return game.start.position == _START and "g1f3" in game.start.moves
