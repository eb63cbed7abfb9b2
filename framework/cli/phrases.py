"""Wording that the terminal and the studio share."""

from __future__ import annotations

from fractions import Fraction

from plyforge.state import State


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def score_text(score: object) -> str:
    if isinstance(score, tuple):
        return f"({', '.join(map(score_text, score))})"
    if isinstance(score, bool):
        return str(score).lower()
    return f"{float(score):.6g}" if isinstance(score, float | Fraction) else str(score)


def outcome(state: State) -> str:
    """How a finished game ended, such as "x wins"."""
    assert state.payoffs is not None
    payoffs = dict(zip(state.game.players, state.payoffs, strict=True))
    if len(payoffs) == 1 or state.game.properties.is_tree:
        return f"the game is over, and pays {score_text(state.payoffs[0])}"
    winners = [player for player, paid in payoffs.items() if paid == max(state.payoffs)]
    verdict = f"{' and '.join(winners)} {'wins' if len(winners) == 1 else 'win'}"
    if len(winners) == len(payoffs):
        verdict = "a draw"
    if set(state.payoffs) <= {-1, 0, 1}:
        return verdict
    return f"{verdict} ({', '.join(f'{who} {score_text(paid)}' for who, paid in payoffs.items())})"
