"""Playing one game between agents."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import cache
from random import Random

import attrs

from plyforge.errors import IllegalMoveError, RulesError
from plyforge.game import Game
from plyforge.harness.records import Played
from plyforge.harness.setups import Setup, agent_at, derived_seed
from plyforge.searching import Searcher
from plyforge.state import State

_REASON_LENGTH = 500


@attrs.define
class Sheet:
    """A game so far. A copy outside the worker outlives an agent that takes the worker down."""

    setup: Setup
    moves: list[str] = attrs.field(factory=list)
    opening: int = 0
    seconds: list[float] = attrs.field(factory=list)
    seat: int | None = None
    """Who is thinking."""

    def finished(self, payoffs: Sequence[float]) -> Played:
        return Played(
            moves=tuple(self.moves),
            opening=self.opening,
            payoffs=tuple(payoffs),
            seconds=tuple(round(seconds, 6) for seconds in self.seconds),
        )

    def cut_short(self) -> Played:
        reason = f"stopped at the limit of {self.setup.limit:,} moves"
        return attrs.evolve(self.finished([0] * self.setup.players), ending="length", reason=reason)

    def forfeited(self, reason: str) -> Played:
        low, high = self.setup.payoff_range
        payoffs = [low if seat == self.seat else high for seat in range(self.setup.players)]
        words = "".join(c if c.isprintable() else " " for c in reason[:_REASON_LENGTH])
        return attrs.evolve(
            self.finished(payoffs), ending="forfeit", forfeit=self.seat, reason=words
        )

    def overran(self, allowance: float) -> Played:
        return self.forfeited(f"overran its clock: a move took more than {allowance:g} s")


def referee(
    setup: Setup,
    game: Game,
    index: int,
    on_turn: Callable[[Sheet, float], None] = lambda _sheet, _allowance: None,
) -> Played:
    """`on_turn` is told before an agent thinks. A fault in the rules is raised, as no agent's."""
    seed, state = setup.seed_of(index), game.state(setup.position, setup.moves)
    sheet = Sheet(setup, list(setup.moves), seconds=[0.0] * setup.players)
    # Each seat has its own dice, so that a longer turn of one does not shift another's rolls.
    dice = cache(lambda seat: Random(derived_seed(seed, "dice", seat)))
    last_ply = state.ply + setup.limit
    state = _open(state, setup.opening, last_ply, sheet.moves, seed, dice)
    sheet.opening = len(sheet.moves)
    searchers: dict[int, Searcher] = {}
    while not state.over:
        if state.ply >= last_ply:
            return sheet.cut_short()
        if (seat := state.seat) is None:
            sheet.moves.append(_outcome(state, dice(state.mover)))
            state = state.play(sheet.moves[-1])
            continue
        which = agent_at(seat, index, len(setup.agents))
        agent, sheet.seat = setup.agents[which], seat
        allowance = setup.allowance(agent)
        on_turn(sheet, allowance)
        began = time.perf_counter()
        try:
            if seat not in searchers:
                searchers[seat] = agent.searcher(game)
            own_seed = derived_seed(seed, setup.names, which, len(sheet.moves))
            move = agent.move(state, searchers[seat], seed=own_seed)
        except RulesError:
            raise
        except IllegalMoveError as error:
            return sheet.forfeited(f"played an illegal move: {error}")
        except (Exception, SystemExit) as error:  # An agent's code may fail in any way.
            return sheet.forfeited(f"raised {type(error).__name__}: {error}")
        taken = time.perf_counter() - began
        sheet.seconds[seat] += taken
        if taken > allowance:
            return sheet.overran(allowance)
        try:
            after = state.play(move)
        except (IllegalMoveError, TypeError):
            return sheet.forfeited(f'played an illegal move: {move!r:.60} in "{state.position}"')
        sheet.moves.append(move if move in state.moves else state._text(after._last, True))
        state = after
    return sheet.finished(state.payoffs or ())


def _open(
    state: State,
    count: int,
    last_ply: int,
    moves: list[str],
    seed: int,
    dice: Callable[[int], Random],
) -> State:
    """Plays random moves, none of which ends the game."""
    luck = Random(derived_seed(seed, "opening"))
    while count and not state.over and state.ply < last_ply:
        if state.is_chance:
            move = _outcome(state, dice(state.mover))
        else:
            # Only `random()` is promised to give the same numbers in every version of Python.
            shuffled = sorted(state.moves, key=lambda _move: luck.random())
            move, count = next((m for m in shuffled if not state.play(m).over), ""), count - 1
            if not move:
                break
        moves.append(move)
        state = state.play(move)
    return state


def _outcome(state: State, dice: Random) -> str:
    weights = state._weights()
    left = dice.random() * sum(weights)
    for outcome, weight in zip(state.moves, weights, strict=True):
        if (left := left - weight) < 0:
            return outcome
    return state.moves[-1]
