"""The running totals of a match, in memory that does not grow with its games."""

from __future__ import annotations

from collections import Counter, defaultdict

import attrs

from plyforge.harness.intervals import Estimate, Sample, Sprt, bounded_mean
from plyforge.harness.records import Record
from plyforge.harness.setups import Setup, agent_at

_REASONS_KEPT = 10


def payoff_estimate(sample: Sample, setup: Setup, *, lead: bool = False) -> Estimate:
    """The rules' own bounds may be far too wide, so only a plain win and loss are presumed."""
    low, high = setup.payoff_range
    low, high = max(low, min(-1, high)), min(high, max(1, low))
    ends = (low - high, high - low) if lead else (low, high)
    return bounded_mean(sample, min(*sample, *ends), max(*sample, *ends))


@attrs.define
class Tally:
    """Takes a match's records in order. A pair of games is one observation."""

    setup: Setup
    sprt: Sprt | None = None
    games: int = 0
    scores: Counter[float] = attrs.field(factory=Counter)
    """The first agent's wins, draws and losses, as 1, ½ and 0."""
    unfinished: int = 0
    forfeits: list[int] = attrs.field(factory=lambda: [0, 0])
    reasons: list[tuple[int, str, str]] = attrs.field(factory=list)
    llr: float = 0.0
    _samples: defaultdict[str, dict[float, float]] = attrs.field(factory=lambda: defaultdict(dict))
    _single: Record | None = None

    @property
    def settled(self) -> bool:
        return self.sprt is not None and self.sprt.accepted(self.llr) is not None

    def add(self, record: Record) -> None:
        self.games += 1
        self.unfinished += record.ending == "length"
        if record.forfeit is not None:
            self.forfeits[agent_at(record.forfeit, record.index, len(self.setup.agents))] += 1
            if len(self.reasons) < _REASONS_KEPT:
                self.reasons.append((record.index, record.agents[record.forfeit], record.reason))
        if len(self.setup.agents) == 1:
            return
        if self.setup.players > 1:
            self.scores[_contest([record])] += 1
        if self._single is None:
            self._single = record
            return
        pair, self._single = [self._single, record], None
        if self.setup.players == 1:
            self.scores[_contest(pair)] += 1
        for name, value in self._observed(pair).items():
            self._samples[name][value] = self._samples[name].get(value, 0) + 1
        if self.sprt is not None:
            self.llr = self.sprt.llr(self._samples["score"])

    def sample(self, name: str) -> Sample:
        """Of `score`, `first`, `second` or `lead`, by pairs. An odd game out counts as half."""
        found = dict(self._samples[name])
        if self._single and (value := self._observed([self._single]).get(name)) is not None:
            found[value] = found.get(value, 0) + 0.5
        return found

    def _observed(self, records: list[Record]) -> dict[str, float]:
        found = {}
        for name, which in (("first", 0), ("second", 1)):
            if paid := [r.payoffs[seat] for r in records for seat in _seats(r, which)]:
                # Rounding keeps the distinct values few, even where payoffs are real.
                found[name] = float(f"{sum(paid) / len(paid):.6g}")
        if len(found) == 2:
            found["lead"] = float(f"{found['first'] - found['second']:.6g}")
            contests = [records] if self.setup.players == 1 else [[r] for r in records]
            found["score"] = sum(map(_contest, contests)) / len(contests)
        return found


def _seats(record: Record, which: int) -> list[int]:
    return [s for s in range(len(record.payoffs)) if agent_at(s, record.index, 2) == which]


def _contest(records: list[Record]) -> float:
    """Whether the first agent's best seat did better than the second's."""

    def best(which: int) -> tuple[bool, float]:
        held = [(record, seat) for record in records for seat in _seats(record, which)]
        sound = all(record.forfeit != seat for record, seat in held)
        return sound, max(record.payoffs[seat] for record, seat in held)

    ours, theirs = best(0), best(1)
    return 0.5 if ours == theirs else float(ours > theirs)
