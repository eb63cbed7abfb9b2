"""The kinds of game. Each makes one from a random generator, larger if it will be compiled."""

from exact.boards import random_board
from exact.graphs import PAYOFFS, Style, random_graphs
from exact.scores import LEAKS, TWISTS, random_scoring, random_sowing
from exact.trees import random_tree


def _graphs(**fixed):
    def make(rng, is_native):
        drawn = {
            "payoffs": rng.choice(["plain", *PAYOFFS]),
            "cycles": rng.random() < 0.5,
            "extra_turns": rng.random() < 0.5,
            "unread": rng.random() < 0.5,
        }
        drawn |= {k: rng.choice(v) if isinstance(v, list) else v for k, v in fixed.items()}
        return random_graphs(rng, Style(**drawn), *((200, 30) if is_native else (40, 10)))

    return make


def _boards(is_symmetric):
    return lambda rng, is_native: random_board(rng, is_symmetric, 20 if is_native else 4)


def _trees(kind):
    return lambda rng, _: random_tree(rng, kind, kind != "vector" and rng.random() < 0.6)


_EITHER = [False, True]
_PUZZLE = {"players": 1, "costs": [True, True, False], "payoffs": ["plain"] * 5 + list(PAYOFFS)}
# A list gives the values to choose from.
KINDS = {
    "duel": _graphs(cycles=False),
    "duel with cycles": _graphs(cycles=True),
    "duel with chance": _graphs(chance=True),
    "duel with tiny chances": _graphs(chance=True, tiny=True),
    "duel with seen": _graphs(cycles=True, seen=True, payoffs=["plain", "margins"]),
    "disguised duel": _graphs(interests="disguised", chance=_EITHER),
    "rare endings": _graphs(interests="rare", payoffs=["plain", "margins"], chance=_EITHER),
    "shared goal": _graphs(interests="shared", players=[2, 2, 3], chance=_EITHER),
    "separate goals": _graphs(interests="separate", chance=_EITHER),
    "three players": _graphs(interests="separate", players=3, chance=_EITHER),
    "gamble": _graphs(players=1, chance=True, tiny=_EITHER),
    "jackpot": _graphs(players=[1, 2], chance=True, cycles=True, payoffs="huge"),
    "puzzle": _graphs(**_PUZZLE, estimate=[None, "honest", "honest"]),
    "misled puzzle": _graphs(**_PUZZLE, estimate="too high"),
    "puzzle with seen": _graphs(**_PUZZLE, estimate=[None, "honest"], cycles=True, seen=True),
    "symmetric board": _boards(is_symmetric=True),
    "lopsided board": _boards(is_symmetric=False),
    "tree of numbers": _trees("number"),
    "tree of vectors": _trees("vector"),
    "tree of outcomes": _trees("outcome"),
    "points": lambda rng, _: random_scoring(rng, None),
    "points with a twist": lambda rng, _: random_scoring(rng, rng.choice(TWISTS[1:])),
    "pot": lambda rng, _: random_sowing(rng, None),
    "pot with a leak": lambda rng, _: random_sowing(rng, rng.choice(LEAKS[1:])),
}
