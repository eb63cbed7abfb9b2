"""Hearts without passing, beside OpenSpiel: playouts, ISMCTS simulations, and a match."""

import math
import time
from functools import cache
from random import Random
from statistics import mean, stdev

import pyspiel
from benchmarks.common import Row, counted, each, in_turns

from plyforge import Searcher, load, playout, search

RIVAL = "hearts(pass_cards=false)"
# In points. The best of 2, 5, 10 and 20 for OpenSpiel's bot, against itself.
RIVAL_EXPLORATION = 10
SEATS = 4


@cache
def hearts():
    return load("hearts", {"passing": False})


class Table:
    """One game, kept in step in both libraries."""

    def __init__(self, deal, cards=0):
        self.ours = hearts().start
        self.theirs = pyspiel.load_game(RIVAL).new_initial_state()
        self.theirs.apply_action(0)  # The direction of passing: none.
        random = Random(deal)
        while self.ours.is_chance or self.ours.ply < cards:
            self.play(random.choice(self.ours.moves))

    def play(self, move):
        actions = {self.theirs.action_to_string(a): a for a in self.theirs.legal_actions()}
        assert sorted(actions) == sorted(self.ours.moves)
        self.ours = self.ours.play(move)
        self.theirs.apply_action(actions[move])


def rival_bot(simulations, seed):
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    most_visited = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    return pyspiel.ISMCTSBot(seed, evaluator, RIVAL_EXPLORATION, simulations, -1, most_visited)


def playout_row():
    """From the deal on, which is as early as OpenSpiel's C++ can be timed by itself."""
    table = Table(0)

    def theirs(count):
        evaluator = pyspiel.RandomRolloutEvaluator(count, 1)
        bot = pyspiel.MCTSBot(table.theirs.get_game(), evaluator, 2.0, 1, 1000, False, 1, False)
        bot.mcts_search(table.theirs)

    ratio, _, ours = in_turns(each(theirs), each(lambda count: playout(table.ours, count)), 11)
    return Row("playouts: hearts", ratio, "× OpenSpiel", 25, detail=f"{1 / ours:,.0f}/s")


def simulation_row(cards, seconds):
    """Each search begins with nothing kept, so finding its first worlds is included."""
    tables = [table for deal in range(12) if len((table := Table(deal, cards)).ours.moves) > 1][:4]
    count = int(seconds / 25e-6)

    def theirs():
        for table in tables:
            rival_bot(count, 1).step(table.theirs)
        return count * len(tables)

    def ours():
        return sum(search(table.ours, "ismcts", nodes=8 * count).nodes for table in tables)

    ratio, slow, quick = in_turns(counted(theirs), counted(ours), 3)
    detail = f"{1 / quick:,.0f} against {1 / slow:,.0f} a second"
    name = f"ismcts simulations, hearts after {cards} cards"
    return Row(name, ratio, "× OpenSpiel", 8, detail=detail)


def one_game(deal, our_seats, simulations, spent):
    """Our seats' mean payoff less theirs. Forced moves are not searched."""
    table = Table(deal)
    searchers = {seat: Searcher(table.ours.game, "auto") for seat in our_seats}
    bot = rival_bot(simulations[1], deal)
    while not table.ours.over:
        seat, move, began = table.ours.seat, table.ours.moves[0], time.process_time()
        if len(table.ours.moves) > 1 and seat in our_seats:
            move = searchers[seat].search(table.ours, nodes=simulations[0], seed=deal).move
        elif len(table.ours.moves) > 1:
            move = table.theirs.action_to_string(bot.step(table.theirs))
        spent[seat not in our_seats] += time.process_time() - began
        table.play(move)
    payoffs = table.ours.payoffs
    assert list(payoffs) == table.theirs.returns()
    return sum(payoffs[s] if s in our_seats else -payoffs[s] for s in range(SEATS)) / 2


def match_row(deals, rival_simulations):
    """Two seats each, and each deal again with the seats exchanged.

    After each deal our simulations are set anew, so that we use no more time than they do.
    """
    ours, margins, totals = 4 * rival_simulations, [], [0.0, 0.0]
    for deal in range(-3, deals):
        spent, budgets = [0.0, 0.0], (ours, rival_simulations)
        pair = [one_game(deal + 3, seats, budgets, spent) for seats in ((0, 2), (1, 3))]
        ours = max(1, int(ours * (0.95 * spent[1] / spent[0]) ** (1 if deal < 0 else 0.2)))
        if deal >= 0:
            margins.append(mean(pair))
            totals = [total + more for total, more in zip(totals, spent, strict=True)]
    error = 1.96 * stdev(margins) / math.sqrt(deals)
    detail = (
        f"{mean(margins):.2f} ± {error:.2f} over {deals} deals, twice each;"
        f" {totals[0]:.0f} s against {totals[1]:.0f} s,"
        f" {ours:,} simulations a move against {rival_simulations:,}"
    )
    name = "auto against ISMCTSBot, hearts: the lead's lower bound, at 95%"
    return Row(name, mean(margins) - error, "points a seat", 0, detail=detail)


def measure(quick):
    yield playout_row()
    for cards in (5, 21, 37):
        yield simulation_row(cards, 0.05 if quick else 0.25)


def measure_long():
    yield match_row(800, 400)
