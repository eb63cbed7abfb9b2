"""One model's self-play: on this machine's threads, or on a Dask cluster."""

from __future__ import annotations

import itertools
import math
import random
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import attrs

from plyforge import Cursor, Game, Recipe, Stop, harness, run_in_threads
from plyforge.plugins.learning.core import Learner, Player
from plyforge.plugins.learning.design import Design, Model
from plyforge.plugins.learning.recipes import Settings
from plyforge.plugins.learning.slots import MOST_SYMBOLS
from plyforge.plugins.learning.stored import Packed
from plyforge.plugins.learning.survey import survey
from plyforge.plugins.learning.trials import Duel, Tally, run_duels

Played: TypeAlias = tuple[bytes, float] | None
"""A game's examples and the first player's payoff, unless it was stopped."""

# Between two rounds of learning, when a seed must repeat.
_ROUND_GAMES = 16
_REMOTE_GAMES, _POLL_SECONDS = 64, 0.1
_FINAL_PACE = 0.03


@attrs.frozen
class Allowance:
    """For one stretch of training. It ends at the first limit that it meets."""

    seconds: float | None
    games: int | None

    def __mul__(self, share: float) -> Allowance:
        return Allowance(
            None if self.seconds is None else self.seconds * share,
            None if self.games is None else math.ceil(self.games * share),
        )


