"""The node total of a fixed set of searches. A change that is only a refactor leaves it alone."""

from support.search import Subsets, game

from plyforge import search, solve

SELECTIVE = "alphabeta:quiescence=true,reductions=true,passing=true,futility=100,loose=true"
NODES = 748_455


def test_the_node_total():
    connect4, chess = game("connect4"), game("chess")
    results = {
        "connect4": search(connect4, "alphabeta", depth=11),
        "plain": search(connect4, "alphabeta:plain=true", depth=7),
        "bit sets": search(connect4, "alphabeta", depth=6, domain=Subsets(1)),
        "chess": search(chess, "alphabeta", depth=5),
        "selective": search(chess, SELECTIVE, depth=8),
        "checkers": search(game("checkers"), "alphabeta", depth=10),
        "othello": search(game("othello"), "alphabeta", depth=8),
        "kalah": search(game("kalah"), "alphabeta", depth=11),
        "pig": search(game("pig"), "alphabeta", depth=8),
        "distance": solve(
            connect4.state(moves=list("5455174361263362")), "alphabeta", distance=True
        ),
        "margin": solve(game("othello", size=4), "alphabeta"),
    }
    nodes = {name: result.nodes for name, result in results.items()}
    assert sum(nodes.values()) == NODES, nodes
