"""What the benchmarks share: a row of results, timing, and OpenSpiel as the yardstick."""

import time
from functools import cache

import attrs
import pyspiel


@attrs.frozen
class Row:
    name: str
    measured: float
    unit: str
    target: float | None = None
    at_most: bool = False
    """The target is a ceiling, not a floor."""
    detail: str = ""

    @property
    def met(self):
        if self.target is None:
            return None
        return self.measured <= self.target if self.at_most else self.measured >= self.target


def seconds_each(work, seconds=0.3, repeats=3, clock=time.process_time):
    """The least time for one item. `work(n)` does n items, and n grows to fill the seconds."""
    count, best = 1, float("inf")
    while repeats:
        began = clock()
        work(count)
        taken = clock() - began
        if taken >= seconds / 2:
            best, repeats = min(best, taken / count), repeats - 1
        else:
            count = max(count + 1, int(count * min(20, seconds / max(taken, 1e-6))))
    return best


@cache
def openspiel_playout_seconds(name):
    """One random playout inside OpenSpiel's C++, from the first state where a player moves."""
    game = pyspiel.load_game(name)
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])

    def play(count):
        evaluator = pyspiel.RandomRolloutEvaluator(count, 1)
        pyspiel.MCTSBot(game, evaluator, 2.0, 1, 1000, False, 1, False).mcts_search(state)

    return seconds_each(play)
