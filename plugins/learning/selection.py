"""Which search plays best with a model, and whether it beats the agent that the game had."""

from __future__ import annotations

import time
from collections.abc import Callable

import attrs

from plyforge import Game, Heuristic, NativeEvaluation
from plyforge.agents import Agent
from plyforge.plugins.learning.auto import REDUCING, selective
from plyforge.plugins.learning.derived import count_swings, is_contest
from plyforge.plugins.learning.design import Model, Prior
from plyforge.plugins.learning.recipes import Settings
from plyforge.plugins.learning.stored import Ordering, Player, Search
from plyforge.plugins.learning.survey import Survey, survey
from plyforge.plugins.learning.trained import bound, searcher_of
from plyforge.plugins.learning.trials import Tally, agents_duel, run_duels

# Below this, a move's time goes on setting the search up.
_QUICKEST_MOVE, _SLOWEST_MOVE = 0.001, 0.01
_WANTED_GAMES, _MOST_PAIRS = 30, 200
_FINAL_SHARE, _LEAST_SHARE = 0.4, 0.1
_OVERTIME_PAIRS, _OVERTIME_SECONDS = 2, 20
# With no clock: the pairs of games in a match, and nodes that take about as long as each other,
# by whether the search samples and whether it reads a model.
_PAIRS = 12
_NODES = {(True, True): 150, (True, False): 400, (False, True): 500, (False, False): 2000}


def searches(game: Game, found: Survey, model: Model) -> list[Search]:
    """The likeliest to do well comes first."""
    sampling = Search("mcts", {"prior": 1.25, "mix": 1}, "values")
    mixed = Search("mcts", {"prior": 2, "mix": 0.5}, "values")
    if model.design.afterstates or model.design.linear:
        return [Search("lookahead")]
    if not is_contest(game):
        return [Search("lookahead"), sampling] if game.properties.chance else [sampling, mixed]
    if model.design.captures == Prior.NONE:
        alphabeta = attrs.evolve(selective(found), ordering="values")
    elif count_swings(found):
        alphabeta = REDUCING
    else:
        alphabeta = attrs.evolve(selective(found, 0.2), ordering="captures")
    # Sampling on values alone goes astray against strangers, more than these matches show.
    return [sampling, alphabeta, mixed] if found.is_placing else [alphabeta, mixed, sampling]


@attrs.frozen
class _Unsaved(Heuristic):
    name = "trained"

    _model: Model
    _ordering: Ordering

    def bind(self, game: Game) -> NativeEvaluation:
        return bound(self._model, game, self._ordering)


def _agent(model: Model, search: Search) -> Agent:
    return Agent(searcher_of(search, model), eval=_Unsaved(model, search.ordering))


@attrs.define
class Selection:
    game: Game
    settings: Settings
    length: float
    """The moves in a game."""
    threads: int
    seed: int
    say: Callable[[str], None]
    interrupted: bool = False

    def run(
        self, model: Model, earlier: Player | None, seconds: float | None
    ) -> tuple[Search, Tally]:
        """The last match has games of its own, so that the choice does not flatter it."""
        began = time.monotonic()
        best, *rivals = searches(self.game, survey(self.game), model)

        def time_left(until: float, least: float) -> float | None:
            """Both are shares of the whole time."""
            return seconds and max(until * seconds - (time.monotonic() - began), least * seconds)

        for number, rival in enumerate(rivals):
            self.say(f"comparing {rival.spec} with {best.spec}")
            # A match that is soon clear leaves its time to the next.
            allowed = time_left((1 - _FINAL_SHARE) * (number + 1) / len(rivals), _LEAST_SHARE)
            pair = _agent(model, rival), _agent(model, best)
            if self._match(*pair, allowed, until_clear=bool(seconds)).is_ahead:
                best = rival
        self.say("playing the agent that the game had")
        had = _agent(earlier.model, earlier.search) if earlier and earlier.search else Agent()
        left = time_left(1, _FINAL_SHARE)
        tally = self._match(_agent(model, best), had, left)
        if left and not tally.games:
            # Running over is better than setting the player aside untested.
            tally = self._match(_agent(model, best), had, left, overtime=True)
        return best, tally

    def _match(
        self,
        first: Agent,
        second: Agent,
        seconds: float | None,
        *,
        overtime: bool = False,
        until_clear: bool = False,
    ) -> Tally:
        if self.interrupted:
            return Tally()
        self.seed += _MOST_PAIRS
        first, second = self._budgeted(first, seconds), self._budgeted(second, seconds)
        tally, self.interrupted = run_duels(
            agents_duel(self.game, first, second, self.settings.opening // 2, self.settings.limit),
            len(self.game.players),
            pairs=_OVERTIME_PAIRS if overtime else _PAIRS if seconds is None else _MOST_PAIRS,
            seconds=_OVERTIME_SECONDS if overtime else seconds,
            threads=self.threads,
            seed=self.seed,
            until_clear=until_clear,
        )
        return tally

    def _budgeted(self, agent: Agent, seconds: float | None) -> Agent:
        if seconds is None:
            chosen = attrs.evolve(agent, nodes=1).search(self.game.start)
            kind = chosen.algorithm.startswith("mcts"), chosen.evaluation.startswith("trained")
            return attrs.evolve(agent, nodes=_NODES[kind])
        share = seconds * self.threads / (_WANTED_GAMES * max(self.length, 1))
        return attrs.evolve(agent, time=min(max(share, _QUICKEST_MOVE), _SLOWEST_MOVE))