@attrs.define(eq=False)
class Pupil:
    game: Game
    model: Model
    settings: Settings
    threads: int
    seed: int
    cluster: harness.Connection | None = None
    games: int = 0
    payoffs: list[float] = attrs.field(factory=list)
    """The first player's, in the latest stretch."""
    _learners: list[Learner] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        judge, slots = self.model.judge(self.game), self.model.slots
        images = [slots.images(cells, 0) for cells in self.model.design.symmetries]
        self._learners = [
            Learner(judge, images, self.settings, self._seed("replay", number))
            for number in range(self.threads)
        ]

    def _seed(self, *parts: object) -> int:
        return random.Random(repr((self.seed, *parts))).getrandbits(62)

    def _player(self, stop: Stop | None = None, model: Model | None = None) -> Player:
        judge = (model or self.model).judge(self.game)
        return Player(Cursor(self.game.start, stop), judge, self.settings)

    def train(self, allowance: Allowance, pace: Callable[[float], float]) -> bool:
        """`pace` gives the size of the steps at each share of the way. True if interrupted."""
        stop, began, first = Stop(), time.monotonic(), self.games
        self.payoffs = []

        def current_pace() -> float:
            by_time = (time.monotonic() - began) / allowance.seconds if allowance.seconds else 0
            by_games = (self.games - first) / allowance.games if allowance.games else 0
            return max(pace(min(max(by_time, by_games), 1)), _FINAL_PACE)

        start = self._seed("games", first)
        seeds = range(start, start + (2**60 if allowance.games is None else allowance.games))
        if allowance.games is None and self.cluster is None:
            shared = itertools.count(start)
            jobs = [
                partial(self._unlocked, one, shared, current_pace, stop) for one in self._learners
            ]
        else:
            jobs = [partial(self._in_rounds, seeds, current_pace, stop)]
        return run_in_threads(jobs, stop, allowance.seconds)[1]

    def _learn(self, learner: Learner, played: Played, pace: float) -> None:
        if played is not None:
            learner.learn(played[0], pace)
            self.payoffs.append(played[1])
            self.games += 1

    def _unlocked(
        self, learner: Learner, seeds: itertools.count[int], pace: Callable[[], float], stop: Stop
    ) -> None:
        """Each thread plays and learns in turn, on the weights that all share."""
        player = self._player(stop)
        while not stop:
            self._learn(learner, player.play(next(seeds)), pace())

    def _in_rounds(self, seeds: range, pace: Callable[[], float], stop: Stop) -> None:
        """The weights stand still while games are played, so no thread's timing shows in them."""
        players = [self._player(stop) for _ in range(self.threads)]
        while seeds and not stop:
            if self.cluster is not None:
                played = self._remotely(self.cluster, seeds, stop)
            else:
                some = seeds[:_ROUND_GAMES]
                jobs = [
                    partial(_play_all, p, some[n :: self.threads]) for n, p in enumerate(players)
                ]
                played = dict(itertools.chain(*run_in_threads(jobs, stop)[0]))
            for seed in sorted(played):
                self._learn(self._learners[0], played[seed], pace())
            seeds = seeds[len(played) :]

    def _remotely(self, cluster: harness.Connection, seeds: range, stop: Stop) -> dict[int, Played]:
        """One round on every thread of the cluster. Nothing, if it has none or is stopped."""
        threads = sum(cluster.workers().values())
        some = seeds[: _REMOTE_GAMES * threads]
        # Steps far finer than the file's, which would round a round's learning away.
        setting = (
            self.game.recipe,
            self.model.design,
            self.settings,
            self.model.weights.pack(2**-20),
        )
        futures = [
            cluster.submit(None, _play_remotely, *setting, some[n::threads]) for n in range(threads)
        ]
        waiting = futures
        while True:
            done = cluster.finished(waiting, _POLL_SECONDS)
            waiting = [future for future in waiting if future not in done]
            if stop or not waiting:
                return {} if stop else dict(itertools.chain(*map(cluster.outcome, futures)))

    def meet(self, other: Model, pairs: int, seconds: float | None) -> tuple[Tally, bool]:
        """Games against another model, with each looking one move ahead."""

        def make(stop: Stop) -> Duel:
            own, rival = self._player(stop), self._player(stop, other)
            return lambda seats, seed, _stop: own.meet(rival, seats, seed)

        players, seed = len(self.game.players), self._seed("meeting", self.games)
        return run_duels(
            make, players, pairs=pairs, seconds=seconds, threads=self.threads, seed=seed
        )

    @property
    def recent_payoff(self) -> float:
        return statistics.fmean(self.payoffs[len(self.payoffs) // 2 :] or [0])

    def sample(
        self, model: Model, positions: int
    ) -> tuple[dict[tuple[int, int], tuple[float, int]], float]:
        """From a few games: what `Learner.worth` finds, and the positions in a game."""
        player, examples, games = self._player(model=model), b"", 0
        learner = Learner(model.judge(self.game), [], self.settings, 0)
        size = len(model.slots.every) * model.design.outputs
        while len(examples) < positions * size and games < positions:
            played = player.play(self._seed("sample", games))
            examples, games = examples + (played[0] if played else b""), games + 1
        # Where pieces are placed, a gap in a position may be impossible, but another owner is not.
        swaps = survey(self.game).is_placing and len(self.game.players) == 2
        instead = model.slots.relabellings(1)[MOST_SYMBOLS:] if swaps else [0] * MOST_SYMBOLS
        worth = learner.worth(examples, instead)
        halved = {key: (total / (1 + swaps), count) for key, (total, count) in worth.items()}
        return halved, learner.count(examples) / model.design.outputs / games


def _play_all(player: Player, seeds: Sequence[int]) -> list[tuple[int, Played]]:
    return [(seed, player.play(seed)) for seed in seeds]


# On a Dask worker: the game that it last played, which is slow to load.
_remote_games: dict[str, Game] = {}


def _play_remotely(
    recipe: Recipe, design: Design, settings: Settings, packed: Packed, seeds: range
) -> list[tuple[int, Played]]:
    game = _remote_games[recipe.fingerprint] = (
        _remote_games.get(recipe.fingerprint) or recipe.load()
    )
    model = Model.blank(game, design)
    model.weights.unpack(*packed)
    return _play_all(Player(Cursor(game.start), model.judge(game), settings), seeds)


def forget_remote_game() -> None:
    _remote_games.clear()
