"""What a value domain costs, per node of alpha-beta on connect four."""

import time

from support.domains import FrozensetLattice, example_domain

import plyforge

from .common import Row

SOURCE = """
use connect4
outcomes won, threatening, central, quiet, threatened, lost
prefer won > threatening > quiet > threatened > lost
prefer won > central > quiet
def lead = count(winning) - by(foe, count(winning))
def middle = sum(centrality(c) for c in mine) - by(foe, sum(centrality(c) for c in mine))
eval verdict(win=won, loss=lost, draw=quiet) = (threatening if lead > 0 else
    threatened if lead < 0 else central if middle > 0 else quiet)
eval pair(win=10000) = (lead, middle)
"""


def node_seconds(game, algorithm, nodes, depth=None, **pairing):
    """The least CPU time for a node in three searches, each with a fresh table."""
    best = float("inf")
    for _ in range(3):
        searcher = plyforge.Searcher(game, algorithm, **pairing)
        began = time.process_time()
        result = searcher.search(nodes=nodes, depth=depth)
        best = min(best, (time.process_time() - began) / result.nodes)
    return best


def python_node_seconds(game, domain, depth):
    """The same search as `alphabeta:plain=true`, written over the public API."""
    searcher = plyforge.Searcher(game, "alphabeta:plain=true", domain=domain, eval="pair")
    domain, evaluate = searcher.domain, game.evaluator("pair")
    join, meet, leq, nodes = domain.join, domain.meet, domain.leq, 0

    def alphabeta(state, depth, alpha, beta):
        nonlocal nodes
        nodes += 1
        if depth == 0 or state.over:
            return domain.lift(evaluate(state))
        maximises = state.seat == 0
        value = domain.bottom if maximises else domain.top
        for move in state.moves:
            found = alphabeta(state.play(move), depth - 1, alpha, beta)
            if maximises:
                value, alpha = join(value, found), join(alpha, found)
            else:
                value, beta = meet(value, found), meet(beta, found)
            if leq(beta, alpha):
                break
        return value

    began = time.process_time()
    value = alphabeta(game.start, depth, domain.bottom, domain.top)
    taken = time.process_time() - began
    assert value == searcher.search(depth=depth).value
    return taken / nodes


def ratio(name, slow, fast, target, at_most=False):
    detail = f"{slow * 1e9:,.0f} ns against {fast * 1e9:,.0f} ns a node"
    return Row(name, slow / fast, "×", target, at_most, detail)


def measure(quick):
    game = plyforge.loads(SOURCE)
    nodes, depth = (300_000, 6) if quick else (3_000_000, 7)
    for label, algorithm in (("", "alphabeta"), (", plain", "alphabeta:plain=true")):
        real = node_seconds(game, algorithm, nodes)
        outcomes = node_seconds(game, algorithm, nodes, domain="lattice", eval="verdict")
        yield ratio(f"lattice over six outcomes: cost against real{label}", outcomes, real, 5, True)
    ours, hosted = (
        node_seconds(game, "alphabeta:plain=true", None, depth, domain=domain, eval="pair")
        for domain in ("lattice", FrozensetLattice())
    )
    alone = python_node_seconds(game, FrozensetLattice(), depth)
    yield ratio("lattice over pairs: speed against frozensets in a Python loop", alone, ours, 10)
    yield ratio("lattice over pairs: speed against frozensets in our loop", hosted, ours, 10)
    for domain in ("lattice", "pareto"):
        seconds = node_seconds(game, "alphabeta", nodes, domain=domain, eval="pair")
        yield Row(f"{domain} over pairs", 1 / seconds, "nodes/s")
    domain = example_domain()
    ours = node_seconds(game, "alphabeta:plain=true", None, depth, domain=domain, eval="pair")
    theirs = min(python_node_seconds(game, domain, depth) for _ in range(3))
    yield ratio("a Python domain: speed in our loop against a Python loop", theirs, ours, 2)
