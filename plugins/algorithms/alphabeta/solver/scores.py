"""What the compiler has proved of a game's scores, in the form that scores.pxi reads."""

from __future__ import annotations

from typing import TypeAlias

from plyforge import Game

Score: TypeAlias = tuple[int, int, int, int]
"""A number's offset, width and least value, and its weight."""
Sum: TypeAlias = tuple[int, list[Score]]
"""A constant, and the numbers that are added to it. Each counts from its least value."""

_MOST_LEAD = 2**15 - 1
_WIDEST = 2


def _score(game: Game, name: str, at: int, weight: int) -> tuple[Score, int]:
    """It, and the most that it can add to a sum."""
    assert game.layout is not None
    one = next(variable for variable in game.layout.variables if variable.name == name)
    score = one.offset + at * one.width, one.width, one.low, weight
    return score, abs(weight) * (one.high - one.low)


def scores_to_leave_out(game: Game, levels: dict[int, int]) -> list[Score]:
    """There are none unless every point counts, since a level then moves with the lead."""
    if game.backend != "native":  # The interpreter's states have no bytes to read.
        return []
    if any(payoff != level for payoff, level in levels.items()):
        return []
    scores, most_lead = [], 0
    for element, weight in game.accumulating_scores().items():
        score, most = _score(game, *element, weight)
        most_lead += most
        if score[1] <= _WIDEST and most_lead <= _MOST_LEAD:
            scores.append(score)
    return scores


def bounding_sums(game: Game) -> list[Sum]:
    """The lower bound on the payoff and the upper, or neither."""
    weights = game.payoff_bounds() if game.backend == "native" else {}
    sums = []
    for end, constant in enumerate(weights.get(None, ())):
        parts = [_score(game, *element, pair[end]) for element, pair in weights.items() if element]
        scores = [score for score, _ in parts]
        constant += sum(low * weight for _, _, low, weight in scores)
        is_too_wide = any(width > _WIDEST for _, width, _, _ in scores)
        if is_too_wide or abs(constant) + sum(most for _, most in parts) > _MOST_LEAD:
            return []
        sums.append((constant, scores))
    return sums
