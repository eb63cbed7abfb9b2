"""mcts, idastar and policy, beside OpenSpiel and published answers."""

import json
import os
import sys
import time
from pathlib import Path

import pyspiel
from benchmarks.common import Row, counted, in_turns, openspiel_playout, output_of
from support.algorithms import korf

from plyforge import Searcher, load, search, solve

# Our name, OpenSpiel's, and the target for simulations.
RIVALS = [
    ("connect4", "connect_four", 10),
    ("breakthrough", "breakthrough", 25),
    ("othello", "othello", 50),
]
PIG = """
import json, resource, time, plyforge
game = plyforge.load("pig")
began = time.process_time()
value = plyforge.solve(game, "policy").value
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([value, time.process_time() - began, peak]))
"""


def rival_bot(game, simulations, seed):
    """As OpenSpiel's own example sets it up: one rollout, a constant of 2, and its solver on."""
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, evaluator, 2.0, simulations, 1000, True, seed, False)


def rival_simulation(name, seconds):
    """A timer for one simulation, in a search of about this length."""
    game = pyspiel.load_game(name)
    count = max(100, int(seconds / openspiel_playout(name)()))
    return counted(
        lambda: rival_bot(game, count, 1).mcts_search(game.new_initial_state()).explore_count
    )


def node(where, algorithm, nodes):
    return counted(lambda: search(where, algorithm, nodes=nodes).nodes)


def simulation_rows(seconds):
    """Each side searches the start for about the same time, so ours has the far larger tree."""
    for name, rival_name, target in RIVALS:
        rival = rival_simulation(rival_name, seconds)
        count = int(target * seconds / rival())
        ratio, theirs, ours = in_turns(rival, node(load(name), "mcts", count), 9)
        detail = f"{1 / ours:,.0f} against {1 / theirs:,.0f} a second"
        yield Row(f"mcts simulations, {name}", ratio, "× OpenSpiel", target, detail=detail)


def thread_row(seconds):
    game = load("othello")

    def simulation(threads):
        return lambda: seconds / search(game, "mcts", time=seconds, threads=threads).nodes

    ratio = in_turns(simulation(1), simulation(2), 9)[0]
    return Row("mcts on two threads, othello", ratio, "×", 1.7)


def idastar_row(nodes):
    # Korf's first instance, which takes far more nodes than this.
    state = load("tiles").state("14,13,15,7/11,12,9,5/6,0,2,1/4,8,10,3")
    ratio, _, ours = in_turns(openspiel_playout("connect_four"), node(state, "idastar", nodes))
    detail = f"{1e-6 / ours:.1f} million a second"
    return Row("idastar, 15-puzzle", ratio, "nodes a connect-four playout", 150, detail=detail)


def pig_rows():
    """In a process of its own, so that the peak of memory is this search's."""
    value, seconds, peak = json.loads(output_of(PIG))
    chance = (value + 1) / 2
    assert round(chance, 4) == 0.5306
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    yield Row("policy, pig to 100", seconds, "s", 30, at_most=True, detail=f"{chance:.7f}")
    yield Row("policy, pig to 100, memory", megabytes, "MB", 500, at_most=True)


def rival_text(name, state, action):
    text = state.action_to_string(action)
    if name == "connect4":
        return str(action + 1)
    if name == "breakthrough":
        # There the first player starts at the top.
        origin, target = (f"{text[at]}{9 - int(text[at + 1])}" for at in (0, 2))
        return f"{origin}{'x' if '*' in text else '-'}{target}"
    return text


def one_game(searcher, rival, simulations, number):
    """Our payoff, and each side's CPU time. Both are held to their simulations, not to a clock."""
    ours, theirs = searcher.game.start, rival.new_initial_state()
    bot, seat, spent = rival_bot(rival, simulations[1], number), number % 2, [0.0, 0.0]
    while not ours.over:
        actions = {rival_text(searcher.game.name, theirs, a): a for a in theirs.legal_actions()}
        assert sorted(actions) == sorted(ours.moves)
        began = time.process_time()
        if ours.seat == seat:
            move = searcher.search(ours, nodes=simulations[0], seed=number).move
        else:
            move = rival_text(searcher.game.name, theirs, bot.step(theirs))
        spent[ours.seat != seat] += time.process_time() - began
        ours = ours.play(move)
        theirs.apply_action(actions[move])
    return ours.payoffs[seat], spent


def match_row(name, rival_name, games, seconds):
    """After each game our simulations are set anew, so that we use no more time than they do."""
    game, rival = load(name), pyspiel.load_game(rival_name)
    theirs = max(2, int(seconds / rival_simulation(rival_name, 0.05)()))
    ours, wins, draws, totals = 5 * theirs, 0, 0, [0.0, 0.0]
    for number in range(-3, games):
        payoff, spent = one_game(Searcher(game, "mcts"), rival, (ours, theirs), number % 1000)
        ours = max(1, int(ours * (0.95 * spent[1] / spent[0]) ** (1 if number < 0 else 0.3)))
        if number >= 0:
            wins, draws = wins + (payoff > 0), draws + (payoff == 0)
            totals = [total + more for total, more in zip(totals, spent, strict=True)]
    detail = (
        f"{wins} wins and {draws} draws in {games}; {totals[0]:.1f} s against {totals[1]:.1f} s,"
        f" {ours:,} simulations a move against {theirs:,}"
    )
    return Row(
        f"mcts against MCTSBot, {name}, {seconds} s a move",
        100 * wins / games,
        "% won",
        75,
        detail=detail,
    )


def measure(quick):
    yield from simulation_rows(0.1 if quick else 0.5)
    yield thread_row(0.1 if quick else 0.5)
    yield idastar_row(500_000 if quick else 3_000_000)
    yield from pig_rows()
    for ours, theirs, _ in [] if quick else RIVALS:
        yield match_row(ours, theirs, 100, 0.01)


def measure_long():
    """Each of Korf's instances is given a minute. A wrong answer is an error."""
    folder = Path(os.environ["PLYFORGE_REFERENCE"])
    game, solved = load("tiles"), 0
    for position, length in korf(folder).values():
        result = solve(game.state(position), "idastar", time=60)
        assert not result.exact or result.cost == length, position
        solved += result.exact
    yield Row("Korf's instances, by idastar", solved, "of 100")
    for ours, theirs, _ in RIVALS:
        yield match_row(ours, theirs, 100, 0.1)
