"""Short matches inside one process, on all the threads, within a time or a number of games."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Callable, Sequence
from functools import partial
from statistics import NormalDist
from typing import TypeAlias

import attrs

from plyforge import Game, State, Stop, run_in_threads
from plyforge.agents import Agent

Duel: TypeAlias = Callable[[int, int, Stop], Sequence[float] | None]
"""From the first side's seats as bits, and a seed: the payoffs, or None if it was stopped."""

_Z = NormalDist().inv_cdf(0.975)
_MOST_ELO = 3000


@attrs.frozen
class Tally:
    """The first side's. With one player, a game is a pair with the same dice."""

    points: float = 0
    games: int = 0

    @property
    def score(self) -> float:
        """Pulled slightly towards a half, so that a clean sweep has a finite Elo."""
        return (self.points + 0.5) / (self.games + 1)

    @property
    def is_ahead(self) -> bool:
        """By half a standard error, which a weaker side seldom manages."""
        return self.points - self.games / 2 > math.sqrt(self.games) / 4

    @property
    def is_clear(self) -> bool:
        """One side leads by two and a half standard errors."""
        return abs(self.points - self.games / 2) > 1.25 * math.sqrt(self.games)

    @property
    def elo(self) -> tuple[float, float, float]:
        """With Wilson's 95% interval."""
        count, points = self.games, self.points
        middle = (points + _Z**2 / 2) / (count + _Z**2)
        spread = points * (count - points) / count if count else 0
        reach = _Z * math.sqrt(spread + _Z**2 / 4) / (count + _Z**2)
        return _elo(self.score), _elo(middle - reach), _elo(middle + reach)


def _elo(score: float) -> float:
    if not 1e-7 < score < 1 - 1e-7:
        return math.copysign(_MOST_ELO, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def run_duels(
    make: Callable[[Stop], Duel],
    players: int,
    *,
    pairs: int,
    seconds: float | None,
    threads: int,
    seed: int,
    until_clear: bool = False,
) -> tuple[Tally, bool]:
    """Pairs of games with the seats swapped; and whether the user interrupted."""
    stop, numbers = Stop(), itertools.count()
    every, alternate = (1 << players) - 1, 0x55 & (1 << players) - 1
    points: list[float] = []

    def tally() -> Tally:
        return Tally(sum(points), len(points))

    def work() -> None:
        duel = make(stop)
        while (number := next(numbers)) < pairs and not stop:
            if until_clear and tally().is_clear:
                break
            one = duel(alternate, seed + number, stop)
            two = duel(every - alternate, seed + number, stop)
            if one is None or two is None or stop:
                break
            if players == 1:
                points.append(_point(one[0], two[0]))
            else:
                points.append(_point(_mean(one[::2]), _mean(one[1::2])))
                points.append(_point(_mean(two[1::2]), _mean(two[::2])))

    _, interrupted = run_in_threads([work] * threads, stop, seconds)
    return tally(), interrupted


def _mean(payoffs: Sequence[float]) -> float:
    return sum(payoffs) / len(payoffs)


def _point(own: float, other: float) -> float:
    return 0.5 if own == other else float(own > other)


def agents_duel(
    game: Game, first: Agent, second: Agent, opening: int, limit: int
) -> Callable[[Stop], Duel]:
    return lambda _stop: partial(_play, game, (second, first), opening, limit)


def _play(
    game: Game, agents: Sequence[Agent], opening: int, limit: int, seats: int, seed: int, stop: Stop
) -> Sequence[float] | None:
    state, dice = game.start, random.Random(seed)
    searchers = [agent.searcher(game) for agent in agents]
    for turn in range(limit):
        if state.over or stop:
            break
        if state.seat is None or state.ply - game.start.ply < opening:
            state = _at_random(state, dice)
        elif len(state.codes) == 1:
            state = state.after(state.codes[0])
        else:
            side = seats >> state.mover & 1
            state = state.play(agents[side].move(state, searchers[side], seed=seed + turn))
    return None if stop else state.payoffs or [0] * len(game.players)


def _at_random(state: State, dice: random.Random) -> State:
    if state.is_chance:
        chances = state.chances
        return state.play(dice.choices(list(chances), list(map(float, chances.values())))[0])
    return state.after(dice.choice(state.codes))
