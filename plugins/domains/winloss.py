"""Win, draw or loss, and what a horizon leaves open between them."""

from __future__ import annotations

from typing import Any

import attrs

from plyforge import Domain, NativeValues, hookimpl

LOSS, DRAW, WIN = -1, 0, 1
_NAMES = {LOSS: "loss", DRAW: "draw", WIN: "win"}
# Each bound takes two bits, so that OR is the greater and AND the lesser.
_BITS = {LOSS: 0b00, DRAW: 0b01, WIN: 0b11}
_OPEN = {(DRAW, WIN): "at least a draw", (LOSS, DRAW): "at most a draw", (LOSS, WIN): "unknown"}


@attrs.frozen
class Verdict:
    """The worst and the best that the first player's result can be: -1, 0 or 1."""

    lower: int
    upper: int

    def __str__(self) -> str:
        return _NAMES[self.lower] if self.lower == self.upper else _OPEN[self.lower, self.upper]


def _encode(value: Verdict) -> int:
    return _BITS[value.lower] | _BITS[value.upper] << 2


def _decode(bits: int) -> Verdict:
    return Verdict((bits & 3).bit_count() - 1, (bits >> 2).bit_count() - 1)


class WinLoss(Domain[Verdict]):
    """Who wins, whatever the margin. It reads the payoffs, and guesses nothing at a horizon."""

    name = "winloss"
    reads = ()
    distributive = True
    top = Verdict(WIN, WIN)
    bottom = Verdict(LOSS, LOSS)

    def lift(self, score: Any) -> Verdict:
        result = (score > 0) - (score < 0)
        return Verdict(result, result)

    def estimate(self, score: Any) -> Verdict:
        return Verdict(LOSS, WIN)

    def join(self, a: Verdict, b: Verdict) -> Verdict:
        return Verdict(max(a.lower, b.lower), max(a.upper, b.upper))

    def meet(self, a: Verdict, b: Verdict) -> Verdict:
        return Verdict(min(a.lower, b.lower), min(a.upper, b.upper))

    def leq(self, a: Verdict, b: Verdict) -> bool:
        return a.lower <= b.lower and a.upper <= b.upper

    def is_settled(self, value: Verdict) -> bool:
        """No deeper search can change this value."""
        return value.lower == value.upper

    def native(self) -> NativeValues[Verdict]:
        return NativeValues(1, _encode, _decode)

    def to_json(self, value: Verdict) -> str:
        return str(value) if self.is_settled(value) else "unknown"


@hookimpl
def plyforge_domains() -> list[type[WinLoss]]:
    return [WinLoss]
