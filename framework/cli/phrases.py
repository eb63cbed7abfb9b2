"""Wording that the terminal and the studio share."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from plyforge.game import Game


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def score_text(score: object) -> str:
    if isinstance(score, tuple):
        return f"({', '.join(map(score_text, score))})"
    if isinstance(score, bool):
        return str(score).lower()
    return f"{float(score):.6g}" if isinstance(score, float | Fraction) else str(score)


def payoffs_text(game: Game, payoffs: Sequence[float]) -> str:
    pairs = zip(game.players, payoffs, strict=False)
    return ", ".join(f"{player} {score_text(paid)}" for player, paid in pairs)
