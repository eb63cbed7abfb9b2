"""Choosing the agent and the matches for a balance report."""

from __future__ import annotations

import time
from collections.abc import Sequence
from itertools import pairwise

import attrs

from plyforge.agents import Agent
from plyforge.algorithm import Budget
from plyforge.counting import playout
from plyforge.errors import PairingError
from plyforge.game import Game
from plyforge.harness.runs import Series
from plyforge.harness.setups import derived_seed, set_up
from plyforge.state import State

_SAMPLER, _BASELINE = "mcts", "random"
_RUNGS, _RUNG_FACTOR = 4, 4
_NODES = (4096, 2048, 1024, 512, 256, 128, 64, 32, 16)
_GAMES = (400, 200, 100, 48, 24)
# More games are worth less than better play, until the agent has this many nodes.
_FAIR_NODES = 128
_LONGEST_SAMPLE = 2000
_SHORTEST_LIMIT = 500
# A model of the cost, in seconds of one core. Unlike a timing, it is the same on every run.
_WORK_SECONDS = 25.0
_MOVE_SECONDS, _NODE_SECONDS, _PLAYOUT_MOVE_SECONDS = 5e-4, 4e-7, 8e-8


@attrs.frozen
class Cost:
    """What random play tells of a game."""

    length: float
    endless: bool
    playout_move_seconds: float

    @classmethod
    def of(cls, state: State) -> Cost:
        began = time.process_time()
        sample = playout(state, 32, limit=_LONGEST_SAMPLE)
        each = (time.process_time() - began - 1e-3) / max(sample.moves, 1)
        # The timing counts only for a game far slower than the model.
        slow = max(_PLAYOUT_MOVE_SECONDS, each if each > 3 * _PLAYOUT_MOVE_SECONDS else 0)
        return cls(sample.moves / sample.games, 2 * sample.unfinished > sample.games, slow)

    @property
    def limit(self) -> int:
        return _SHORTEST_LIMIT if self.endless else max(_SHORTEST_LIMIT, int(4 * self.length))

    def seconds(self, games: int, nodes: int) -> float:
        """Of the whole plan, whose ladder takes as many moves as self-play, but thinks less."""
        node = _NODE_SECONDS + self.length / 2 * self.playout_move_seconds
        return games * min(self.length, self.limit) * (3 * _MOVE_SECONDS + 2.3 * nodes * node)


@attrs.frozen
class Plan:
    state: State
    agent: Agent
    self_play: Series
    openings: Series
    ladder: tuple[Series, ...]

    @property
    def matches(self) -> tuple[Series, ...]:
        return (self.self_play, self.openings, *self.ladder)


def _fits(agent: Agent, game: Game) -> bool:
    try:
        agent.searcher(game)
    except PairingError:
        return False
    return True


def _sized(costs: Sequence[Cost], games: int | None) -> tuple[int, int]:
    """The most games and nodes that the slowest of the games has time for."""

    def affordable(count: int, nodes: int) -> bool:
        return all(cost.seconds(count, nodes) <= _WORK_SECONDS for cost in costs)

    usual = next((count for count in _GAMES if affordable(count, _FAIR_NODES)), _GAMES[-1])
    nodes = next((nodes for nodes in _NODES if affordable(usual, nodes)), _NODES[-1])
    return usual if games is None else games, nodes


def _weaker(agent: Agent) -> Agent:
    """A quarter of the nodes or time, or one move less deep."""
    return attrs.evolve(
        agent,
        depth=agent.depth and max(agent.depth - 1, 1),
        nodes=agent.nodes and max(agent.nodes // _RUNG_FACTOR, min(agent.nodes, _RUNG_FACTOR)),
        time=agent.time and max(agent.time / _RUNG_FACTOR, min(agent.time, 0.001)),
    )


def _rungs(agent: Agent) -> list[Agent]:
    """From random play up to the agent."""
    if agent.algorithm == _BASELINE:
        return []
    rungs = [agent]
    while len(rungs) < _RUNGS and (weaker := _weaker(rungs[0])) != rungs[0]:
        rungs.insert(0, weaker)
    return [Agent(_BASELINE), *rungs]


def plans(
    states: Sequence[State],
    agent: Agent,
    games: int | None,
    opening: int | None,
    seed: int,
    limit: int | None,
    timeout: float | None,
) -> list[Plan]:
    """One agent plays from all the states, so that they can be compared."""
    costs = [Cost.of(state) for state in states]
    games, nodes = _sized(costs, games)
    if agent.algorithm is None and agent.depth is None and not any(c.endless for c in costs):
        # Sampling needs no evaluation, which a new game may lack or have wrong.
        sampler = attrs.evolve(agent, algorithm=_SAMPLER)
        agent = sampler if all(_fits(sampler, state.game) for state in states) else agent
    if agent.algorithm is None:
        agent = attrs.evolve(agent, algorithm=agent.searcher(states[0].game).algorithm.name)
    if agent.budget == Budget() and agent.algorithm != _BASELINE:
        agent = attrs.evolve(agent, nodes=nodes)
    if opening is None and str(agent.algorithm).partition(":")[0] in (_SAMPLER, _BASELINE):
        opening = 0

    def plan(state: State, most_moves: int) -> Plan:
        def series(lineup: Sequence[Agent], count: int, moves: int | None, part: str) -> Series:
            setup = set_up(
                state,
                {member.spec: member for member in lineup},
                opening=moves,
                seed=derived_seed(seed, part),
                limit=most_moves,
                timeout=timeout,
            )
            return Series(setup, count)

        self_play = series([agent], games, opening, "self-play")
        each = max(2, games // 8 * 2)
        ladder = (
            series([upper, lower], each, opening, "ladder")
            for lower, upper in pairwise(_rungs(agent))
        )
        return Plan(state, agent, self_play, series([agent], games, 1, "openings"), tuple(ladder))

    return [
        plan(state, cost.limit if limit is None else limit)
        for state, cost in zip(states, costs, strict=True)
    ]
