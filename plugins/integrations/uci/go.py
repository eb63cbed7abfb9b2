"""The arguments of UCI's `go`, and how much of the clock a move may take."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile

import attrs

from plyforge import GAME_LENGTH

_NUMBERED = ("wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime")
_KEYWORDS = (*_NUMBERED, "searchmoves", "ponder", "infinite")
_MOVES_EXPECTED = 25
_LAG_SECONDS = 0.03
_MOST_MILLISECONDS = 10**12


@attrs.frozen
class Go:
    numbers: Mapping[str, int]
    searchmoves: tuple[str, ...]
    ponder: bool
    infinite: bool

    @classmethod
    def read(cls, words: Sequence[str]) -> Go:
        """As the protocol asks, what is not understood is ignored."""
        numbers = {
            word: max(int(value), 0)
            for word, value in pairwise(words)
            if word in _NUMBERED and re.fullmatch(r"-?[0-9]{1,18}", value)
        }
        rest = words[words.index("searchmoves") + 1 :] if "searchmoves" in words else ()
        moves = tuple(takewhile(lambda word: word not in _KEYWORDS, rest))
        return cls(numbers, moves, "ponder" in words, "infinite" in words)

    @property
    def depth(self) -> int:
        mating = 2 * self.numbers.get("mate", GAME_LENGTH) - 1
        return max(1, min(self.numbers.get("depth", GAME_LENGTH), mating, GAME_LENGTH))

    def ends_by_itself(self, seat: int) -> bool:
        limited = self.seconds(seat) is not None or self.numbers.keys() & {"depth", "nodes", "mate"}
        return bool(limited) and not self.infinite

    def seconds(self, seat: int) -> float | None:
        """When the search must stop."""
        limits = [self._seconds("movetime")] if "movetime" in self.numbers else []
        if (share := self.share(seat)) is not None:
            limits.append(min(2 * share, 0.8 * self._left(seat)))
        return min(limits) if limits and not self.infinite else None

    def share(self, seat: int) -> float | None:
        """This move's fair part of the clock, if there is one."""
        if f"{'wb'[seat]}time" not in self.numbers or self.infinite:
            return None
        moves = min(self.numbers.get("movestogo") or _MOVES_EXPECTED, _MOVES_EXPECTED)
        return self._left(seat) / moves + 0.75 * self._seconds(f"{'wb'[seat]}inc")

    def _left(self, seat: int) -> float:
        return max(self._seconds(f"{'wb'[seat]}time") - _LAG_SECONDS, 0)

    def _seconds(self, name: str) -> float:
        return min(self.numbers.get(name, 0), _MOST_MILLISECONDS) / 1000
