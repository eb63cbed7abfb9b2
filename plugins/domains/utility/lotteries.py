"""Lotteries, and their reduction to one chance for each prize."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from plyforge import Lottery, PlyforgeError

Prize: TypeAlias = str | float | Fraction
Prospect: TypeAlias = "Prize | Lottery | Sequence[tuple[Any, Prospect]]"
"""A sure prize, or (chance, prospect) pairs."""


def reduced(prospect: Prospect) -> dict[Prize, Fraction]:
    """The chance of each prize, however deeply the lotteries are nested."""
    if isinstance(prospect, Lottery):
        prospect = prospect.branches
    if isinstance(prospect, str) or not isinstance(prospect, Sequence):
        return {prospect: Fraction(1)}
    pairs: Sequence[Any] = prospect
    try:
        chances = [as_fraction(chance) for chance, _ in pairs]
    except (TypeError, ValueError, ZeroDivisionError):
        raise PlyforgeError("a lottery is a list of (chance, prize) pairs") from None
    total = sum(chances)
    rounded = any(isinstance(chance, float) for chance, _ in pairs)
    if total != 1 and not (rounded and math.isclose(total, 1)):
        raise PlyforgeError(f"the chances of a lottery add up to {total}, not to 1")
    if min(chances) < 0:
        raise PlyforgeError("a chance cannot be negative")
    found: dict[Prize, Fraction] = defaultdict(Fraction)
    for chance, (_, inner) in zip(chances, pairs, strict=True):
        for prize, share in reduced(inner).items():
            found[prize] += chance / total * share
    return {prize: chance for prize, chance in found.items() if chance}


def as_fraction(number: float | Fraction | str) -> Fraction:
    """A float is read as it prints, so 0.1 is a tenth."""
    return Fraction(str(number)) if isinstance(number, float) else Fraction(number)


def written(prospect: str | Lottery) -> str:
    if isinstance(prospect, str):
        return prospect
    return f"[{', '.join(f'{chance}: {written(inner)}' for chance, inner in prospect.branches)}]"
