"""Random trees, small domains and plain references for the tests of the searches."""

import csv
from fractions import Fraction
from functools import cache

import attrs

from plyforge import Domain, NativeValues, load, loads


@cache
def game(name, **parameters):
    return load(name, parameters)


def tree(text):
    return loads(text if "tree " in text else f"tree {text}")


def random_tree(rng, depth, leaf, kinds=("max", "min"), widest=3):
    """Nested (kind, children); a chance node's children are (probability, child) pairs."""
    kind = rng.choice(kinds)
    children = [
        leaf(rng)
        if depth == 1 or rng.random() < 0.15
        else random_tree(rng, depth - 1, leaf, kinds, widest)
        for _ in range(rng.randint(1, widest))
    ]
    if kind == "chance":
        weights = [rng.randint(1, 4) for _ in children]
        children = [(Fraction(w, sum(weights)), c) for w, c in zip(weights, children, strict=True)]
    return kind, children


def written(node, leaf=str):
    if not isinstance(node, tuple):
        return leaf(node)
    kind, children = node
    if kind == "chance":
        return f"chance({', '.join(f'{p}: {written(c, leaf)}' for p, c in children)})"
    return f"{kind}({', '.join(written(child, leaf) for child in children)})"


def worth(node):
    if not isinstance(node, tuple):
        return node
    kind, children = node
    if kind == "chance":
        return sum(p * worth(child) for p, child in children)
    return (max if kind == "max" else min)(map(worth, children))


def random_shared_tree(rng, leaf, nodes=9, kinds=("max", "min")):
    """The text of a tree whose nodes are reached by many paths."""
    lines = []
    for number in range(nodes):
        parts = [
            f"n{rng.randrange(max(0, number - 4), number)}"
            if number and rng.random() < 0.75
            else str(leaf(rng))
            for _ in range(rng.randint(2, 3))
        ]
        kind = rng.choice(kinds)
        if kind == "chance":
            parts = [f"1/{len(parts)}: {part}" for part in parts]
        lines.append(f"node n{number} = {kind}({', '.join(parts)})")
    return "\n".join([*lines, f"tree {rng.choice(['max', 'min'])}(n{nodes - 2}, n{nodes - 1})"])


def random_state(rng, played, moves):
    """After at most this many random moves, with a player to move."""
    state = last = played.start
    while not state.over and (last.seat is None or state.ply <= moves):
        last = state if state.seat is not None else last
        state = state.play(rng.choice(state.moves))
    return last


@attrs.frozen
class Subsets(Domain):
    """A score's low bits, as a set: distributive, and far from totally ordered."""

    name = "subsets"
    distributive = True
    top = frozenset(range(4))
    bottom = frozenset()
    words: int = 0
    """0 for Python objects; else native, spread over this many words."""

    def lift(self, score):
        return frozenset(bit for bit in range(4) if int(score) >> bit & 1)

    def join(self, a, b):
        return a | b

    def meet(self, a, b):
        return a & b

    def native(self):
        if not self.words:
            return None
        gap = 16 * self.words
        return NativeValues(
            self.words,
            lambda value: sum(1 << gap * bit for bit in value),
            lambda bits: frozenset(bit for bit in range(4) if bits >> gap * bit & 1),
        )


@attrs.frozen
class Diamond(Domain):
    """M3: three incomparable values between 0 and 4. It is not distributive."""

    name = "diamond"
    top, bottom = 4, 0

    def lift(self, score):
        return int(score) % 5

    def join(self, a, b):
        return a if a == b or b == 0 else b if a == 0 else 4

    def meet(self, a, b):
        return a if a == b or b == 4 else b if a == 4 else 0


class Fractions(Domain):
    """Exact numbers, as Python objects."""

    name = "fractions"
    total = exact = True
    top, bottom = float("inf"), float("-inf")

    def lift(self, score):
        return Fraction(score)

    def join(self, a, b):
        return max(a, b)

    def meet(self, a, b):
        return min(a, b)

    def expect(self, lottery):
        return sum(chance * value for chance, value in lottery)


def table_rows(path):
    with path.open(newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def pons_rows(reference, name):
    """Connect-four positions, each with its published score."""
    for line in (reference / "connect4_pons" / name).read_text().splitlines():
        moves, score = line.split()
        yield game("connect4").state(moves=list(moves)), int(score)


def pons_score(result):
    """For the player to move: 22 less the winner's discs at the end, or its negative."""
    discs = (result.state.ply + result.plies + 1) // 2
    return int(result.value) * (-1) ** result.state.seat * (22 - discs)


def ffo_rows(reference, ids):
    """Othello endgames, each with its score for the first player and its best moves."""
    for row in table_rows(reference / "othello_ffo.tsv"):
        if int(row["id"]) in ids:
            cells, mover = row["board"].lower().replace("-", "."), row["to_move"].lower()
            board = "/".join(cells[at : at + 8] for at in range(0, 64, 8))
            score = int(row["score"]) * (1 if mover == "x" else -1)
            yield game("othello").state(f"{board} {mover}"), score, row["best_moves"].split(",")
